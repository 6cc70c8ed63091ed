"""Ranks items for past queries, each from what was known the night before its day."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from int2ba.compute.arrays import Flags, Floats
from int2ba.compute.blocks import blocks, in_turn
from int2ba.compute.cores import in_parallel
from int2ba.data.history import History
from int2ba.data.targets import Targets
from int2ba.evaluation.metrics import ndcg, recall
from int2ba.models.interface import Model
from int2ba.planning.calibration import Calibration, Traits
from int2ba.planning.plans import NO_ITEM, RANKS
from int2ba.planning.ranking import Ranked, Ranker, shelf
from int2ba.planning.rules import Rules


class Replay(NamedTuple):
    targets: Targets
    ranked: Ranked
    hit: Flags

    def calibration(self) -> Calibration:
        return Calibration.fit(self.ranked, self.targets)

    def probability(self, calibration: Calibration) -> Floats:
        return calibration.probability(self.ranked, Traits.of(self.targets.queries))

    def ndcg_at_10(self) -> Floats:
        return ndcg(self.hit, self.targets.sizes, 10)

    def recall_at_10(self) -> Floats:
        return recall(self.hit, self.targets.sizes, 10)


def replay(
    model: Model, history: History, targets: Targets, rules: Rules | None = None, k: int = RANKS
) -> Replay:
    return replay_together([(model, targets)], history, rules, k)[0]


def replay_together(
    trials: Sequence[tuple[Model, Targets]],
    history: History,
    rules: Rules | None = None,
    k: int = RANKS,
) -> list[Replay]:
    """Each model on its own targets. They share the work of setting up each day."""
    shapes = [(len(targets), k) for _, targets in trials]
    lists = [Ranked(np.full(s, NO_ITEM, np.int32), np.zeros(s, np.float32)) for s in shapes]

    def rank_day(day: int) -> None:
        stock, rankers = shelf(history, day, rules), {}
        for (model, targets), ranked in zip(trials, lists, strict=True):
            of_day = np.flatnonzero(targets.day == day)
            if len(of_day) and id(model) not in rankers:
                rankers[id(model)] = Ranker(model, history, day, stock)
            for block in in_turn(blocks(len(of_day))):
                rows = of_day[block]
                ranked.item[rows], ranked.score[rows] = rankers[id(model)].rank(
                    targets.queries.take(rows), k
                )

    days = np.unique(np.concatenate([targets.day for _, targets in trials]))
    list(in_parallel(rank_day, days.tolist()))
    return [
        Replay(targets, ranked, targets.hits(ranked.item))
        for (_, targets), ranked in zip(trials, lists, strict=True)
    ]
