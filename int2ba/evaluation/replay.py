"""Ranks items for past baskets, each from what was known the night before."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from int2ba.compute.arrays import Flags, Floats, Ints
from int2ba.compute.blocks import blocks, in_parallel
from int2ba.data.baskets import Baskets, Visits
from int2ba.data.history import History
from int2ba.data.lists import ItemLists
from int2ba.evaluation.metrics import ndcg, recall
from int2ba.models.interface import Model
from int2ba.planning.calibration import Calibration, traits
from int2ba.planning.plans import NO_ITEM, RANKS
from int2ba.planning.ranking import Ranked, Ranker, shelf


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
    return replay_together([(model, targets)], history, planned_on, baskets)[0]


def replay_together(
    trials: Sequence[tuple[Model, Ints]],
    history: History,
    planned_on: Ints | None = None,
    baskets: Baskets | None = None,
) -> list[Replay]:
    """Each model on its own targets. They share the work of finding what each day had on sale."""
    baskets = baskets or history.baskets
    asked = []
    for model, targets in trials:
        days = baskets.day[targets] if planned_on is None else planned_on
        asked.append(Asked(model, baskets.visits_before(targets, days), days))
    replays = []
    for (_, targets), ask, ranked in zip(
        trials, asked, rank_visits(history, baskets, *asked), strict=True
    ):
        hit = hits(baskets, targets, ranked.item)
        replays.append(Replay(ranked, traits(baskets, ask.visits), hit, baskets.sizes(targets)))
    return replays


class Asked(NamedTuple):
    model: Model
    visits: Visits
    days: Ints
    carts: ItemLists | None = None
    excluded: ItemLists | None = None


def rank_visits(history: History, baskets: Baskets, *asked: Asked) -> list[Ranked]:
    """Each visit sees the shop as it was on the night before its own day."""
    shapes = [(len(ask.days), RANKS) for ask in asked]
    lists = [Ranked(np.full(s, NO_ITEM, np.int32), np.zeros(s, np.float32)) for s in shapes]

    def rank_day(day: int) -> None:
        stock = shelf(history, day)
        for (model, visits, days, carts, excluded), ranked in zip(asked, lists, strict=True):
            of_day = np.flatnonzero(days == day)
            if not len(of_day):
                continue
            ranker = Ranker(model, history, day, stock)
            for block in blocks(len(of_day)):
                rows = of_day[block]
                barred = excluded.take(rows) if excluded else ItemLists.empty(len(rows))
                ranked.item[rows], ranked.score[rows] = ranker.rank(
                    baskets, visits.take(rows), barred, carts and carts.take(rows), RANKS
                )

    list(in_parallel(rank_day, np.unique(np.concatenate([ask.days for ask in asked])).tolist()))
    return lists


def hits(baskets: Baskets, targets: Ints, planned: Ints) -> Flags:
    """(targets, k) whether each planned item was in its target basket."""
    row = np.repeat(np.arange(len(targets)), planned.shape[1])
    return baskets.contain(targets, row, planned.ravel()).reshape(planned.shape)
