"""What other customers' baskets add for one day: items worth a look, and candidates' features."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple, Protocol

import numpy as np
import torch
from torch.nn import functional

from int2ba.compute.arrays import Floats, Ints, compiled, keep_best, row_numbers
from int2ba.compute.cores import on_one_core
from int2ba.data.history import History
from int2ba.data.lists import ItemLists
from int2ba.data.queries import Queries
from int2ba.features import association
from int2ba.features.association import Associations, day_of_fit
from int2ba.features.bags import Bags, bags_of
from int2ba.features.intention import courses
from int2ba.features.layout import CART_SIGNALS, SIGNALS
from int2ba.features.likeness import Likeness
from int2ba.features.meanings import Meanings
from int2ba.features.shop import ShopDay
from int2ba.models.default.candidates import WIDE, Quota
from int2ba.models.default.chains import Chains, demand_for

LEAST_LIFT = 0.3  # added to every lift in the search, so that demand still counts


class Reading(NamedTuple):
    retrieve: Callable[[], Ints]  # (queries, n)
    # Each fills a matrix with a row for each candidate.
    describe: Callable[[ItemLists, Floats], None]  # with the reader's `features`
    describe_carts: Callable[[ItemLists, Floats], None]  # with its `cart_features`


class Reader(Protocol):
    features: tuple[str, ...]
    cart_features: tuple[str, ...]

    def read(self, queries: Queries, quota: Quota) -> Reading: ...


class Signals:
    features: tuple[str, ...] = SIGNALS
    cart_features: tuple[str, ...] = CART_SIGNALS

    def __init__(self, history: History, meanings: Meanings, chains: Chains, shop: ShopDay) -> None:
        self._shop, self._chains = shop, chains
        with on_one_core():
            self._likeness = Likeness.of(history, shop, meanings)
            self._associations = history.shared(Associations.of, day_of_fit(history, shop.today))
        buyers = self._likeness.audience
        self._searched = torch.from_numpy(buyers.usual[buyers.row[shop.in_demand[: WIDE.searched]]])
        self._largest = history.baskets.largest_ordinary()
        self._demand = demand_for(meanings, shop.demand)

    def read(self, queries: Queries, quota: Quota) -> Reading:
        shop, likeness = self._shop, self._likeness
        bags = [
            bags_of(queries.baskets, queries.visits, shop.today, len(shop.demand), self._largest)
        ]
        bags += [Bags.of_carts(queries.carts)] if queries.carts else []
        seen = [(bags[0], queries.noted("tastes", partial(likeness.tastes, bags[0])))]
        seen += [(some, likeness.tastes(some)) for some in bags[1:]]

        def describe(chosen: ItemLists, out: Floats) -> None:
            served = row_numbers(chosen.start), likeness.meanings.intention[chosen.item]
            chance, associated, like = np.hsplit(out, [1, 1 + len(association.FEATURES)])
            chance[:, 0] = 30 * queries.noted("chances", partial(self.chances, queries))[served]
            self._associations.describe(bags[0], chosen, associated)
            likeness.describe(*seen[0], chosen, like)

        def retrieve() -> Ints:
            return np.hstack([self._retrieve(*some, quota) for some in seen])

        return Reading(retrieve, describe, partial(likeness.describe, *seen[-1]))

    @torch.inference_mode()
    def chances(self, queries: Queries) -> Floats:
        """(queries, 1 + intentions) that the basket serves each. The first column is zero."""
        meanings = self._likeness.meanings
        seen = courses(queries.baskets, queries.visits, queries.day, meanings, self._demand)
        return functional.pad(self._chains(seen).sigmoid(), (1, 0)).cpu().numpy()

    def _retrieve(self, bags: Bags, tastes: Floats, quota: Quota) -> Ints:
        """The likeliest items beyond the trending ones that the bags lack."""
        shop, some = self._shop, slice(quota.trending, quota.searched)
        lifts = (torch.from_numpy(tastes) @ self._searched[some].T).numpy()
        return _likeliest(bags, shop.in_demand[some], lifts, shop.demand, quota.retrieved)


@compiled
def _likeliest(bags: Bags, items: Ints, lifts: Floats, demand: Floats, most: int) -> Ints:
    best, pool = np.empty((len(lifts), min(most, len(items))), np.int32), items.copy()
    place = np.full(len(demand), len(items), np.int32)
    place[items] = np.arange(len(items))
    worth, merit = demand[items], np.empty(len(items) + 1, np.float32)
    for bag in range(len(lifts)):
        for n in range(len(items)):
            pool[n] = items[n]
            merit[n] = worth[n] * (max(lifts[bag, n], np.float32(0)) + np.float32(LEAST_LIFT))
        for item in bags.item[bags.start[bag] : bags.start[bag + 1]]:
            merit[place[item]] = 0
        best[bag] = keep_best(pool, merit[:-1], most)
    return best
