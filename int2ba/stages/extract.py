"""Reads the shop's files into clean purchases, and fixes the day that the run plans for."""

import logging
from datetime import date, timedelta

from int2ba.core.history import History
from int2ba.core.sales import USUAL_DAYS
from int2ba.database import Connection, new_database, step
from int2ba.errors import Int2BaError
from int2ba.settings import Settings
from int2ba.source.reader import read_source
from int2ba.store.atomic import building
from int2ba.store.home import Home
from int2ba.store.records import Run

log = logging.getLogger(__name__)


def extract(settings: Settings, run: Run) -> None:
    home = Home(settings.home)
    published = home.published()
    with building(home.extract(run)) as path, new_database(path) as db:
        read_source(db, settings, path.parent)
        as_of = run.as_of or _default_as_of(db, settings, run.today)
        step(db, "extract/purchases", as_of=as_of)
        step(db, "extract/items")
        step(
            db,
            "extract/trade",
            today=run.today,
            usual_days=USUAL_DAYS,
            published_rows=published.purchases if published and not run.allow_shrink else None,
        )
        for name, value in step(db, "extract/summary")[0].items():
            setattr(run, name, value)
        if run.purchases:
            refuse_going_back(as_of, published)
            tables = (db.table(name).to_arrow_table() for name in ("purchases", "items"))
            with building(home.history(run)) as folder:
                folder.mkdir()
                History.from_tables(*tables).save(folder)
    run.as_of = as_of
    log.info(
        f"Read {run.rows_read:,} rows: {run.purchases:,} purchases of {run.items:,} items by "
        f"{run.customers:,} customers. Planning for {as_of}."
    )
    if run.left_out:
        log.info("Left out: " + ", ".join(f"{n:,} {why}" for why, n in run.left_out.items()) + ".")


def refuse_going_back(as_of: date, published: Run | None) -> None:
    if published and published.as_of and as_of < published.as_of:
        raise Int2BaError(
            f"This run would plan for {as_of}, but plans for {published.as_of} are already "
            "published. To study earlier days, use `int2ba evaluate` or another --home."
        )


def _default_as_of(db: Connection, settings: Settings, today: date) -> date:
    last_day = step(db, "extract/last_day", today=today)[0]["day"]
    if last_day and last_day < today:
        return last_day + timedelta(days=1)
    if last_day and settings.time_zone is None:
        log.info(
            f"With no time zone set, {today} counts as over only once it is over everywhere. "
            'Set time_zone in int2ba.toml, such as time_zone = "Europe/Paris".'
        )
    return today
