"""Each item's sales day by day, in the shop's ordinary baskets."""

from typing import NamedTuple

import numpy as np

from int2ba.compute.arrays import Flags, Floats, Ints, compiled
from int2ba.data.days import NONE_NAMED, NamedDays
from int2ba.data.open_days import USUAL_DAYS, OpenDays

# Columns of Sales.totals. Each is a sum over the day's baskets that hold the item.
BASKETS, SMALL, REPEATS, LOG_GAP, PRICED, LOG_PRICE, QUANTITY = range(7)
COLUMNS = 7

HALF_LIFE = 14  # open days, of the recent share
SILENT_DAYS, MISSED_SALES = 14, 20


class Sales(NamedTuple):
    start: Ints  # (items + 1,) first row
    day: Ints  # (rows,) ascending within an item
    totals: Floats  # (rows, COLUMNS)
    basket_start: Ints  # (items + 1,)
    basket: Ints  # (lines,) the baskets that held each item, by day
    open_day: Ints  # (days with a sale,) ascending
    visitors: Ints  # (days with a sale,) baskets on that day

    def open_days(self, today: int, named: NamedDays = NONE_NAMED) -> OpenDays:
        known = np.searchsorted(self.open_day, today)
        return OpenDays(self.open_day[:known], self.visitors[:known], today, named)

    def on_sale(self, days: OpenDays, silent: int = SILENT_DAYS) -> tuple[Flags, Flags]:
        """(items,) whether each has sold, and whether it has plainly stopped selling.

        That is a year without a sale, or `silent` open days in which its own pace promised many.
        """
        return _on_sale(self, days.today, days.trend_day, days.before_trend, silent)

    def weighted(self, today: int, weights: Floats) -> Floats:
        """(items,) baskets before `today`, where weights[n] is for n + 1 days earlier."""
        return _weighted(self, today, weights.astype(np.float32))

    def sold_before(self, today: int) -> Floats:
        """(items,) baskets before `today`."""
        return _sold_before(self, today)

    def recent_share(self, days: OpenDays) -> Floats:
        """(items,) share of the baskets, recent open days counting most."""
        weights = 0.5 ** (days.before_trend[days.before_trend < 8 * HALF_LIFE] / HALF_LIFE)
        back = days.trend_day - days.day
        known = (back >= 0) & (back < len(weights))
        baskets = float(days.visitors[known] @ weights[back[known]])
        return self.weighted(days.trend_day + 1, weights) / np.float32(baskets + 1)


@compiled
def _on_sale(
    sales: Sales, today: int, trend_day: int, ago: Ints, silent: int
) -> tuple[Flags, Flags]:
    has_sold, stopped = (
        np.zeros(len(sales.start) - 1, np.bool_),
        np.zeros(len(sales.start) - 1, np.bool_),
    )
    sold, eve = _sold_before(sales, today), sales.open_day[0] - 1
    visitors = np.zeros(max(today - eve, 1), np.int64)
    for n, day in enumerate(sales.open_day):
        if day - eve < len(visitors):
            visitors[day - eve] = sales.visitors[n]
    visitors = visitors.cumsum()

    def visitors_by(day: int) -> int:
        return visitors[max(day - eve, 0)]

    for item in range(len(has_sold)):
        first, end = sales.start[item], sales.start[item + 1]
        while end > first and sales.day[end - 1] >= today:
            end -= 1
        has_sold[item] = end > first
        if end > first and ago[max(trend_day - sales.day[end - 1], 0)] >= silent:
            last = sales.day[end - 1]
            audience = visitors_by(last) - visitors_by(min(sales.day[first], last - USUAL_DAYS) - 1)
            pace = (sold[item] - 1) / audience
            missed = pace * (visitors_by(trend_day) - visitors_by(last))
            stopped[item] = trend_day - last > 365 or missed >= MISSED_SALES
    return has_sold, stopped


@compiled
def _sold_before(sales: Sales, today: int) -> Floats:
    sold = np.diff(sales.basket_start)
    for item in range(len(sold)):
        for row in range(sales.start[item + 1] - 1, sales.start[item] - 1, -1):
            if sales.day[row] < today:
                break
            sold[item] -= int(sales.totals[row, BASKETS])
    return sold.astype(np.float32)


@compiled
def _weighted(sales: Sales, today: int, weights: Floats) -> Floats:
    total = np.zeros(len(sales.start) - 1, np.float32)
    for item in range(len(total)):
        for row in range(sales.start[item + 1] - 1, sales.start[item] - 1, -1):
            ago = today - 1 - sales.day[row]
            if ago >= len(weights):
                break
            if ago >= 0:
                total[item] += weights[ago] * sales.totals[row, BASKETS]
    return total
