"""Shows how a source is read and whether it passes the checks. It publishes nothing."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date, timedelta

from int2ba.data.days import day_number
from int2ba.database import Connection, connect, new_database
from int2ba.errors import DataError
from int2ba.ingest.account import Account
from int2ba.ingest.history import table_purchases
from int2ba.ingest.intake import take_in
from int2ba.ingest.sensitive import Sensitive, sensitive_groups
from int2ba.pipeline.extract import make_history, make_tables
from int2ba.pipeline.job import trial_run
from int2ba.pipeline.keeping import tell
from int2ba.pipeline.measuring import measure_night
from int2ba.pipeline.validate import validate
from int2ba.settings import Settings
from int2ba.store.forgotten import Forgotten
from int2ba.store.home import Home
from int2ba.store.kept import latest_kept
from int2ba.store.stage_results import Extracted

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Checked:
    account: Account
    found: Extracted
    db: Connection  # has the tables that the suites check
    fault: DataError | None
    sensitive: list[Sensitive]


@contextmanager
def check(settings: Settings, as_of: date | None = None) -> Iterator[Checked]:
    """Without `as_of`, every day in the source counts, today's too."""
    published = latest_kept(Home.for_reading(settings.home))
    if published and as_of and day_number(as_of) < published.run.day:
        published = None
    with trial_run(settings, []) as (settings, folder, run):
        fault, forgotten = None, Forgotten.of(Home(settings.home))
        with new_database(folder.extract) as db:
            account = take_in(db, settings, forgotten, folder.path)
            tell(account, settings, log.warning)
            found = make_tables(db, settings, run.request, as_of or date.max, published)
            sensitive = sensitive_groups(db)
            table_purchases(db)
            found = found.changed(purchases=len(db.table("numbered_purchases")))
            history = make_history(db, folder.history) if found.purchases else None
            try:
                if history and found.last_day:
                    day = as_of or min(found.last_day, run.today + timedelta(1)) + timedelta(1)
                    measure_night(db, settings, run, day, history, published, log.warning)
            except DataError as error:
                fault = error
        try:
            if not fault:
                # The file at hand may be just one part of the source.
                validate(settings, run.changed(extracted=found), log.warning, ("trade", "changes"))
        except DataError as error:
            fault = error
        with connect(folder.extract, read_only=True) as db:
            yield Checked(account, found, db, fault, sensitive)
