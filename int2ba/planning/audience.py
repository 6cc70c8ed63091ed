"""For each of some items, the customers who are likeliest to buy it in the coming week."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from int2ba.compute.arrays import Floats, Ints
from int2ba.compute.blocks import BLOCK
from int2ba.compute.cores import in_parallel
from int2ba.data.lists import ItemLists
from int2ba.data.queries import Queries
from int2ba.planning import reasons
from int2ba.planning.planner import WeekPlanner
from int2ba.planning.plans import NO_ITEM

ROWS_AT_ONCE, MOST_AT_ONCE = 100_000, 2048  # pairs, and customers


class Pairs(NamedTuple):
    item: Ints
    customer: Ints
    probability: Floats

    @classmethod
    def best(cls, parts: list["Pairs"], top: int) -> "Pairs":
        """By item, the likeliest first. The parts come in customer order, which settles ties."""
        item, customer, probability = map(np.concatenate, zip(*parts, strict=True))
        order = np.lexsort((-probability, item))
        place = np.arange(len(order)) - np.searchsorted(item[order], item[order])
        return cls._make(column[order[place < top]] for column in (item, customer, probability))


def likeliest_buyers(planner: WeekPlanner, customers: Ints, items: Ints, top: int) -> Pairs:
    """`items` are distinct and ascending. Memory follows `top`, and not the customers."""
    bar = np.full(len(planner.history.items) + 1, -1, np.float32)  # to beat, to be among the best
    bar[NO_ITEM] = np.inf

    def passing(queries: Queries) -> Pairs:
        among = ItemLists.repeated(items, len(queries))
        ranked, probability = planner.chances(replace(queries, among=among), len(items))
        row, place = np.nonzero(probability > bar[ranked.item])
        return Pairs(ranked.item[row, place], queries.visits.customer[row], probability[row, place])

    size = min(max(ROWS_AT_ONCE // len(items), BLOCK // 4), MOST_AT_ONCE)
    found, held = [Pairs(items[:0], customers[:0], bar[:0])], 0
    for part in in_parallel(passing, planner.queries(customers, size)):
        found.append(part)
        held += len(part.item)
        if held > top * len(items):
            found, held = [best := Pairs.best(found, top)], 0
            is_last = np.append(best.item[1:] != best.item[:-1], True)
            is_last &= np.bincount(best.item)[best.item] == top
            bar[best.item[is_last]] = best.probability[is_last]
    return Pairs.best(found, top)


def rows_of(planner: WeekPlanner, pairs: Pairs) -> pa.Table:
    """As users see them."""
    history, (item, customer, probability) = planner.history, pairs
    visits = history.baskets.next_visits(customer)
    why = reasons.personal_facts(history.baskets, visits, planner.facts, planner.intention, item)
    return pa.table(
        {
            "user_id": history.customers.ids.take(customer),
            "item_id": history.items.ids.take(item),
            "item_name": history.catalogue["name"].take(item),
            "probability": probability.astype(np.float64).round(9),
            "reason": reasons.worded(why),
        }
    )
