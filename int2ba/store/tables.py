"""The rows of the results that follow from a run's files, and so are not stored with them."""

from datetime import date

import numpy as np
import pyarrow as pa

from int2ba.compute.storage import map_table
from int2ba.data.days import day_number
from int2ba.data.history import History
from int2ba.database import Connection, step
from int2ba.planning.bars import Bars
from int2ba.planning.purposes import main_intentions
from int2ba.planning.rules import Rules
from int2ba.store.control import in_control
from int2ba.store.home import RunFolder
from int2ba.store.stage_results import Control

SPEND = {
    "visits": pa.float32(),
    "spend": pa.float64(),
    "usual": pa.float64(),
    "lapsing": pa.bool_(),
}


def add_intentions(db: Connection, folder: RunFolder) -> None:
    """The `intentions` table. The names that the model gave lie in the file's metadata."""
    items = map_table(folder.item_intentions)
    names = {int(number): name.decode() for number, name in (items.schema.metadata or {}).items()}
    db.register("item_intentions", items)
    step(db, "publish/intentions", numbers=list(names), names=list(names.values()))


def add_items_and_customers(
    db: Connection, folder: RunFolder, as_of: date, control: Control | None
) -> None:
    history, today = History.load(folder.history), day_number(as_of)
    intention = map_table(folder.item_intentions)["intention"]
    why_not = _why_not_planned(history, today, Bars.load(folder.rules), Rules.load(folder.rules))
    items = history.catalogue.table.append_column("intention", intention)
    db.register("catalogue", items.append_column("why_not_planned", why_not))
    step(db, "publish/items")
    numbers = np.array(intention, np.int32)
    main = pa.chunked_array(
        [
            pa.LargeListArray.from_arrays(*main_intentions(shard, numbers))
            for _, shard in history.baskets.by_shard()
        ]
    )
    outlook = map_table(folder.outlook).append_column("intentions", main)
    for name in SPEND.keys() - outlook.column_names:  # as in a run of release 0.2.0
        outlook = outlook.append_column(name, pa.nulls(len(outlook), SPEND[name]))
    aside = in_control(control, history.customers.ids)
    db.register("outlook", outlook.append_column("in_control", [aside]))
    step(db, "publish/customers", as_of=as_of)


def _why_not_planned(history: History, today: int, bars: Bars, rules: Rules) -> pa.Array:
    """(items,) the first cause that holds, or null."""
    has_sold, stopped = history.sales.on_sale(history.sales.open_days(today))
    causes = {
        "blocked": ~Bars(blocked=bars.blocked).allowed(history),
        "unavailable": ~Bars(unavailable=bars.unavailable).allowed(history),
        "blocked category": ~rules.allowed,
        "never sold": ~history.has_sold,
        "sold only in outsize baskets": ~has_sold,
        "stopped selling": stopped & ~rules.in_stock,
    }
    holds = np.column_stack(list(causes.values()))
    return pa.array(causes).take(pa.array(holds.argmax(axis=1), mask=~holds.any(axis=1)))
