"""A TorchServe handler that does nothing, to show what the server alone costs."""

from typing import Any


def handle(batch: list[Any] | None, context: Any) -> list[str] | None:
    return batch and ["{}"] * len(batch)
