"""A customer's purchases in the item's category. All zero without any, or without a category."""

import numpy as np

from int2ba.compute.arrays import compiled
from int2ba.features.past import Basket, Line, Past
from int2ba.features.records import Record, record

FEATURES = {
    "latest_in_category": "1 if the item was in their latest basket with the category",
    "category_times": "how many of their baskets held the category",
    "category_share": "30 × the share of their baskets that held it",
    "category_days_30": "those baskets, each halving in 30 days",
    "category_days_since": "days since the latest of them",
    "category_due": "category_days_since over the mean days between them; 0 with only one",
    "category_baskets_since": "how many baskets back the latest was; 1 for their last",
    "category_variety": "the distinct items that they bought in it, over their lines in it",
    "category_small": "100 × its share of their baskets of late, each as one over its size",
    "part_of_category": "5 × the item's share of their lines in the category, of late",
    "price_in_category": "the item's usual price over the mean usual price of those lines, up to 5",
}
_OF_BASKETS = ("times", "days_30", "small", "first_ago", "last_ago", "last_back")
_OF_LINES = ("lines", "items", "days_90", "usual_price")
TALLY = record([*_OF_BASKETS, *_OF_LINES])


@compiled
def add(tally: Record, basket: Basket, line: Line) -> None:
    once = np.float32(tally.last_ago != basket.ago)  # for each basket; faster than a branch
    tally.times += once
    tally.days_30 += once * basket.days_30
    tally.small += once * basket.small
    tally.first_ago = max(tally.first_ago, basket.ago)
    tally.last_ago, tally.last_back = basket.ago, basket.back
    tally.lines += np.float32(1)
    tally.items += line.is_first
    tally.days_90 += basket.days_90
    tally.usual_price += line.appeal.dear**2


@compiled
def finish(row: Record, tally: Record, past: Past) -> None:
    if tally.times == 0:
        return
    row.latest_in_category = row.days_since == tally.last_ago
    row.category_times, row.category_share = tally.times, 30 * tally.times / past.baskets
    row.category_days_30, row.category_days_since = tally.days_30, tally.last_ago
    row.category_baskets_since = tally.last_back
    row.category_variety = tally.items / tally.lines
    row.category_small = 100 * tally.small / (past.days_90 + 0.5)
    row.part_of_category = 5 * row.days_90 / (tally.days_90 + 1e-6)
    row.price_in_category = min(row.price * tally.lines / (tally.usual_price + 1e-6), 5)
    if tally.times > 1:
        mean_gap = (tally.first_ago - tally.last_ago) / (tally.times - 1)
        row.category_due = tally.last_ago / mean_gap
