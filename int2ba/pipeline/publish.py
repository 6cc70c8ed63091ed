"""Makes a run the live one: its model, its plans and `results.duckdb`, all at once."""

import logging

from int2ba.operations.switching import go_live
from int2ba.pipeline.accuracy import score_published
from int2ba.settings import Settings
from int2ba.store.home import Home
from int2ba.store.kept import Kept, whole_releases
from int2ba.store.records import Run

log = logging.getLogger(__name__)

KEPT_RELEASES = 3  # the live one, and two to roll back to


def publish(settings: Settings, run: Run) -> None:
    home = Home(settings.home)
    live, whole = home.live(), whole_releases(home)
    if whole and whole[-1] == live.releases[-1]:
        run.accuracy, run.reliability = score_published(home, Kept.open(home, whole[-1]), run)
    home.save(run)
    changes = {
        "releases": [*whole, run.id][-KEPT_RELEASES:],
        "held": live.held and not run.lifts_hold,
        "undone": None,
        "rollback_key": None,
    }
    run.warnings += go_live(home, live.model_copy(update=changes))
    if live.held and run.lifts_hold:
        log.info("Training is no longer on hold.")
    log.info(f"Published the plans for {run.as_of} in {home.results}.")
