"""Loads a benchmark folder through the product's own extract stage."""

from pathlib import Path

import numpy as np
import pyarrow as pa

from int2ba.compute.arrays import Flags, row_numbers
from int2ba.data.history import History
from int2ba.pipeline.job import trial_run
from int2ba.settings import Settings, Source


def load_history(folder: Path) -> History:
    """The folder holds transactions.parquet and items.parquet."""
    source = Source(transactions=folder / "transactions.parquet", items=folder / "items.parquet")
    with trial_run(Settings(source=source), ["extract"]) as trial:
        return History.load(trial.folder.history)


def cut(history: History, customers: int, random: np.random.Generator) -> History:
    """The shop as it would be with only so many of its customers."""
    baskets = history.baskets
    kept = random.permutation(len(history.customers)) < customers
    return with_lines(history, kept[row_numbers(baskets.line_start[baskets.start])])


def with_lines(history: History, kept: Flags) -> History:
    """Only the lines where `kept`, and the customers who have any."""
    baskets = history.baskets
    basket = row_numbers(baskets.line_start)
    purchases = {
        "user_id": history.customers.ids.take(row_numbers(baskets.start)[basket]),
        "day": baskets.day[basket],
        "item_id": history.items.ids.take(baskets.item),
        "quantity": baskets.quantity,
        "price": baskets.price,
    }
    return History.from_tables(pa.table(purchases).filter(kept), history.catalogue.table)
