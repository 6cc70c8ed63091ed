"""The distinct items that speak for a query, each with a weight: a customer's own, or a cart's."""

from typing import NamedTuple

import numpy as np

from int2ba.compute.arrays import Floats, Ints, compiled
from int2ba.data.baskets import Baskets, Visits
from int2ba.data.history import History
from int2ba.data.lists import ItemLists
from int2ba.data.queries import Queries

# A weight is a half so many days after the latest purchase, a third after twice as many, and so
# on. It fades slowly, since last year's season is all that is known of some customers.
FADING = 90
REACH, LONG_REACH = 150, 400  # days before the customer's latest basket
ENOUGH = 300  # items in a bag, with which it ends at REACH
MOST_LINES = 700_000  # of a shop, beyond which only its latest, then only some, customers are read


class Bags(NamedTuple):
    start: Ints
    item: Ints
    weight: Floats

    @classmethod
    def of_carts(cls, carts: ItemLists) -> "Bags":
        return cls(*carts, np.ones(len(carts.item), np.float32))


def everyones_bags(history: History, today: int) -> Bags:
    """Those of the customers who came within reach, as of the night before `today`."""
    baskets, sales = history.baskets, history.sales

    def lines(days: int) -> int:
        visitors = sales.visitors[(sales.open_day < today) & (sales.open_day >= today - days)].sum()
        return int(visitors * len(baskets.item) / len(baskets.day))

    reach = LONG_REACH if lines(LONG_REACH) < MOST_LINES else REACH
    if (step := lines(reach) // MOST_LINES + 1) > 1:
        baskets = history.shared(_every_so_many, step)
    visits = Queries.of_customers(baskets, np.arange(len(baskets.start) - 1), today).visits
    active = (visits.end > visits.first) & (baskets.day[visits.end - 1] >= today - reach)
    visits, largest = visits.take(np.flatnonzero(active)), history.baskets.largest_ordinary()
    return bags_of(baskets, visits, today, len(history.items), largest)


def _every_so_many(history: History, step: int) -> Baskets:
    """Those customers' baskets, side by side. Many days then read them, and not the whole file."""
    return history.baskets.of_customers(np.arange(0, len(history.customers), step))


@compiled
def bags_of(baskets: Baskets, visits: Visits, today: int, items: int, largest: int) -> Bags:
    """A basket with more than `largest` lines is passed over."""
    count = len(visits.first)
    most = (baskets.line_start[visits.end] - baskets.line_start[visits.first]).sum() + 1
    start, seen_by = np.zeros(count + 1, np.int64), np.full(items, -1, np.int32)
    item, weight = np.empty(most, np.int32), np.empty(most, np.float32)
    end = 0
    for visit in range(count):
        for basket in range(visits.end[visit] - 1, visits.first[visit] - 1, -1):
            back = baskets.day[visits.end[visit] - 1] - baskets.day[basket]
            if back > (REACH if end - start[visit] >= ENOUGH else LONG_REACH):
                break
            first, last = baskets.line_start[basket], baskets.line_start[basket + 1]
            worth = FADING / (FADING + today - baskets.day[basket])
            for line in range(first, last if last - first <= largest else first):
                item[end], weight[end] = baskets.item[line], worth
                end += seen_by[baskets.item[line]] != visit
                seen_by[baskets.item[line]] = visit
        start[visit + 1] = end
    return Bags(start, item[:end], weight[:end])


@compiled
def summed(bags: Bags, row: Ints, vectors: Floats) -> Floats:
    """(bags, width) the items' vectors, times their weights."""
    sums = np.zeros((len(bags.start) - 1, vectors.shape[1]), np.float32)
    for bag in range(len(sums)):
        total = sums[bag]
        for n in range(bags.start[bag], bags.start[bag + 1]):
            vector, weight = vectors[row[bags.item[n]]], bags.weight[n]
            for column in range(len(total)):
                total[column] += weight * vector[column]
    return sums
