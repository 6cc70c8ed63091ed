"""Ways in which a feed breaks, each at a chosen size.

A break takes purchases (`user_id`, `item_id`, `purchased_at` and `amount`) and gives them broken.
"""

from collections.abc import Callable

import numpy as np
import pandas as pd

Break = Callable[[pd.DataFrame, float], pd.DataFrame]


def drawn(ids: pd.Series) -> np.ndarray:
    """For each row, a number from 0 to 1 that goes by its id."""
    codes, distinct = pd.factorize(ids, sort=True)
    return (np.random.default_rng(0).permutation(len(distinct)) / len(distinct))[codes]


def age(purchases: pd.DataFrame) -> np.ndarray:
    """For each row, how many days with sales come after its own."""
    codes, days = pd.factorize(purchases.purchased_at, sort=True)
    return len(days) - 1 - codes


def _respelt(purchases: pd.DataFrame, column: str, rows: np.ndarray, front: str) -> pd.DataFrame:
    return purchases.assign(**{column: purchases[column].mask(rows, front + purchases[column])})


def _in_cents(purchases: pd.DataFrame, rows: np.ndarray) -> pd.DataFrame:
    return purchases.assign(amount=purchases.amount * np.where(rows, 100, 1))


# By share of the customers or items.
SHARES: dict[str, Break] = {
    "Customers cut from the export": lambda p, n: p[drawn(p.user_id) >= n],
    "Customers' ids gain a zero": lambda p, n: _respelt(p, "user_id", drawn(p.user_id) < n, "0"),
    "Customers get other ids": lambda p, n: _respelt(p, "user_id", drawn(p.user_id) < n, "new "),
    "Items get other ids": lambda p, n: _respelt(p, "item_id", drawn(p.item_id) < n, "new "),
    "Last 7 days: customers' ids gain a zero": lambda p, n: _respelt(
        p, "user_id", (drawn(p.user_id) < n) & (age(p) < 7), "0"
    ),
    "Last 7 days: customers get other ids": lambda p, n: _respelt(
        p, "user_id", (drawn(p.user_id) < n) & (age(p) < 7), "new "
    ),
    "Last 7 days: customers missing": lambda p, n: p[(drawn(p.user_id) >= n) | (age(p) >= 7)],
    "Last 7 days: customers' amounts in cents": lambda p, n: _in_cents(
        p, (drawn(p.user_id) < n) & (age(p) < 7)
    ),
}
# By number of days.
DAYS: dict[str, Break] = {
    "Days vanish from the past": lambda p, n: p[(age(p) < 20) | (age(p) >= 20 + n)],
    "Last days: all customers get other ids": lambda p, n: _respelt(
        p, "user_id", age(p) < n, "new "
    ),
    "Last days: all items get other ids": lambda p, n: _respelt(p, "item_id", age(p) < n, "new "),
    "Last days: all amounts in cents": lambda p, n: _in_cents(p, age(p) < n),
}
