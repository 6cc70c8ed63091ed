"""A customer's purchases in the item's department. All zero without any, or without one."""

import numpy as np

from int2ba.compute.arrays import compiled
from int2ba.features.past import Basket, Line, Past
from int2ba.features.records import Record, record

FEATURES = {
    "department_share": "30 × the share of their baskets that held the department",
    "department_days_30": "those baskets, each halving in 30 days",
    "department_days_since": "days since the latest of them",
    "part_of_department": "5 × the item's share of their lines in the department, of late",
}
_OF_BASKETS = ("times", "days_30", "last_ago")
_OF_LINES = ("days_90",)
TALLY = record([*_OF_BASKETS, *_OF_LINES])


@compiled
def add(tally: Record, basket: Basket, line: Line) -> None:
    once = np.float32(tally.last_ago != basket.ago)  # for each basket; faster than a branch
    tally.times += once
    tally.days_30 += once * basket.days_30
    tally.last_ago = basket.ago
    tally.days_90 += basket.days_90


@compiled
def finish(row: Record, tally: Record, past: Past) -> None:
    row.department_share = 30 * tally.times / past.baskets
    row.department_days_30, row.department_days_since = tally.days_30, tally.last_ago
    row.part_of_department = 5 * row.days_90 / (tally.days_90 + 1e-6)
