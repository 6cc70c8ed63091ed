"""The planner that the nightly batch, the endpoint and the Python API all use."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from int2ba.compute.arrays import Ints
from int2ba.compute.blocks import blocks, in_parallel
from int2ba.data.history import History
from int2ba.data.queries import Queries
from int2ba.models.interface import Model
from int2ba.planning import reasons
from int2ba.planning.calibration import Calibration, Traits
from int2ba.planning.plans import NO_ITEM, RANKS, Plans
from int2ba.planning.ranking import Ranker, shelf
from int2ba.planning.rules import Rules


def intentions_of(model: Model, history: History) -> Ints:
    """(items,) as users see them: from 1, and 0 for none."""
    found = model.intentions(history)
    return np.zeros(len(history.items), np.int16) if found is None else (found + 1).astype(np.int16)


class BasketPlanner:
    """One model, bound to one night's history."""

    def __init__(
        self,
        history: History,
        today: int,
        model: Model,
        calibration: Calibration,
        rules: Rules | None = None,
        cart_calibration: Calibration | None = None,
    ):
        self._history, self._rules = history, rules or Rules.none(history)
        self.block = model.block(len(history.customers))
        stock = shelf(history, today, self._rules)
        self._ranker = Ranker(model, history, today, stock)
        self._calibration, self._with_cart = calibration, cart_calibration or calibration
        self._facts = reasons.shop_facts(history, today, stock.share)
        self._intention = intentions_of(model, history)

    def plan(self, queries: Queries, k: int = RANKS) -> Plans:
        """The queries are for this planner's day. They bring their customers' exclusions."""
        ranked, customer = self._ranker.rank(queries, max(k, RANKS)), Traits.of(queries)
        calibration = self._with_cart if queries.carts else self._calibration
        probability = calibration.probability(ranked, customer)
        size = calibration.basket_size(probability[:, :RANKS], customer)
        return Plans(
            ranked.item,
            probability,
            self._intention[ranked.item],
            reasons.facts(queries.baskets, queries.visits, self._facts, ranked.item),
            np.minimum(size, (ranked.item != NO_ITEM).sum(axis=1)).astype(np.int8),
        ).take(slice(None), k)

    def plan_customers(self, customers: Ints) -> Iterator[Plans]:
        """The plans of these customers of the history, a block at a time, on all cores."""
        baskets, rules = self._history.baskets, self._rules
        ruled = rules.customers.encode(self._history.customers.ids.take(customers))

        def plan_block(rows: slice) -> Plans:
            queries = Queries.of_customers(baskets, customers[rows], self._facts.today)
            return self.plan(replace(queries, excluded=rules.excluded(ruled[rows])))

        return in_parallel(plan_block, blocks(len(customers), self.block))
