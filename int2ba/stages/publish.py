"""Makes a run the live one: its model, its plans and `results.duckdb`, all at once."""

import logging

from int2ba.atomic import remove
from int2ba.report.page import write_report
from int2ba.settings import Settings
from int2ba.stages.accuracy import score_published
from int2ba.store import results
from int2ba.store.home import Home
from int2ba.store.pruning import prune
from int2ba.store.records import Live, Run

log = logging.getLogger(__name__)

KEPT_RELEASES = 3  # the live one, and two to roll back to


def publish(settings: Settings, run: Run) -> None:
    home = Home(settings.home)
    live = home.live()
    if earlier := home.published():
        run.accuracy, run.reliability = score_published(home, earlier, run)
    home.save(run)
    changes = {
        "releases": [*live.releases, run.id][-KEPT_RELEASES:],
        "held": live.held and not run.lifts_hold,
    }
    run.warnings += go_live(home, live.model_copy(update=changes))
    if live.held and run.lifts_hold:
        log.info("Training is no longer on hold.")
    log.info(f"Published the plans for {run.as_of} in {home.results}.")


def go_live(home: Home, live: Live, undone: str | None = None) -> list[str]:
    """Switches the home to the last of `live`'s releases. Returns any warnings."""
    records = {run.id: run for run in home.runs()}
    run = records[live.releases[-1]]
    run.status = "published"
    if undone:
        records[undone].status = "rolled back"
    name = results.build(home, home.folder(run, live), run, list(records.values()))
    remove(home.report)  # better none than one that outlives what it shows
    home.save_live(live.model_copy(update={"results": name}))
    home.save(records[undone] if undone else run)
    warnings = results.swap_in(home)
    prune(home)
    try:
        write_report(home, home.report)
    except Exception as error:  # the plans are live, and must go on to the endpoint
        warnings.append(f"The report could not be written: {error}")
        log.warning(warnings[-1])
    return warnings
