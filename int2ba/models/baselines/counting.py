"""Models with nothing to train: a customer's own counts plus what sells in the shop."""

from abc import abstractmethod
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from int2ba.compute.arrays import Flags, Floats, Ints, best_first, compiled
from int2ba.data.baskets import Baskets, Visits
from int2ba.data.history import History
from int2ba.data.lists import ItemLists
from int2ba.data.queries import Queries
from int2ba.models.interface import Model, Scorer, Scores

BEST_SELLERS = 120
TIE_BREAK = 0.01


class Prior(NamedTuple):
    worth: Floats  # (items,) to anyone
    offered: Flags  # (items,)
    best: Ints  # the items that every query gets


class Counting(Model):
    half_life = np.inf  # of a customer's own purchases, in days

    @abstractmethod
    def prior(self, history: History, today: int) -> Floats:
        """(items,) what each item is worth to anyone, in units of one own purchase."""

    def scorer(self, history: History, today: int, offered: Flags) -> Scorer:
        prior = (self.prior(history, today) + 1e-6).astype(np.float32)
        best = best_first(prior * offered, min(BEST_SELLERS, int(offered.sum())))

        def score(queries: Queries) -> Scores:
            given = queries.among or ItemLists.empty(len(queries))
            further = best if queries.also is None else np.union1d(best, queries.also)
            shop = Prior(prior, offered, best[:0] if queries.among else further)
            return _blend(queries.baskets, queries.visits, today, self.half_life, shop, given)

        return score


class Popular(Counting):
    """The best sellers, recent days counting most: the same list for everyone."""

    name = "popular"

    def prior(self, history: History, today: int) -> Floats:
        return history.sales.recent_share(history.sales.open_days(today))

    def scorer(self, history: History, today: int, offered: Flags) -> Scorer:
        score = super().scorer(history, today, offered)
        return lambda asked: score(
            replace(asked, visits=asked.visits._replace(end=asked.visits.first))
        )


class BuyAgain(Counting):
    """The customer's most bought items, filled up with best sellers."""

    name = "buy-again"

    def prior(self, history: History, today: int) -> Floats:
        return 0.5 * _scaled(history.sales.sold_before(today))


class Trend(Counting):
    """Own counts with a 120-day half-life, plus twice yesterday's sales scaled to one."""

    name = "trend"
    half_life = 120.0

    def prior(self, history: History, today: int) -> Floats:
        sales, days = history.sales, history.sales.open_days(today)
        yesterday = sales.weighted(days.trend_day + 1, np.ones(1))
        return 2 * _scaled(yesterday) + TIE_BREAK * _scaled(sales.recent_share(days))


def _scaled(values: Floats) -> Floats:
    return values / values.max(initial=1e-9)


@compiled
def _blend(
    baskets: Baskets, visits: Visits, today: int, half_life: float, shop: Prior, given: ItemLists
) -> Scores:
    prior, offered, best = shop
    lines = baskets.line_start[visits.end] - baskets.line_start[visits.first]
    start = np.zeros(len(lines) + 1, np.int64)
    chosen = np.empty(
        np.minimum(lines + len(best) + np.diff(given.start), len(prior)).sum(), np.int32
    )
    score = np.empty(len(chosen), np.float32)
    row_of = np.full(len(prior), -1, np.int64)
    end = 0
    for visit in range(len(lines)):
        for item in best:
            row_of[item], chosen[end], score[end] = end, item, prior[item]
            end += 1
        for item in given.item[given.start[visit] : given.start[visit + 1]]:
            row_of[item], chosen[end], score[end] = end, item, prior[item]
            end += 1
        for basket in range(visits.first[visit], visits.end[visit]):
            weight = 0.5 ** ((today - baskets.day[basket]) / half_life)
            for item in baskets.item[baskets.line_start[basket] : baskets.line_start[basket + 1]]:
                if offered[item] and row_of[item] < start[visit]:
                    row_of[item], chosen[end], score[end] = end, item, prior[item]
                    end += 1
                if row_of[item] >= start[visit]:
                    score[row_of[item]] += weight
        # Purchases per basket, as rough log-odds.
        own = score[start[visit] : end]
        own[:] = np.log(own / np.float32(visits.end[visit] - visits.first[visit] + 3))
        start[visit + 1] = end
    return Scores(start, chosen[:end], score[:end])
