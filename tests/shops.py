"""Small shops for the tests, and a short way to query their results."""

from datetime import timedelta

import duckdb
import pandas as pd
import pyarrow as pa

from benchmarks.synthetic import FIRST_DAY, synthetic_shop
from int2ba.data.history import History

CAMPAIGN = {
    "control": {"share": 0.25},
    "lists": {
        "mail": {"blocked_categories": ["Category 0"], "max_per_category": 1},
        "reminder": {"from": "due", "blocked_items": ["i1"]},
    },
}


def day(number):
    return FIRST_DAY + timedelta(days=number)


def frame(*baskets):
    """Each basket is (customer, day number, "item item ...")."""
    rows = [(user, item, day(n)) for user, n, items in baskets for item in items.split()]
    return pd.DataFrame(rows, columns=["user_id", "item_id", "purchased_at"])


def history_of(transactions, items=None):
    if isinstance(transactions, pa.Table):
        transactions = transactions.to_pandas()
    lines = transactions.rename(columns={"purchased_at": "day"})
    if "amount" in lines:
        lines = lines.assign(price=lines.amount / lines.quantity)
    lines = lines.drop_duplicates(["user_id", "day", "item_id"])
    return History.from_tables(pa.Table.from_pandas(lines), items)


def usual_shop():
    return synthetic_shop(customers=400, items=300, days=100)


def query(home, sql):
    with duckdb.connect(home / "results.duckdb", read_only=True) as db:
        return db.execute(sql).fetchall()
