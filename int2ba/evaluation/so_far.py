"""Compares today's sales so far with what the night's plans expected of the same customers."""

from dataclasses import replace

import numpy as np

from int2ba.compute.arrays import Ints, descending
from int2ba.compute.blocks import blocks
from int2ba.compute.cores import in_parallel
from int2ba.data.lists import ItemLists
from int2ba.data.queries import Queries
from int2ba.planning.planner import BasketPlanner
from int2ba.planning.so_far import SoFar
from int2ba.training.holdout import thinned

MOST_BASKETS = 3000
BEST_SELLERS = 100  # of today, and as many of the days before


def so_far(planner: BasketPlanner, customer: Ints, bought: ItemLists) -> SoFar:
    """`planner` keeps no rules. Each list is a customer's, who is -1 if the history lacks them."""
    baskets, items = planner.history.baskets, len(planner.history.items)
    sold = np.bincount(bought.item, minlength=items)
    rows = np.flatnonzero((customer >= 0) & (bought.sizes <= baskets.largest_ordinary()))
    rows = thinned(rows, MOST_BASKETS)
    counted = np.bincount(bought.take(rows).item, minlength=items)
    todays = descending(counted.astype(np.float32))[: min(BEST_SELLERS, np.count_nonzero(counted))]
    judged = np.union1d(todays, planner.stock.best_sellers[:BEST_SELLERS])

    def expected(some: slice) -> np.ndarray:
        asked = Queries.of_customers(baskets, customer[rows[some]], planner.facts.today)
        among = ItemLists.repeated(judged, len(asked))
        ranked, chance = planner.chances(replace(asked, among=among), len(judged))
        return np.bincount(ranked.item.ravel(), chance.ravel(), items)[judged]

    total = sum(in_parallel(expected, blocks(len(rows))), np.zeros(len(judged)))
    return SoFar.of(len(customer), sold, judged, counted[judged], total)
