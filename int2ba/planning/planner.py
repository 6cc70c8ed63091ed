"""The planners that the nightly batch, the endpoint and the Python API all use."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property, partial

import numpy as np

from int2ba.compute.arrays import Floats, Ints
from int2ba.compute.blocks import blocks
from int2ba.compute.cores import in_parallel
from int2ba.data.history import History
from int2ba.data.lists import ItemLists
from int2ba.data.queries import Queries
from int2ba.models.interface import Model
from int2ba.planning import reasons
from int2ba.planning.calibration import Calibration, Traits
from int2ba.planning.due import may_be_due, on_the_shelf
from int2ba.planning.plans import NO_ITEM, RANKS, Plans
from int2ba.planning.ranking import Ranked, Ranker, shelf
from int2ba.planning.rules import Rules
from int2ba.planning.so_far import SoFar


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
        so_far: SoFar | None = None,
    ):
        self.history, self.rules = history, rules or Rules.none(history)
        self.block = model.block(len(history.customers))
        self.stock = shelf(history, today, self.rules, so_far)
        self.facts = reasons.shop_facts(history, today, self.stock.share, so_far)
        self.intention = intentions_of(model, history)
        self._ranker = Ranker(model, history, today, self.stock, so_far)
        self._calibration, self._with_cart = calibration, cart_calibration or calibration

    def chances(self, queries: Queries, k: int) -> tuple[Ranked, Floats]:
        """The queries are for this planner's day. They bring their customers' exclusions."""
        ranked = self._ranker.rank(queries, k)
        return ranked, self._calibration_for(queries).probability(ranked, Traits.of(queries))

    def plan(self, queries: Queries, k: int = RANKS) -> Plans:
        ranked, probability = self.chances(queries, max(k, RANKS))
        calibration = self._calibration_for(queries)
        size = calibration.basket_size(probability[:, :RANKS], Traits.of(queries))
        return Plans(
            ranked.item,
            probability,
            self.intention[ranked.item],
            reasons.facts(queries.baskets, queries.visits, self.facts, ranked.item),
            np.minimum(size, (ranked.item != NO_ITEM).sum(axis=1)).astype(np.int8),
        ).take(slice(None), k)

    def about(self, customers: Ints) -> Queries:
        """These customers of the history."""
        ruled = self._ruled[customers] if len(self.rules.customers) else np.full_like(customers, -1)
        queries = Queries.of_customers(self.history.baskets, customers, self.facts.today)
        return replace(queries, excluded=self.rules.excluded(ruled))

    def queries(self, customers: Ints, size: int) -> Iterator[Queries]:
        """So many at a time."""
        return (self.about(customers[rows]) for rows in blocks(len(customers), size))

    @cached_property
    def _ruled(self) -> Ints:
        return self.rules.customers.encode(self.history.customers.ids)

    def plan_customers(self, customers: Ints, k: int = RANKS) -> Iterator[Plans]:
        """Their plans, a block at a time, on all cores."""
        return in_parallel(partial(self.plan, k=k), self.queries(customers, self.block))

    def _calibration_for(self, queries: Queries) -> Calibration:
        return self._with_cart if queries.carts else self._calibration


class WeekPlanner(BasketPlanner):
    """Its chances are for the week from today. Left to choose the items, it plans what is due."""

    def __init__(
        self,
        history: History,
        today: int,
        model: Model,
        calibration: Calibration,
        visit_chance: Floats,
        rules: Rules | None = None,
    ):
        """`visit_chance` is (customers,)."""
        super().__init__(history, today, model, calibration, rules)
        self._visit_chance = np.append(visit_chance, visit_chance.mean())  # a stranger's comes last
        self._offered = self.stock.offered & (self.rules.in_stock | on_the_shelf(history, today))
        self._open_days = history.sales.open_days(today).past

    def chances(self, queries: Queries, k: int) -> tuple[Ranked, Floats]:
        """A cart's items are merely left out."""
        excluded = queries.excluded or ItemLists.empty(len(queries))
        weekly = replace(
            queries,
            carts=None,
            among=queries.among or may_be_due(queries, self._offered, self._open_days, k),
            excluded=excluded.plus(queries.carts) if queries.carts else excluded,
            visit_chance=self._visit_chance[queries.visits.customer],
        )
        # Many have nothing that could be due, and cost nothing.
        rows = np.flatnonzero(weekly.among.sizes if weekly.among else ())
        item = np.full((len(queries), k), NO_ITEM, np.int32)
        score, probability = np.zeros((2, *item.shape), np.float32)
        if len(rows):
            asked = weekly if len(rows) == len(queries) else weekly.take(rows)
            (item[rows], score[rows]), probability[rows] = super().chances(asked, k)
        return Ranked(item, score), probability

    def plan(self, queries: Queries, k: int = RANKS) -> Plans:
        """No rows make a basket."""
        return super().plan(queries, k)._replace(size=np.zeros(len(queries), np.int8))
