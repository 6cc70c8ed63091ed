"""Passes over all of a history's baskets or sales that need no copy of them."""

import numpy as np

from int2ba.compute.arrays import Flags, Floats, Ints, compiled
from int2ba.data.baskets import Baskets
from int2ba.data.sales import Sales


@compiled
def sizes_without(baskets: Baskets, customers: Flags, items: Flags) -> Ints:
    """(baskets,) their lines, but for those of these customers and items."""
    sizes, has_items = np.zeros(len(baskets.day), np.int32), items.any()
    for customer in np.flatnonzero(~customers):
        for basket in range(baskets.start[customer], baskets.start[customer + 1]):
            first, end = baskets.line_start[basket], baskets.line_start[basket + 1]
            sizes[basket] = end - first
            for line in range(first, end if has_items else first):
                sizes[basket] -= items[baskets.item[line]]
    return sizes


@compiled
def lines_by_day(baskets: Baskets, sizes: Ints, first_day: int, days: int) -> Ints:
    lines = np.zeros(days, np.int64)
    for basket, day in enumerate(baskets.day):
        if 0 <= day - first_day < days:
            lines[day - first_day] += sizes[basket]
    return lines


@compiled
def had_and_lost(
    then: Baskets, sizes: Ints, now: Baskets, match: Ints, first_day: int, days: int
) -> Ints:
    """(2, days) the baskets of customers who have a `match` now, and how many of them have gone."""
    counts = np.zeros((2, days), np.int64)
    for customer in np.flatnonzero(match >= 0):
        other, last = now.start[match[customer]], now.start[match[customer] + 1] - 1
        for basket in range(then.start[customer], then.start[customer + 1]):
            day = then.day[basket]
            while other < last and now.day[other] < day:
                other += 1
            if sizes[basket] and 0 <= day - first_day < days:
                counts[0, day - first_day] += 1
                counts[1, day - first_day] += now.day[other] != day
    return counts


@compiled
def came(baskets: Baskets, sizes: Ints, first_day: int, last_day: int) -> Flags:
    """(customers,) whether each has a basket with a size on these days."""
    found = np.zeros(len(baskets.start) - 1, np.bool_)
    for customer in range(len(found)):
        for basket in range(baskets.start[customer], baskets.start[customer + 1]):
            if sizes[basket] and first_day <= baskets.day[basket] <= last_day:
                found[customer] = True
                break
    return found


@compiled
def summed(sales: Sales, column: int, first_day: int, last_day: int) -> Floats:
    """(items,) a column of their totals on these days."""
    sums = np.zeros(len(sales.start) - 1)
    for item in range(len(sums)):
        for row in range(sales.start[item + 1] - 1, sales.start[item] - 1, -1):
            if sales.day[row] < first_day:
                break
            sums[item] += sales.totals[row, column] * (sales.day[row] <= last_day)
    return sums


@compiled
def latest(baskets: Baskets, first_day: int, days: int, largest: int) -> tuple[Ints, Ints, Ints]:
    """The ordinary baskets of these days, by day -> (each day's start, they, their owners)."""
    start = np.zeros(days + 1, np.int64)
    found = np.empty((2, 0), np.int32)
    for is_counted in (False, True):
        place = start[:-1].copy()
        for customer in range(len(baskets.start) - 1):
            for basket in range(baskets.start[customer + 1] - 1, baskets.start[customer] - 1, -1):
                day = baskets.day[basket] - first_day
                if day < 0:
                    break
                if (
                    day < days
                    and baskets.line_start[basket + 1] - baskets.line_start[basket] <= largest
                ):
                    if is_counted:
                        found[0, place[day]], found[1, place[day]] = basket, customer
                    place[day] += 1
        if not is_counted:
            start[1:] = place.cumsum()
            found = np.empty((2, start[-1]), np.int32)
    return start, found[0], found[1]
