"""Shows how a source is read and whether it passes the checks. It publishes nothing."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date, timedelta

from int2ba.database import Connection, connect, new_database
from int2ba.errors import DataError
from int2ba.job import trial_run
from int2ba.settings import Settings
from int2ba.source.account import Account
from int2ba.stages.extract import make_tables, read_rows
from int2ba.stages.validate import validate
from int2ba.store.forgotten import Forgotten
from int2ba.store.home import Home
from int2ba.store.records import Run

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Checked:
    account: Account
    run: Run
    db: Connection  # has the tables that the suites check
    fault: DataError | None


@contextmanager
def check(settings: Settings, as_of: date | None = None) -> Iterator[Checked]:
    """Without `as_of`, every day in the source counts, today's too."""
    if Home(settings.home).published():
        log.info("Only a run also checks that the source has not shrunk since the published one.")
    with trial_run(settings, []) as (settings, folder, run):
        with new_database(folder.extract) as db:
            account = read_rows(db, settings, run, Forgotten.of(Home(settings.home)), folder.path)
            make_tables(db, settings, run, as_of or date.max)
        run.as_of = as_of or (
            run.last_day and min(run.last_day, date.max - timedelta(1)) + timedelta(1)
        )
        fault = None
        try:
            validate(settings, run)
        except DataError as error:
            fault = error
        with connect(folder.extract, read_only=True) as db:
            yield Checked(account, run, db, fault)
