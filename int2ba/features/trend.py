"""How an item sells in the whole shop, at what price, and whether it is on the rise.

A share is of all baskets, times SCALE. "The last n days" are open days, and end on the trend day.
Rates and ratios start from a few imagined baskets, so that one sale does not make an extreme.
An item that has not sold has only its category's rise and a pace of 1; the rest is zero.
"""

from typing import NamedTuple

import numpy as np

from int2ba.compute.arrays import Floats, Ints, compiled
from int2ba.data.history import History
from int2ba.data.sales import (
    BASKETS,
    COLUMNS,
    LOG_GAP,
    LOG_PRICE,
    PRICED,
    QUANTITY,
    REPEATS,
    SMALL,
    Sales,
)
from int2ba.features.records import Real, Records, record, records

FEATURES = {
    "share_1": "its share on the last day",
    "share_2": "its share in the last 2 days",
    "share_3": "its share in the last 3 days",
    "share_7": "its share in the last 7 days",
    "share_14": "its share in the last 14 days",
    "share_28": "its share in the last 28 days",
    "share_ever": "its share of all baskets before today",
    "share_weekday": "its share on those of the last 28 days that were today's weekday",
    "small_baskets_2": "5 × share_2, counting each of its baskets as one over its size",
    "small_baskets_ever": "10 × the mean of one over its baskets' sizes",
    "rebuy_rate_3": "10 × the part of its sales in the last 3 days that were repeats",
    "rebuy_rate_ever": "10 × the part of all its sales that were repeats",
    "rebuy_gap": "the geometric mean of the days between a customer's purchases of it",
    "usual_quantity": "the mean of log1p(quantity) over its sales",
    "age": "calendar days since its first sale, up to 60",
    "days_unsold": "open days from its last sale to the trend day",
    "price": "its usual price, which is the geometric mean; 0 when unknown",
    "price_last": "its latest day's price over the usual one, to the fourth power, up to e²",
    "price_3": "its price in the last 3 days over the usual one, to the fourth power, up to e²",
    "rise_1": "share_1 over share_7",
    "rise_3": "share_3 over share_ever",
    "pace": "its sales on the last day over what share_28 promised, allowing for chance; up to 1",
    "surge": "its share on the last day beyond twice share_28 and three baskets",
    "streak": "the last days in a row on which it sold more than once, at over twice share_ever",
    "peak": "its best day's share in the last 28 days",
    "share_of_category": "10 × its part of its category's demand; having none is a category too",
    "category_rise": "its category's summed share_3 over its summed share_28",
}
ROW = record(FEATURES)
WINDOW = 28
SCALE = 4000.0


class Trends(NamedTuple):
    """A row for each item that has sold. Then one for each category, which all of its other items
    share, so that a long catalogue costs little."""

    sold: Ints  # (sold,) ascending
    row: Ints  # (items,)
    features: Records  # (rows,)
    price: Floats  # (rows,) the latest; 0 when unknown
    demand: Floats  # (rows,) a blend of its shares, near 3 × today's


def trends(history: History, today: int) -> Trends:
    """Reads no sale on or after `today`."""
    sales, category = history.sales, history.catalogue.attributes["category"]
    listed = np.flatnonzero(sales.start[1:] > sales.start[:-1])
    sold = listed[sales.day.take(sales.start.take(listed)) < today]
    row = category + np.int32(len(sold))
    row[sold] = np.arange(len(sold))
    category_of_row = np.append(category.take(sold), np.arange(category.max() + 1))

    rows = records(np.zeros((len(category_of_row), len(FEATURES)), np.float32), ROW)
    rows.pace = 1
    days = sales.open_days(today)
    price = _fill(sales, sold, today, days.trend_day, days.before_trend, rows)

    def by_category(values: Floats) -> Floats:
        return np.bincount(category_of_row, values).astype(np.float32)

    demand = rows.share_1 + rows.share_7 + rows.share_28 + rows.share_ever / 4
    rows.share_of_category = 10 * demand / (by_category(demand) + 1e-3).take(category_of_row)
    rise = (by_category(rows.share_3) + 1) / (by_category(rows.share_28) + 1)
    rows.category_rise = rise.take(category_of_row)
    return Trends(sold, row, rows, price, demand)


