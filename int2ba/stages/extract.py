"""Reads the shop's files into clean purchases, and fixes the day that the run plans for."""

import logging
from datetime import date, timedelta
from pathlib import Path

import pyarrow as pa

from int2ba.atomic import building
from int2ba.core.exclusions import GROUPS
from int2ba.core.history import History
from int2ba.core.sales import USUAL_DAYS
from int2ba.database import Connection, new_database, step
from int2ba.errors import DataError, Int2BaError
from int2ba.settings import Settings
from int2ba.source.account import Account
from int2ba.source.history import read_history
from int2ba.source.reader import read_source
from int2ba.source.rules import rules_for
from int2ba.source.settling import group_purchases, settle_lines
from int2ba.store.forgotten import Forgotten
from int2ba.store.home import Home
from int2ba.store.records import Run

log = logging.getLogger(__name__)

MAX_BASKET_ITEMS = 250_000
OLD_SOURCE = 7  # days
NO_CATALOGUE = pa.schema(dict.fromkeys(("item_id", *GROUPS), pa.string())).empty_table()


def extract(settings: Settings, run: Run) -> None:
    home = Home(settings.home)
    folder, published = home.folder(run), home.published()
    with building(folder.extract) as path, new_database(path) as db:
        read_rows(db, settings, run, Forgotten.of(home), path.parent)
        as_of = run.as_of or _default_as_of(db, settings, run.today)
        known_rows, known_items = None, NO_CATALOGUE
        if published and not run.allow_shrink:
            known_rows = published.purchases
            if settings.source.items:
                known_items = History.load(home.folder(published).history).catalogue
        make_tables(db, settings, run, as_of, known_rows, known_items)
        if run.purchases:
            _refuse_going_back(run, as_of, published)
            history = read_history(db)
            rules, unmatched = rules_for(db, history, settings.rules)
            for warning in unmatched:
                run.warn(warning)
            with building(folder.history) as made:
                history.save(made)
                rules.save(made / folder.rules.name)
    run.as_of = as_of
    log.info(
        f"Read {run.rows_read:,} rows: {run.purchases:,} purchases of {run.items:,} items by "
        f"{run.customers:,} customers. Planning for {as_of}."
    )
    if run.left_out:
        log.info("Left out: " + ", ".join(f"{n:,} {why}" for why, n in run.left_out.items()) + ".")


def read_rows(
    db: Connection, settings: Settings, run: Run, forgotten: Forgotten, scratch: Path
) -> Account:
    account = read_source(db, settings, scratch)
    settle_lines(db, account, settings.source, forgotten)
    for warning in account.warnings(settings.source.not_bought):
        run.warn(warning)
    for name, why in account.passed_over.items():
        log.info(f"Passed over {name}: {why}.")
    return account


def make_tables(
    db: Connection,
    settings: Settings,
    run: Run,
    as_of: date,
    published_rows: int | None = None,
    published_items: pa.Table = NO_CATALOGUE,
) -> None:
    """The tables that the suites check. Their counts go into the run's record."""
    group_purchases(db, settings.source, as_of)
    if fast := sum(row["found_by"] == "pace" for row in step(db, "check/stand_ins")):
        log.info(
            f"Counted as guests, by their pace: {fast:,} of the customer ids. See `int2ba check`."
        )
    for basket in step(db, "extract/baskets"):
        if basket["items"] > MAX_BASKET_ITEMS:
            raise DataError(
                f"One customer has {basket['items']:,} different items on {basket['day']}; the "
                f"limit is {MAX_BASKET_ITEMS:,}. Is the right column taken for the customer?"
            )
    db.register("published_items", published_items)
    step(db, "extract/items", barred=settings.rules.blocked_categories)
    step(db, "extract/trade", today=run.today, usual_days=USUAL_DAYS, published_rows=published_rows)
    for name, value in step(db, "extract/summary")[0].items():
        setattr(run, name, value)


def _refuse_going_back(run: Run, as_of: date, published: Run | None) -> None:
    if not (published and published.as_of and as_of < published.as_of):
        return
    if not run.as_of and run.last_day and published.last_day and run.last_day < published.last_day:
        raise DataError(
            f"The purchases end on {run.last_day}, but the published run had them up to "
            f"{published.last_day}. Is the export cut short, or an old one?"
        )
    raise Int2BaError(
        f"This run would plan for {as_of}, but plans for {published.as_of} are already "
        "published. If those were a mistake, use `int2ba rollback`. To study earlier days, use "
        "`int2ba evaluate` or another --home."
    )


def _default_as_of(db: Connection, settings: Settings, today: date) -> date:
    last_day = step(db, "extract/last_day", today=today)[0]["day"]
    if last_day and last_day < today:
        if (age := (today - last_day).days) > OLD_SOURCE:
            log.warning(f"The last purchase is {age:,} days old. Is this the latest export?")
        return last_day + timedelta(days=1)
    if last_day and settings.time_zone is None:
        log.info(
            f"With no time zone set, {today} counts as over only once it is over everywhere. "
            'Set time_zone in int2ba.toml, such as time_zone = "Europe/Paris".'
        )
    return today
