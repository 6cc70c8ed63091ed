"""What happens to a test whose program is not installed."""

import os

import pytest


def lacking(program):
    """With NEEDS_EVERY_PROGRAM set, a green run means that all of them were really tried."""
    end = pytest.fail if os.environ.get("NEEDS_EVERY_PROGRAM") else pytest.skip
    end(f"{program} is missing")
