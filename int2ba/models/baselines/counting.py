"""Models with nothing to train: a customer's own counts plus what sells in the shop."""

from abc import abstractmethod

import numpy as np

from int2ba.compute.arrays import Flags, Floats, Ints, best_first, compiled
from int2ba.data.baskets import Baskets, Visits
from int2ba.data.history import History
from int2ba.models.interface import Model, Scorer, Scores

BEST_SELLERS = 120
TIE_BREAK = 0.01


class Counting(Model):
    half_life = np.inf  # of a customer's own purchases, in days

    @abstractmethod
    def prior(self, history: History, today: int) -> Floats:
        """(items,) what each item is worth to anyone, in units of one own purchase."""

    def scorer(self, history: History, today: int, eligible: Flags) -> Scorer:
        prior = ((self.prior(history, today) + 1e-6) * eligible).astype(np.float32)
        best = best_first(prior, min(BEST_SELLERS, int(eligible.sum())))
        return lambda baskets, visits, _: _blend(
            baskets, visits, today, self.half_life, prior, best
        )


class Popular(Counting):
    """The best sellers, recent days counting most: the same list for everyone."""

    name = "popular"

    def prior(self, history: History, today: int) -> Floats:
        return history.sales.recent_share(history.sales.open_days(today))

    def scorer(self, history: History, today: int, eligible: Flags) -> Scorer:
        score = super().scorer(history, today, eligible)
        return lambda baskets, visits, _: score(baskets, visits._replace(end=visits.first), None)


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
    return values / max(values.max(), 1e-9)


@compiled
def _blend(
    baskets: Baskets, visits: Visits, today: int, half_life: float, prior: Floats, best: Ints
) -> Scores:
    lines = baskets.line_start[visits.end] - baskets.line_start[visits.first]
    start = np.zeros(len(lines) + 1, np.int64)
    chosen = np.empty(np.minimum(lines + len(best), len(prior)).sum(), np.int32)
    score = np.empty(len(chosen), np.float32)
    row_of = np.full(len(prior), -1, np.int64)
    end = 0
    for visit in range(len(lines)):
        for item in best:
            row_of[item], chosen[end], score[end] = end, item, prior[item]
            end += 1
        for basket in range(visits.first[visit], visits.end[visit]):
            weight = 0.5 ** ((today - baskets.day[basket]) / half_life)
            for item in baskets.item[baskets.line_start[basket] : baskets.line_start[basket + 1]]:
                if prior[item] > 0:
                    if row_of[item] < start[visit]:
                        row_of[item], chosen[end], score[end] = end, item, prior[item]
                        end += 1
                    score[row_of[item]] += weight
        # Purchases per basket, as rough log-odds.
        own = score[start[visit] : end]
        own[:] = np.log(own / np.float32(visits.end[visit] - visits.first[visit] + 3))
        start[visit + 1] = end
    return Scores(start, chosen[:end], score[:end])
