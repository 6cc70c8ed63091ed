"""From scored candidates to ranked lists: apply the rules, cut, then refill."""

from typing import NamedTuple

import numpy as np

from int2ba.compute.arrays import Flags, Floats, Ints, best_first, compiled, descending
from int2ba.compute.devices import BatchSplitter
from int2ba.data.baskets import Baskets, Visits
from int2ba.data.history import History
from int2ba.data.lists import ItemLists
from int2ba.errors import TrainingError
from int2ba.models.interface import Model, Scores
from int2ba.planning.exclusions import group_numbers
from int2ba.planning.plans import NO_ITEM
from int2ba.planning.rules import ANY, NEW, REPEATS, Rules

REFILL_STEP = 0.1  # how far below the row above a refilled row scores, at least


class Shelf(NamedTuple):
    """What may be planned on one day."""

    eligible: Flags  # (items,)
    best_sellers: Ints  # every eligible item, best first
    share: Floats  # (items,) of recent baskets
    groups: Ints  # (items, 2) category and department
    numbers: int  # of items and groups together
    most_per_category: int
    only: int


class Ranked(NamedTuple):
    item: Ints  # (visits, k), best first; NO_ITEM where the shop has no more to offer
    score: Floats  # (visits, k), never rising


def shelf(history: History, today: int, rules: Rules | None = None) -> Shelf:
    sales, rules = history.sales, rules or Rules.none(history)
    days = sales.open_days(today)
    has_sold, stopped = sales.on_sale(days)
    eligible = has_sold & rules.allowed & (rules.in_stock | ~stopped)
    share, groups = sales.recent_share(days), group_numbers(history)
    order = descending(share)
    return Shelf(
        eligible,
        order[eligible[order]],
        share,
        groups,
        int(groups.max()) + 1,
        rules.most_per_category,
        rules.only,
    )


class Ranker:
    """One model on one day's shelf. Several threads may use it at once."""

    def __init__(self, model: Model, history: History, today: int, stock: Shelf) -> None:
        if stock.only == NEW or stock.most_per_category:
            model = model.widened()
        self._score, self._stock = model.scorer(history, today, stock.eligible), stock
        self._fitting = BatchSplitter()

    def rank(
        self, baskets: Baskets, visits: Visits, barred: ItemLists, carts: ItemLists | None, k: int
    ) -> Ranked:
        def score(pieces: list[slice]) -> Scores:
            if len(pieces) == 1:
                return self._score(baskets, visits, carts)
            rows = [np.arange(piece.start, piece.stop) for piece in pieces]
            return Scores.joined(
                [self._score(baskets, visits.take(r), carts and carts.take(r)) for r in rows]
            )

        scores = self._fitting.attempt(len(visits.first), score)
        return rank(scores, self._stock, baskets, visits, barred, k)


def rank(
    scores: Scores, stock: Shelf, baskets: Baskets, visits: Visits, barred: ItemLists, k: int
) -> Ranked:
    """`barred` has each visit's own barred items and groups."""
    if not np.isfinite(scores.score).all():
        raise TrainingError("The model gave scores that are not finite numbers.")
    return _rank(scores, stock, baskets, visits, barred, k)


@compiled
def _rank(
    scores: Scores, stock: Shelf, baskets: Baskets, visits: Visits, barred: ItemLists, k: int
) -> Ranked:
    count = len(visits.first)
    ranked = Ranked(np.full((count, k), NO_ITEM, np.int32), np.zeros((count, k), np.float32))
    barred_for, bought_by = (
        np.full(stock.numbers, -1, np.int32),
        np.full(len(stock.eligible), -1, np.int32),
    )
    listed = np.zeros(stock.numbers, np.int32)
    no_category = len(stock.eligible)
    for visit in range(count):
        own_bars = barred.item[barred.start[visit] : barred.start[visit + 1]]
        barred_for[own_bars] = visit
        own = baskets.item[
            baskets.line_start[visits.first[visit]] : baskets.line_start[visits.end[visit]]
        ]
        if stock.only != ANY:
            bought_by[own] = visit

        first, end = scores.start[visit], scores.start[visit + 1]
        ruled = len(own_bars) > 0 or stock.most_per_category > 0 or stock.only != ANY
        rows = first + best_first(scores.score[first:end], end - first if ruled else k)
        refill = own[::-1] if stock.only == REPEATS else stock.best_sellers
        filled, score = 0, np.float32(0)
        for n in range(len(rows) + len(refill)):
            if filled == k:
                break
            item = scores.item[rows[n]] if n < len(rows) else refill[n - len(rows)]
            category, department = stock.groups[item, 0], stock.groups[item, 1]
            if (
                not stock.eligible[item]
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
            listed[stock.groups[item, 0]] = 0
    return ranked
