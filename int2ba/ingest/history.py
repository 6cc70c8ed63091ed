"""Reads the extract's purchases into a history's arrays, with no copy of them as text."""

import numpy as np
import pyarrow as pa

from int2ba.data.baskets import Baskets
from int2ba.data.catalogue import Catalogue
from int2ba.data.history import History
from int2ba.data.vocabulary import Vocabulary
from int2ba.database import Connection, sql_text


def read_history(db: Connection) -> History:
    def ids(table: str) -> Vocabulary:
        return Vocabulary(
            db.table(table).to_arrow_table()[0].cast(pa.large_string()).combine_chunks()
        )

    customers, sold = ids("customer_numbers"), ids("item_numbers")
    items = Vocabulary.of(sold.ids, db.table("item_lines").select("item_id").to_arrow_table()[0])
    renumbered = items.encode(sold.ids)
    lines = len(db.table("numbered_purchases"))
    customer, day, item = (np.empty(lines, np.int32) for _ in range(3))
    quantity, price = (np.empty(lines, np.float32) for _ in range(2))
    filled = 0
    for batch in db.sql(sql_text("read/numbered_purchases")).to_arrow_reader():
        rows = slice(filled, filled + len(batch))
        customer[rows], day[rows], item[rows], quantity[rows], price[rows] = batch.columns
        item[rows] = renumbered[item[rows]]
        filled += len(batch)
    baskets = Baskets.from_lines(len(customers), customer, day, item, quantity, price)
    del customer, day  # before the sales need the room
    return History.of(customers, Catalogue.of(items, db.table("items").to_arrow_table()), baskets)
