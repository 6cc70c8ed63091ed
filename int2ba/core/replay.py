"""Ranks items for past baskets, each from what was known the night before."""

from typing import NamedTuple

import numpy as np

from int2ba.core.arrays import Flags, Floats, Ints
from int2ba.core.baskets import Baskets, Visits
from int2ba.core.blocks import blocks, in_parallel
from int2ba.core.calibration import Calibration, traits
from int2ba.core.history import History
from int2ba.core.metrics import ndcg, recall
from int2ba.core.planning import RANKS
from int2ba.core.ranking import NO_ITEM, Ranked, rank, shelf
from int2ba.core.scoring import ItemLists, Model


class Replay(NamedTuple):
    ranked: Ranked
    customer: Floats  # traits
    hit: Flags
    sizes: Ints

    def calibration(self) -> Calibration:
        return Calibration.fit(*self)

    def ndcg_at_10(self) -> Floats:
        return ndcg(self.hit, self.sizes, 10)

    def recall_at_10(self) -> Floats:
        return recall(self.hit, self.sizes, 10)


def replay(
    model: Model,
    history: History,
    targets: Ints,
    planned_on: Ints | None = None,
    baskets: Baskets | None = None,
) -> Replay:
    """`targets` are numbers in `baskets`, which are the history's own unless given.

    `planned_on` makes the plans older: it has the day that each was made for.
    """
    baskets = baskets or history.baskets
    days = baskets.day[targets] if planned_on is None else planned_on
    visits = baskets.visits_before(targets, days)
    ranked = rank_visits(model, history, baskets, visits, days)
    hit = hits(baskets, targets, ranked.item)
    return Replay(ranked, traits(baskets, visits), hit, baskets.sizes(targets))


def rank_visits(
    model: Model,
    history: History,
    baskets: Baskets,
    visits: Visits,
    days: Ints,
    excluded: ItemLists | None = None,
    carts: ItemLists | None = None,
) -> Ranked:
    """Each visit sees the shop as it was on the night before its own day."""
    barred = excluded or ItemLists.empty(len(days))
    shape = len(days), RANKS
    ranked = Ranked(np.full(shape, NO_ITEM, np.int32), np.zeros(shape, np.float32))

    def rank_day(day: int) -> None:
        stock = shelf(history, day)
        score = model.scorer(history, day, stock.eligible)
        of_day = np.flatnonzero(days == day)
        for block in blocks(len(of_day)):
            rows = of_day[block]
            some = visits.take(rows)
            scores = score(baskets, some, carts.take(rows) if carts else None)
            ranked.item[rows], ranked.score[rows] = rank(
                scores, stock, baskets, some, barred.take(rows), RANKS
            )

    list(in_parallel(rank_day, np.unique(days).tolist()))
    return ranked


def hits(baskets: Baskets, targets: Ints, planned: Ints) -> Flags:
    """(targets, k) whether each planned item was in its target basket."""
    row = np.repeat(np.arange(len(targets)), planned.shape[1])
    return baskets.contain(targets, row, planned.ravel()).reshape(planned.shape)
