"""From scored candidates to ranked lists: apply the rules, cut, then refill."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from int2ba.compute.arrays import Flags, Floats, Ints, best_first, compiled, descending
from int2ba.compute.devices import BatchSplitter
from int2ba.data.baskets import Baskets, Visits
from int2ba.data.history import History
from int2ba.data.lists import ItemLists
from int2ba.data.queries import Queries
from int2ba.errors import TrainingError
from int2ba.models.interface import Model, Scores
from int2ba.planning.exclusions import group_numbers
from int2ba.planning.plans import NO_ITEM
from int2ba.planning.rules import ANY, NEW, REPEATS, Rules
from int2ba.planning.so_far import SoFar

REFILL_STEP = 0.1  # how far below the row above a refilled row scores, at least
LONG_LIST = 400  # candidates, beyond which sorting them is faster than inserting each


class Shelf(NamedTuple):
    """What may be planned on one day."""

    allowed: Flags  # (items,) barred by no rule for the whole shop
    offered: Flags  # (items,) allowed and on sale, so that we may choose them
    best_sellers: Ints  # every offered item, best first
    share: Floats  # (items,) of recent baskets
    category: Ints  # (items,) numbered on from the items, as in exclusions
    department: Ints  # (items,)
    numbers: int  # of items and groups together
    most_per_category: int
    only: int


class Limits(NamedTuple):
    """The lists of some queries, as compiled code takes them."""

    carts: ItemLists
    excluded: ItemLists
    among: ItemLists
    are_given: bool  # whether `among` holds


class Ranked(NamedTuple):
    item: Ints  # (visits, k), best first; NO_ITEM where the shop has no more to offer
    score: Floats  # (visits, k), never rising


def shelf(
    history: History, today: int, rules: Rules | None = None, so_far: SoFar | None = None
) -> Shelf:
    sales, rules = history.sales, rules or Rules.none(history)
    days = sales.open_days(today)
    has_sold, stopped = sales.on_sale(days)
    on_sale = has_sold & (rules.in_stock | ~stopped)
    offered = rules.allowed & (on_sale | (so_far.sold > 0) if so_far else on_sale)
    share, groups = sales.recent_share(days), group_numbers(history)
    category, department = groups.T.copy()
    on_offer = np.flatnonzero(offered).astype(np.int32)
    return Shelf(
        rules.allowed,
        offered,
        on_offer[descending(share[on_offer])],
        share,
        category,
        department,
        int(groups.max()) + 1,
        rules.most_per_category,
        rules.only,
    )


class Ranker:
    """One model on one day's shelf. Several threads may use it at once."""

    def __init__(
        self, model: Model, history: History, today: int, stock: Shelf, so_far: SoFar | None = None
    ) -> None:
        if stock.only == NEW or stock.most_per_category:
            model = model.widened()
        self._score, self._stock = model.scorer(history, today, stock.offered), stock
        self._splitter, self._plans_weeks = BatchSplitter(), model.plans_weeks
        self._so_far, self._rising = so_far, so_far.rising() if so_far else None

    def rank(self, queries: Queries, k: int) -> Ranked:
        scores = self._scores(queries)
        if not np.isfinite(scores.score).all():
            raise TrainingError("The model gave scores that are not finite numbers.")
        none = ItemLists.empty(len(queries))
        lists = (some or none for some in (queries.carts, queries.excluded, queries.among))
        limits = Limits._make([*lists, queries.among is not None])
        return _rank(scores, self._stock, queries.baskets, queries.visits, limits, k)

    def _scores(self, queries: Queries) -> Scores:
        chance = None if self._plans_weeks else queries.visit_chance
        asked = queries if chance is None else replace(queries, visit_chance=None)
        asked = asked if self._rising is None else replace(asked, also=self._rising)

        def score(pieces: list[slice]) -> Scores:
            if len(pieces) == 1:
                return self._score(asked)
            return Scores.joined([self._score(asked.take(rows)) for rows in pieces])

        start, item, found = self._splitter.attempt(len(asked), score)
        if chance is not None:  # a first guess, which the week's calibration corrects
            found = found + np.repeat(np.log(chance.clip(1e-6), dtype="f4"), np.diff(start))
        return Scores(start, item, self._so_far.corrected(item, found) if self._so_far else found)


@compiled
def _rank(
    scores: Scores, stock: Shelf, baskets: Baskets, visits: Visits, limits: Limits, k: int
) -> Ranked:
    count = len(visits.first)
    ranked = Ranked(np.full((count, k), NO_ITEM, np.int32), np.zeros((count, k), np.float32))
    barred_for = np.full(stock.numbers, -1, np.int32)
    bought_by = np.full(len(stock.offered), -1, np.int32)
    given_for = np.full(len(stock.offered) * limits.are_given, -1, np.int32)
    may_plan = stock.allowed if limits.are_given else stock.offered
    listed = np.zeros(stock.numbers, np.int32)
    no_category = len(stock.offered)
    for visit in range(count):
        cart, excluded = _of(limits.carts, visit), _of(limits.excluded, visit)
        given = _of(limits.among, visit)
        barred_for[cart] = barred_for[excluded] = given_for[given] = visit
        own = baskets.item[
            baskets.line_start[visits.first[visit]] : baskets.line_start[visits.end[visit]]
        ]
        if stock.only != ANY:
            bought_by[own] = visit

        first, end = scores.start[visit], scores.start[visit + 1]
        ruled = (
            len(cart) + len(excluded) + len(given) > 0
            or stock.most_per_category > 0
            or stock.only != ANY
        )
        if ruled and end - first > LONG_LIST:
            rows = first + np.argsort(-scores.score[first:end], kind="mergesort")
        else:
            rows = first + best_first(scores.score[first:end], end - first if ruled else k)
        refill = own[::-1] if stock.only == REPEATS else stock.best_sellers
        refill = given if limits.are_given else refill
        filled, score = 0, np.float32(0)
        for n in range(len(rows) + len(refill)):
            if filled == k:
                break
            item = scores.item[rows[n]] if n < len(rows) else refill[n - len(rows)]
            category, department = stock.category[item], stock.department[item]
            if (
                not may_plan[item]
                or (limits.are_given and given_for[item] != visit)
                or visit in (barred_for[item], barred_for[category], barred_for[department])
                or stock.only == (NEW if bought_by[item] == visit else REPEATS)
                or (category != no_category and 0 < stock.most_per_category <= listed[category])
            ):
                continue
            if n < len(rows):
                score = scores.score[rows[n]]
            else:
                score = min(
                    score - np.float32(REFILL_STEP), np.float32(np.log(stock.share[item] + 1e-6))
                )
            ranked.item[visit, filled], ranked.score[visit, filled] = item, score
            barred_for[item] = visit
            listed[category] += 1
            filled += 1
        for item in ranked.item[visit, :filled]:
            listed[stock.category[item]] = 0
    return ranked


@compiled
def _of(lists: ItemLists, row: int) -> Ints:
    return lists.item[lists.start[row] : lists.start[row + 1]]
