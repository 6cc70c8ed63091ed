"""Writes the one-row tables that the suites judge a night's history by."""

from datetime import date

import pyarrow as pa

from int2ba.data.days import NamedDays, day_date, day_number
from int2ba.data.history import History
from int2ba.database import Connection, sql_text, step
from int2ba.ingest.checks.measures import Feed, Night
from int2ba.ingest.checks.tables import measure
from int2ba.ingest.history import ids_in
from int2ba.ingest.rules import bars_for, lists_for
from int2ba.planning.bars import Bars
from int2ba.settings import Settings
from int2ba.store.kept import Kept
from int2ba.store.records import Run, Warn

STORE_DAYS = 84  # open ones, before the published run's end
WORDING = pa.schema(dict.fromkeys(("name", "sentence", "change"), pa.string()))


def measure_night(
    db: Connection,
    settings: Settings,
    run: Run,
    as_of: date,
    history: History,
    published: Kept | None,
    warn: Warn,
) -> Night:
    then, before = None, Bars()
    if published:
        days = published.history.sales.open_days(published.run.day)
        then = Night(published.history, days, published.bars)
        has_stock = len(db.table("items").filter("available is not null"))
        before = published.latest_bars if has_stock or "stock" not in run.request.accept else before
    today = max(day_number(as_of), int(history.sales.open_day[0]) + 1)
    days = history.sales.open_days(today, NamedDays(settings.closed_days))
    bars = bars_for(db, history, settings.rules, before, warn)
    now = Night(history, days, bars, lists_for(db, history, settings.lists, warn))

    first_day = day_date((then or now).days.past[-STORE_DAYS:][0])
    asked = {"first_day": first_day, "has_stores": bool(step(db, "read/has_stores"))}
    feed = Feed(
        now,
        then,
        {
            change: day_number(day)
            for change, day in (published.accepted if published else {}).items()
        },
        day_number(run.today) if run.request.scheduled else None,
        db.sql(sql_text("read/store_days"), params=asked).to_arrow_table(),
        ids_in(db, "ignored_items"),
        ids_in(db, "stand_ins"),
        ids_in(db, "unlisted_items"),
    )
    tables = measure(feed)
    for table, measures in tables.items():
        row = pa.table({name: [float(found.value)] for name, found in measures.items()})
        db.from_arrow(row).create("measured_trade" if table == "trade" else table)
    step(db, "extract/trade", today=run.today)
    rows = [{"name": n} | m._asdict() for t in tables.values() for n, m in t.items()]
    db.from_arrow(pa.Table.from_pylist(rows, WORDING)).create("wording")
    return now
