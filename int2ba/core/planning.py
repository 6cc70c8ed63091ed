"""The planner that the nightly batch, the endpoint and the Python API all use."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from int2ba.core import reasons
from int2ba.core.arrays import Floats, Ints
from int2ba.core.baskets import Baskets, Visits
from int2ba.core.blocks import blocks, in_parallel
from int2ba.core.calibration import Calibration, traits
from int2ba.core.history import History
from int2ba.core.ranking import NO_ITEM, Ranker, shelf
from int2ba.core.rules import Rules
from int2ba.core.scoring import ItemLists, Model

RANKS = 20


class Plans(NamedTuple):
    item: Ints  # (visits, k) best first; NO_ITEM after the last
    probability: Floats  # (visits, k)
    intention: Ints  # (visits, k) from 1; 0 for none
    reason: Ints  # (visits, k) packed facts
    size: Ints  # (visits,) how many of the first rows make the planned basket

    def take(self, rows: Ints | slice, k: int = RANKS) -> "Plans":
        *tables, size = self
        return Plans._make([*(table[rows, :k] for table in tables), size[rows]])

    @classmethod
    def joined(cls, parts: Iterable["Plans"]) -> "Plans":
        return cls._make(np.concatenate(column) for column in zip(*parts, strict=True))

    def rows(self, history: History) -> tuple[Ints, dict[str, pa.Array]]:
        """One row for each planned item -> (its visit, the columns as users see them)."""
        listed = self.item != NO_ITEM
        visit, place = np.nonzero(listed)
        item, intention = pa.array(self.item[listed]), self.intention[listed]
        return visit, {
            "rank": pa.array(place.astype(np.int32) + 1),
            "item_id": history.items.ids.take(item),
            "item_name": history.catalogue["name"].chunk(0).take(item),
            "probability": pa.array(self.probability[listed].astype(np.float64).round(6)),
            "in_basket": pa.array(place < self.size[visit]),
            "intention": pa.array(intention.astype(np.int32), mask=intention == 0),
            "reason": reasons.worded(self.reason[listed]),
        }

    def records(self, history: History) -> list[list[dict[str, Any]]]:
        """The rows of each visit."""
        columns = self.rows(history)[1]
        values = zip(*(column.to_pylist() for column in columns.values()), strict=True)
        rows = (dict(zip(columns, row, strict=True)) for row in values)
        return [list(islice(rows, count)) for count in (self.item != NO_ITEM).sum(axis=1).tolist()]


def intentions_of(model: Model, history: History) -> Ints:
    """(items,) as users see them: from 1, and 0 for none."""
    found = model.intentions(history)
    return np.zeros(len(history.items), np.int8) if found is None else (found + 1).astype(np.int8)


class BasketPlanner:
    """One model, bound to one night's history."""

    def __init__(
        self,
        history: History,
        today: int,
        model: Model,
        calibration: Calibration,
        rules: Rules | None = None,
    ):
        self._history, self._rules = history, rules or Rules.none(history)
        self.block = model.block(len(history.customers))
        stock = shelf(history, today, self._rules)
        self._ranker = Ranker(model, history, today, stock)
        self._calibration = calibration
        self._facts = reasons.shop_facts(history, today, stock.share)
        self._intention = intentions_of(model, history)

    def plan(
        self,
        baskets: Baskets,
        visits: Visits,
        k: int = RANKS,
        excluded: ItemLists | None = None,
        carts: ItemLists | None = None,
    ) -> Plans:
        """`excluded` has each visit's own bars: its customer's exclusions and its cart's items."""
        excluded = excluded or ItemLists.empty(len(visits.first))
        ranked = self._ranker.rank(baskets, visits, excluded, carts, max(k, RANKS))
        customer = traits(baskets, visits)
        probability = self._calibration.probability(ranked, customer)
        size = self._calibration.basket_size(probability[:, :RANKS], customer)
        return Plans(
            ranked.item,
            probability,
            self._intention[ranked.item],
            reasons.facts(baskets, visits, self._facts, ranked.item),
            np.minimum(size, (ranked.item != NO_ITEM).sum(axis=1)).astype(np.int8),
        ).take(slice(None), k)

    def plan_customers(self, customers: Ints) -> Iterator[Plans]:
        """The plans of these customers of the history, a block at a time, on all cores."""
        baskets, rules = self._history.baskets, self._rules
        ruled = rules.customers.encode(self._history.customers.ids.take(customers))

        def plan_block(rows: slice) -> Plans:
            visits = baskets.next_visits(customers[rows])
            return self.plan(baskets, visits, excluded=rules.excluded(ruled[rows]))

        return in_parallel(plan_block, blocks(len(customers), self.block))