@compiled
def _fill(
    sales: Sales, items: Ints, today: int, trend_day: int, open_ago: Ints, rows: Records
) -> Floats:
    """Fills a row for each of `items`, and returns the latest prices."""
    visitors, everyone = np.zeros(WINDOW, np.float32), 0.0  # by open days before the trend day
    on_weekday = 0
    for n, day in enumerate(sales.open_day):
        everyone += sales.visitors[n] * (day < today)
        if day <= trend_day and open_ago[trend_day - day] < WINDOW:
            visitors[open_ago[trend_day - day]] += sales.visitors[n]
            on_weekday += sales.visitors[n] * ((today - day) % 7 == 0)
    per_basket = SCALE / np.maximum(np.cumsum(visitors), 1)
    per_weekday_basket = SCALE / max(on_weekday, 1)

    def share_in_last(days: int, sold: Real, ago: int) -> Real:
        return sold * per_basket[days - 1] * (ago < days)

    price = np.zeros(len(rows), np.float32)
    ever, recent = np.empty(COLUMNS, np.float64), np.empty(COLUMNS, np.float64)
    for n, item in enumerate(items):
        out, first, end = rows[n], sales.start[item], sales.start[item + 1]
        while sales.day[end - 1] >= today:
            end -= 1
        for column in range(COLUMNS):
            ever[column] = recent[column] = 0
        for row in range(first, end):
            for column in range(COLUMNS):
                ever[column] += sales.totals[row, column]
        out.share_ever = SCALE * ever[BASKETS] / everyone

        for row in range(end - 1, first - 1, -1):
            if sales.day[row] > trend_day:
                continue
            ago, sold = open_ago[trend_day - sales.day[row]], sales.totals[row, BASKETS]
            if ago >= WINDOW:
                break
            out.share_1 += share_in_last(1, sold, ago)
            out.share_2 += share_in_last(2, sold, ago)
            out.share_3 += share_in_last(3, sold, ago)
            out.share_7 += share_in_last(7, sold, ago)
            out.share_14 += share_in_last(14, sold, ago)
            out.share_28 += share_in_last(28, sold, ago)
            out.share_weekday += sold * per_weekday_basket * ((today - sales.day[row]) % 7 == 0)
            out.small_baskets_2 += share_in_last(2, 5 * sales.totals[row, SMALL], ago)
            share = SCALE * sold / visitors[ago]
            out.peak = max(out.peak, share)
            out.streak += out.streak == ago and sold > 1 and share > 2 * out.share_ever
            if ago < 3:
                for column in range(COLUMNS):
                    recent[column] += sales.totals[row, column]

        out.small_baskets_ever = 10 * (ever[SMALL] + 0.3) / (ever[BASKETS] + 3)
        out.rebuy_rate_3 = 10 * (recent[REPEATS] + 0.2) / (recent[BASKETS] + 1)
        out.rebuy_rate_ever = 10 * (ever[REPEATS] + 0.2) / (ever[BASKETS] + 2)
        out.rebuy_gap = np.exp((ever[LOG_GAP] + np.log(30)) / (ever[REPEATS] + 1))
        out.usual_quantity = ever[QUANTITY] / ever[BASKETS]
        out.age = min(today - sales.day[first], 60)
        out.days_unsold = open_ago[max(trend_day - sales.day[end - 1], 0)]
        out.rise_1 = (out.share_1 + 4) / (out.share_7 + 4)
        out.rise_3 = (out.share_3 + 2) / (out.share_ever + 2)
        sold, promised = out.share_1 / per_basket[0], out.share_28 / per_basket[0]
        out.pace = min((sold + np.sqrt(promised) + 3) / (promised + 3), 1)
        out.surge = SCALE * max(sold - 2 * promised - 3, 0) / (visitors[0] + 10)
        out.price_last = out.price_3 = 1
        if ever[PRICED] > 0:
            priced = end - 1
            while sales.totals[priced, PRICED] == 0:
                priced -= 1
            usual = ever[LOG_PRICE] / ever[PRICED]
            latest = sales.totals[priced, LOG_PRICE] / sales.totals[priced, PRICED]
            out.price, price[n] = np.exp(usual), np.exp(latest)
            out.price_last = np.exp(4 * min(latest - usual, 0.5))
            if recent[PRICED] > 0:
                out.price_3 = np.exp(4 * min(recent[LOG_PRICE] / recent[PRICED] - usual, 0.5))
    return price
