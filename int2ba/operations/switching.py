"""Switches the results, the report and the endpoint to another run."""

import logging

from int2ba.atomic import remove
from int2ba.store import results, unfinished
from int2ba.store.home import Home
from int2ba.store.pruning import prune
from int2ba.store.records import Live, Warn, now

log = logging.getLogger(__name__)


def go_live(
    home: Home, live: Live, warn: Warn = log.warning, begin: results.Begin | None = None
) -> None:
    """Switches the home to the last of `live`'s releases."""
    if live.releases[-1:] != home.live().releases[-1:]:
        live = live.changed(changed_at=now())
    records = {run.id: live.applied_to(run) for run in home.runs()}
    live = results.build(home, live, records[live.releases[-1]], list(records.values()), begin)
    remove(home.report)  # better none than one that outlives what it shows
    results.swap_in(home, live, warn)
    home.save(records.get(live.undone or "") or records[live.releases[-1]])
    prune(home)
    rewrite_report(home, warn)


def rewrite_report(home: Home, warn: Warn = log.warning) -> None:
    """A fault here only warns, since no night is to fail by it. The caller holds the lock."""
    try:
        from int2ba.report.page import write_report  # late: a deploy needs no compiled code

        write_report(home, home.report)
    except Exception as error:
        warn(f"The report could not be written: {error}")


def deploy_live(home: Home) -> None:
    """Always the live run, so a late retry cannot bring back one that was replaced."""
    bring_to_live(home)
    unfinished.end_rollback(home)


def bring_to_live(home: Home) -> None:
    if not home.is_served():
        log.info("No endpoint is running. `int2ba serve` starts one with the live plans.")
        return
    from int2ba.endpoint.deployment import update_endpoint

    log.info(f"The endpoint now answers with version {update_endpoint(home)}.")
