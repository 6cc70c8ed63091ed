"""Tells the shop of a failed night, a stopped feed or a fall in accuracy.

An alert leaves the machine, so it is made of our own words, dates and totals. A failure's message
may quote the shop's data, and stays behind.
"""

import logging
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from int2ba.errors import Int2BaError, UsageError
from int2ba.report.verdict import of_published, recorded, scored_days
from int2ba.settings import Alerts
from int2ba.store.records import Run, Warn

log = logging.getLogger(__name__)

TIMEOUT = 20  # seconds
WHERE = "The report, `int2ba status` and the Int2Ba page in Airflow say more."
STOPPED = "new sales have stopped arriving"


class Alert(NamedTuple):
    title: str
    body: str


def of_failure(run: Run | None, live: Run | None) -> Alert:
    """Without a `run`, the night ended before it had a record."""
    what = f"Run {run.id} {run.ending}." if run and run.has_failed else "It did not finish."
    still = f"The plans for {live.as_of} are live." if live else "No plans are published."
    title = f"the night failed, since {STOPPED}" if run and run.is_stale else "the night failed"
    return Alert(title, f"{what} {still}")


def of_night(run: Run, runs: Sequence[Run]) -> Iterator[Alert]:
    """Of one that was published."""
    if run.is_stale:
        yield Alert(STOPPED, f"The plans for {run.as_of} are made from old purchases.")
    with recorded(runs) as db:
        found = of_published(scored_days(db))
    if found and found.is_poor:
        yield Alert(found.headline[0].lower() + found.headline[1:-1], found.sentence)


def send(settings: Alerts, alerts: Sequence[Alert], warn: Warn = log.warning) -> None:
    """Even with nothing to send, it warns of an address that could never be reached."""
    for number, address in enumerate(settings.to, 1):
        from apprise import Apprise, NotifyType

        logging.getLogger("apprise").propagate = False  # it may name an address
        place = f"Address {number} in alerts.to"
        if not (service := Apprise(address)):
            warn(f"{place} cannot be understood, so no alert goes there. See docs/alerts.md.")
            continue
        for title, body in alerts:
            sent = service.notify(
                f"{body} {WHERE}", f"Int2Ba: {title}", NotifyType.WARNING, timeout=TIMEOUT
            )
            if sent:
                log.info(f"Sent an alert to address {number}: {title}.")
            else:
                why = " ".join(entry.message for entry in sent.logs())
                warn(f"{place} did not take the alert ({title}). {why}")


def send_trial(settings: Alerts) -> None:
    if not settings.to:
        raise UsageError("Alerts are off. Name an address in alerts.to: see docs/alerts.md.")
    faults: list[str] = []
    send(settings, [Alert("a trial alert", "Alerts reach this address.")], faults.append)
    if faults:
        raise Int2BaError("\n".join(faults))
