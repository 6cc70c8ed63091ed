"""A customer's own purchases of the item. All zero if they have never bought it.

A gap is the days between two purchases, so what is made from gaps is zero until the second.
"""

import numpy as np

from int2ba.compute.arrays import compiled
from int2ba.features.past import Basket, Line, Past
from int2ba.features.records import Real, Record, record

FEATURES = {
    "times": "how many of their baskets held it",
    "share": "30 × the share of their baskets that held it",
    "share_since_first": "10 × that share, from the first basket that held it",
    "share_on_weekday": "20 × that share among their baskets on today's weekday, of late",
    "share_of_small": "100 × that share of late, counting each of its baskets as one over its size",
    "days_7": "their purchases of it, each halving in 7 days",
    "days_30": "their purchases of it, each halving in 30 days",
    "days_90": "their purchases of it, each halving in 90 days",
    "baskets_70": "their purchases of it, each keeping 70% with every later basket",
    "baskets_95": "their purchases of it, each keeping 95% with every later basket",
    "year_ago": "3 × their purchases of it near a year ago; 0 while the shop's past is shorter",
    "days_since": "days since they last bought it",
    "baskets_since": "how many baskets back that was; 1 for their latest",
    "days_since_first": "days since they first bought it",
    "mean_gap": "the mean of the gaps",
    "last_gap": "the latest gap",
    "due": "days_since over mean_gap",
    "gap_spread": "the standard deviation of the log gaps, widened while they are few",
    "overdue": "how far days_since stands out among the gaps: from 1 (early) by e to e² (late)",
    "stocked_up": "3 × last_quantity over their mean quantity",
    "last_company": "the size of the latest basket that held it",
    "last_quantity": "how many they took last time, up to 1,000",
    "share_of_spend": "100 × its share of what they spent of late; 0 when unknown",
    "line_worth": "3 × what they spend on a line of it over what they do on any line, of late",
    "price_over_paid": "its latest price over the last they paid (if known), squared, up to 4",
}
_SUMS = ("times", "quantity", "log_gap", "squared_log_gap")
_WEIGHTS = (
    "days_7",
    "days_30",
    "days_90",
    "baskets_70",
    "baskets_95",
    "small",
    "weekday",
    "season",
    "spent",
)
_FIRST = ("first_ago", "first_back")
_LAST = ("last_ago", "last_back", "last_gap", "last_size", "last_quantity", "last_paid")
TALLY = record([*_SUMS, *_WEIGHTS, *_FIRST, *_LAST])


@compiled
def add(tally: Record, basket: Basket, line: Line) -> None:
    if line.is_first:
        tally.first_ago, tally.first_back = basket.ago, basket.back
    else:
        tally.last_gap = tally.last_ago - basket.ago
        log_gap = np.log(tally.last_gap)
        tally.log_gap += log_gap
        tally.squared_log_gap += log_gap**2
    tally.last_ago, tally.last_back, tally.last_size = basket.ago, basket.back, basket.size
    tally.last_quantity, tally.last_paid = min(line.quantity, 1000), line.paid
    tally.times += 1
    tally.quantity += tally.last_quantity
    tally.days_7 += basket.days_7
    tally.days_30 += basket.days_30
    tally.days_90 += basket.days_90
    tally.baskets_70 += basket.baskets_70
    tally.baskets_95 += basket.baskets_95
    tally.small += basket.small
    tally.weekday += basket.weekday
    tally.season += basket.season
    tally.spent += basket.days_90 * line.quantity * line.paid


@compiled
def finish(row: Record, tally: Record, past: Past, price: Real) -> None:
    """`price` is the item's latest in the shop."""
    row.times, row.share = tally.times, 30 * tally.times / past.baskets
    row.share_since_first = 10 * tally.times / tally.first_back
    row.share_on_weekday = tally.weekday * (20 / (past.weekday + 1))
    row.share_of_small = tally.small * (100 / (past.days_90 + 0.5))
    row.days_7, row.days_30, row.days_90 = tally.days_7, tally.days_30, tally.days_90
    row.baskets_70, row.baskets_95 = tally.baskets_70, tally.baskets_95
    row.days_since, row.baskets_since = tally.last_ago, tally.last_back
    row.year_ago = 3 * tally.season * past.has_last_year
    row.days_since_first = tally.first_ago
    row.stocked_up = 3 * tally.last_quantity * tally.times / (tally.quantity + 1e-6)
    row.last_company, row.last_quantity = tally.last_size, tally.last_quantity
    row.price_over_paid = min(price / tally.last_paid, 2) ** 2 if tally.last_paid > 0 else 1
    share = tally.spent / past.spent if past.spent > 0 else 0
    row.share_of_spend, row.line_worth = 100 * share, 3 * share * past.lines / tally.days_90
    gaps = tally.times - 1
    if gaps > 0:
        row.mean_gap, row.last_gap = (tally.first_ago - tally.last_ago) / gaps, tally.last_gap
        row.due = row.days_since / row.mean_gap
        mean = tally.log_gap / gaps
        variance = max(tally.squared_log_gap / gaps - mean**2, 0)
        row.gap_spread = np.sqrt(variance + 0.5 / tally.times)
        row.overdue = np.exp(1 + np.tanh((np.log(row.days_since) - mean) / row.gap_spread / 2))
