"""How a customer shops, whatever the item. All zero for one without a basket."""

import numpy as np

from int2ba.compute.arrays import compiled
from int2ba.features.past import Basket, Line, Past
from int2ba.features.records import Record, Records, record

FEATURES = {
    "baskets": "how many baskets they have had",
    "recent_baskets": "their baskets, each halving in 30 days",
    "mean_size": "the mean number of items in their baskets",
    "last_size": "the number of items in their latest basket",
    "small_visits": "10 × the mean of one over their baskets' sizes, of late",
    "days_away": "days since their latest basket",
    "visit_gap": "the mean days between their baskets; 0 with only one",
    "weekday_visits": "7 × the share of their baskets that fell on today's weekday, of late",
    "repeat_rate": "10 × the share of their lines that were of an item they had bought before",
    "follow_rate": "30 × the share of their lines of late that were in the basket before, too",
    "repeat_gap": "the mean days that they leave before they buy an item again, of late",
    "taste_for_popular": "the mean over their lines of the root of the item's share_ever",
    "taste_for_promoted": "the mean over their lines of the item's peak over its share_ever",
    "taste_for_dear": "the mean over their lines of the root of the item's usual price",
}
APPEAL = record(["popular", "promoted", "dear"])
_OF_BASKETS = ("days_30", "small", "first_day", "last_day", "last_size", "lines")
_OF_LINES = ("items", "follows", "repeats", "gaps", "popular", "promoted", "dear")
TALLY = record([*_OF_BASKETS, *_OF_LINES], np.float64)  # wide, since it sums all of their lines


def appeal(trends: Records) -> Records:
    """What the tastes average, worked out once a day instead of once a line."""
    found = np.empty(len(trends), APPEAL)
    found["popular"] = np.sqrt(trends.share_ever)
    found["promoted"] = (trends.peak + 1) / (trends.share_ever + 5)
    found["dear"] = np.sqrt(trends.price)
    return found


@compiled
def add_basket(tally: Record, basket: Basket) -> None:
    if tally.lines == 0:
        tally.first_day = basket.day
    tally.last_day, tally.last_size = basket.day, basket.size
    tally.lines += basket.size
    tally.days_30 += basket.days_30
    tally.small += basket.small


@compiled
def add(tally: Record, basket: Basket, line: Line) -> None:
    tally.items += line.is_first
    tally.follows += basket.days_90 * line.follows
    tally.repeats += basket.days_90 * (not line.is_first)
    tally.gaps += basket.days_90 * line.gap
    tally.popular += line.appeal.popular
    tally.promoted += line.appeal.promoted
    tally.dear += line.appeal.dear


@compiled
def finish(row: Record, tally: Record, past: Past) -> None:
    row.baskets, row.recent_baskets = past.baskets, tally.days_30
    row.mean_size, row.last_size = tally.lines / past.baskets, tally.last_size
    row.small_visits = 10 * tally.small / (past.days_90 + 1e-6)
    row.days_away = past.today - tally.last_day
    row.visit_gap = (tally.last_day - tally.first_day) / max(past.baskets - 1, 1)
    row.weekday_visits = 7 * past.weekday / (past.days_90 + 1)
    row.repeat_rate = 10 * (tally.lines - tally.items) / tally.lines
    row.follow_rate = 30 * (tally.follows + 0.1) / (past.lines + 2)
    row.repeat_gap = (tally.gaps + 40) / (tally.repeats + 1)
    row.taste_for_popular = tally.popular / tally.lines
    row.taste_for_promoted = tally.promoted / tally.lines
    row.taste_for_dear = tally.dear / tally.lines
