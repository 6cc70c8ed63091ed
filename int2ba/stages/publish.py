"""Makes a run the live one: its model, its plans and `results.duckdb`, all at once."""

import logging

from int2ba.atomic import remove
from int2ba.report.page import write_report
from int2ba.settings import Settings
from int2ba.stages.accuracy import score_published
from int2ba.store import results
from int2ba.store.home import Home
from int2ba.store.kept import Kept, whole_releases
from int2ba.store.pruning import prune
from int2ba.store.records import Live, Run, now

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


def go_live(home: Home, live: Live) -> list[str]:
    """Switches the home to the last of `live`'s releases. Returns any warnings."""
    if live.releases[-1:] != home.live().releases[-1:]:
        live = live.model_copy(update={"changed_at": now()})
    records = {run.id: run for run in home.runs()}
    for record in records.values():
        record.status = live.status_of(record)
    live = results.build(home, live, records[live.releases[-1]], list(records.values()))
    remove(home.report)  # better none than one that outlives what it shows
    warnings = results.swap_in(home, live)
    home.save(records.get(live.undone or "") or records[live.releases[-1]])
    prune(home)
    try:
        write_report(home, home.report)
    except Exception as error:  # the plans are live, and must go on to the endpoint
        warnings.append(f"The report could not be written: {error}")
        log.warning(warnings[-1])
    return warnings
