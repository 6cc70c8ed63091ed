"""The planner that the nightly batch, the endpoint and the Python API all use."""

from collections.abc import Iterator

import numpy as np

from int2ba.compute.arrays import Ints
from int2ba.compute.blocks import blocks, in_parallel
from int2ba.data.baskets import Baskets, Visits
from int2ba.data.history import History
from int2ba.data.lists import ItemLists
from int2ba.models.interface import Model
from int2ba.planning import reasons
from int2ba.planning.calibration import Calibration, traits
from int2ba.planning.plans import NO_ITEM, RANKS, Plans
from int2ba.planning.ranking import Ranker, shelf
from int2ba.planning.rules import Rules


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
