"""Stops the run if the extract is broken, and notes what is merely unusual."""

import logging
from collections.abc import Collection

from int2ba import advice
from int2ba.database import connect, step
from int2ba.ingest.checks.suites import Runner, Suites, run_suites, suite_files
from int2ba.ingest.kept.file import attach
from int2ba.ingest.quoting import masked
from int2ba.settings import Change, Settings
from int2ba.store.home import Home
from int2ba.store.records import Run, Warn, required
from int2ba.store.stage_results import Check, ChecksFailedError, Extracted, Validated

log = logging.getLogger(__name__)

SILENCE = ("silence", "silence_when_scheduled")


def validate(
    settings: Settings,
    run: Run,
    warn: Warn,
    advisory: Collection[str] = (),
    runner: Runner = run_suites,
) -> Validated:
    """In the `advisory` suites, a change that a user could accept only warns."""
    home, found = Home(settings.home), required(run.extracted)
    database, lines = home.folder(run).extract, home.lines_of(run)
    with connect(database, read_only=True) as db:
        attach(db, lines, read_only=True)
        state = step(db, "validate/state")[0]
        unreadable = step(db, "validate/unreadable")[0]["cells"] if state["broken"] else None
        wording = db.table("wording").fetchall() if found.purchases else []
    files = suite_files(settings.checks.folder)
    if not found.purchases:  # the other suites would only repeat that there is nothing
        files = {"lines": files["lines"]}
    elif not state["listed_items"]:
        del files["items"]
    changes: dict[str | None, Change | None] = {name: change for name, _, change in wording}
    outcomes = runner(Suites(database, lines, files, {name: text for name, text, _ in wording}))

    checks, faults, warnings, accepted = [], [], [], dict(found.accepted)
    for outcome in outcomes:
        change = changes.get(outcome.column)
        waived = not outcome.passed and change in run.request.accept
        checks.append(Check(name=outcome.name, passed=outcome.passed, waived=waived))
        if outcome.passed:
            continue
        if change and waived and found.last_day:
            warnings.append(f"Waived: {outcome.message}")
            accepted[change] = found.last_day
        elif not outcome.critical:
            warnings.append(outcome.message)
        elif change and outcome.table in advisory:
            warnings.append(f"A run would stop: {outcome.message}{_way_on(change)}")
        else:
            faults.append(outcome.message + (_way_on(change) if change else ""))
    is_stale = any(outcome.column in SILENCE and not outcome.passed for outcome in outcomes)
    result = Validated(checks=checks, accepted=accepted, is_stale=is_stale)
    if faults or not found.purchases:
        remarks = _remarks(home, found, unreadable)
        raise ChecksFailedError("\n".join([*faults, *remarks]), result)
    for warning in warnings:
        warn(warning)
    log.info(_summary(checks))
    return result


def _summary(checks: list[Check]) -> str:
    passed, waived = sum(c.passed for c in checks), sum(c.waived for c in checks)
    warned = len(checks) - passed - waived
    return (
        f"The data passed {passed} of {len(checks)} checks, with {warned} "
        f"warning{'s' * (warned != 1)}{f' and {waived} waived' if waived else ''}."
    )


def _way_on(change: Change) -> str:
    return f" If the change is real, {advice.accepting(change)}."


def _remarks(home: Home, found: Extracted, unreadable: list[str] | None) -> list[str]:
    remarks = []
    if unreadable:
        cells = ", ".join(dict.fromkeys(f'"{masked(cell)}"' for cell in unreadable))
        remarks.append(
            f"Could not read: {cells}. Here x and 9 may stand for letters and digits. If these "
            'are dates, set source.date_format, such as "%d %m %Y" for day, month and year.'
        )
    if not found.purchases:
        left_out = "".join(f", {n:,} {why}" for why, n in found.left_out.items())
        remarks.append(f"No purchases to plan from: {found.rows_read:,} rows read{left_out}.")
    if home.live().releases:
        remarks.append(
            "Nothing was published: the last run's plans stay in the table and endpoint."
        )
    return remarks
