"""Reads the extract's purchases into a history's arrays, with no copy of them as text."""

import numpy as np
import pyarrow as pa

from int2ba.core.baskets import Baskets
from int2ba.core.history import History
from int2ba.core.vocabulary import Vocabulary
from int2ba.database import Connection, sql_text


def read_history(db: Connection) -> History:
    def ids(table: str) -> Vocabulary:
        return Vocabulary(
            db.table(table).to_arrow_table()[0].cast(pa.large_string()).combine_chunks()
        )

    customers, sold = ids("customer_numbers"), ids("item_numbers")
    lines = len(db.table("numbered_purchases"))
    columns = [np.empty(lines, kind) for kind in ("i4", "i4", "i4", "f4", "f4")]
    filled = 0
    for batch in db.sql(sql_text("read/numbered_purchases")).to_arrow_reader():
        for column, values in zip(columns, batch.columns, strict=True):
            column[filled : filled + len(batch)] = values
        filled += len(batch)
    baskets = Baskets.from_lines(len(customers), *columns)
    del columns  # the customers and days of the lines, before the sales need the room
    return History.of(customers, sold, baskets, db.table("items").to_arrow_table())
