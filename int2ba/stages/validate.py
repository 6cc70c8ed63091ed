"""Stops the run if the extract is broken, and notes what is merely unusual."""

import logging

from int2ba.database import connect, step
from int2ba.errors import DataError
from int2ba.settings import Settings
from int2ba.source.quoting import masked
from int2ba.stages.suites import run_suites, suite_files
from int2ba.store.home import Home
from int2ba.store.records import Check, Run

log = logging.getLogger(__name__)


def validate(settings: Settings, run: Run) -> None:
    database = Home(settings.home).folder(run).extract
    with connect(database, read_only=True) as db:
        state = step(db, "validate/state")[0]
    files = suite_files(settings.checks.folder)
    if not run.purchases:  # the other suites would only repeat that there is nothing
        files = {"lines": files["lines"]}
    elif not state["listed_items"]:
        del files["items"]
    outcomes = list(run_suites(database, files))
    run.checks = [Check(name=o.name, passed=o.passed) for o in outcomes]
    faults = [o.message for o in outcomes if not o.passed and o.critical]
    warnings = [o.message for o in outcomes if not o.passed and not o.critical]

    if run.purchases and run.as_of and run.last_day:
        silent = ((run.today if run.scheduled else run.as_of) - run.last_day).days - 1
        if silent > state["longest_closure"]:
            (faults if run.scheduled else warnings).append(
                f"The source is stale: it has no sales for {silent} days, since {run.last_day}, "
                f"and the shop usually closes for {state['longest_closure']} at most. Is the "
                "export still being made?"
            )
    if faults or not run.purchases:
        if state["unreadable"]:
            cells = ", ".join(dict.fromkeys(f'"{masked(cell)}"' for cell in state["unreadable"]))
            faults.append(
                f"Could not read: {cells}. Here x and 9 may stand for letters and digits. If these "
                'are dates, set source.date_format, such as "%d %m %Y" for day, month and year.'
            )
        if not run.purchases:
            left_out = "".join(f", {n:,} {why}" for why, n in run.left_out.items())
            faults.append(f"No purchases to plan from: {run.rows_read:,} rows read{left_out}.")
        raise DataError("\n".join(faults))
    for warning in warnings:
        run.warn(warning)
    plural = "" if len(warnings) == 1 else "s"
    log.info(f"The data passed {len(outcomes)} checks, with {len(warnings)} warning{plural}.")
