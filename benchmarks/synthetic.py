"""A seeded shop with skewed popularity, tastes, habits and weekly promotions."""

from datetime import date
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from int2ba.data.history import History

FIRST_DAY = date(2025, 1, 1)
ITEMS_IN_CATEGORY = 10
TASTES = 8
STAPLES = 12


def _labels(prefix: str, numbers: np.ndarray) -> pa.Array:
    return pc.binary_join_element_wise(prefix, pa.array(numbers).cast(pa.string()), "")


def synthetic_shop(
    customers: int, items: int, days: int = 120, visits: float = 10, size: float = 5, seed: int = 0
) -> tuple[pa.Table, pa.Table]:
    """(transactions, items). `visits` a customer and `size` of a basket are means."""
    random = np.random.default_rng(seed)
    activity = random.lognormal(-0.32, 0.8, customers)
    shopper = np.repeat(np.arange(customers), 1 + random.poisson((visits - 1) * activity))
    sizes = 1 + random.poisson((size - 1) * random.lognormal(-0.18, 0.6, len(shopper)))
    customer = np.repeat(shopper, sizes)
    day = np.repeat(random.integers(0, days, len(shopper)), sizes)

    def skewed(draw: np.ndarray, choices: int) -> np.ndarray:
        return np.minimum(np.expm1(draw * np.log1p(choices / 5)) * 5, choices - 1).astype(np.int64)

    # Each taste has its own share of the categories, and each customer has one taste.
    by_taste = skewed(random.random((customers, STAPLES)), items // TASTES)
    taste = random.integers(0, TASTES, customers)
    promoted = random.integers(0, items, (days // 7 + 1, 3))
    kind, draw = random.random(len(day)), random.random(len(day))
    item = np.select(
        [kind < 0.35, kind < 0.75, kind < 0.82],
        [
            by_taste[customer, (draw**2 * STAPLES).astype(int)] * TASTES + taste[customer],
            skewed(draw, items // TASTES) * TASTES + taste[customer],
            promoted[day // 7, (draw * 3).astype(int)],
        ],
        skewed(draw, items),
    )
    number = np.arange(items)
    category = number // (TASTES * ITEMS_IN_CATEGORY) * TASTES + number % TASTES
    price = random.lognormal(1, 0.7, items).round(2)
    quantity = random.geometric(0.7, len(item)).astype(np.int32)
    on_offer = (promoted[day // 7] == item[:, None]).any(axis=1)
    transactions = {
        "user_id": _labels("c", np.arange(customers)).take(customer),
        "item_id": _labels("i", number).take(item),
        "purchased_at": np.datetime64(FIRST_DAY) + day,
        "quantity": quantity,
        "amount": (quantity * price[item] * np.where(on_offer, 0.7, 1)).round(2),
    }
    catalogue = {
        "item_id": _labels("i", number),
        "name": _labels("Item ", number),
        "category": _labels("Category ", category),
        "department": _labels("Department ", category % (4 * TASTES)),
    }
    return pa.table(transactions), pa.table(catalogue)


def synthetic_history(customers: int, items: int) -> History:
    """Such a shop without going through a database, and so without quantities or prices."""
    transactions, catalogue = synthetic_shop(customers, items)
    lines = transactions.rename_columns({"purchased_at": "day"})
    return History.from_tables(
        lines.group_by(["user_id", "day", "item_id"]).aggregate([]), catalogue
    )


def write_shop(customers: int, folder: Path) -> None:
    """A year of such a shop, with a tenth as many items as customers."""
    tables = synthetic_shop(customers, max(customers // 10, 300), days=365)
    for name, table in zip(("transactions", "items"), tables, strict=True):
        pq.write_table(table, folder / f"{name}.parquet")
