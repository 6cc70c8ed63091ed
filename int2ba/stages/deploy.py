"""Brings the endpoint, if one is running, to the live run."""

import logging

from int2ba.settings import Settings
from int2ba.store import unfinished
from int2ba.store.home import Home
from int2ba.store.records import Run

log = logging.getLogger(__name__)


def deploy(settings: Settings, run: Run | None = None) -> None:
    """Always the live run, so a late retry cannot bring back one that was replaced."""
    home = Home(settings.home)
    bring_to_live(home)
    unfinished.end_rollback(home)


def bring_to_live(home: Home) -> None:
    if not home.is_served():
        log.info("No endpoint is running. `int2ba serve` starts one with the live plans.")
        return
    from int2ba.endpoint.deployment import update_endpoint

    log.info(f"The endpoint now answers with version {update_endpoint(home)}.")
