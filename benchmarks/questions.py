"""What `accuracy` asks of a model in one shop, and how each answer is scored."""

from dataclasses import replace

import numpy as np

from int2ba.compute.arrays import Flags, Floats
from int2ba.data.history import History
from int2ba.data.lists import ItemLists
from int2ba.data.targets import Targets
from int2ba.evaluation.replay import replay
from int2ba.models.interface import Model
from int2ba.planning.ranking import Ranker, shelf
from int2ba.planning.rules import NEW, Rules
from int2ba.training.holdout import thinned

MOST = 4000  # baskets for each question but the first
MOST_UNSOLD = 200


class Questions:
    def __init__(self, history: History, first: int, last: int) -> None:
        baskets, self._history = history.baskets, history
        self.visits = Targets.of_days(baskets, first, last)
        some = self.visits.take(thinned(np.arange(len(self.visits)), MOST))
        self._new = _only(some, ~some.repeats())
        random = np.random.default_rng(0)
        self._carts = some.where(some.sizes > 1).as_guests().with_carts(0.5, random)
        # Items whose first sale fell in the period, asked about before it began.
        before, by_then = (history.sales.sold_before(day) for day in (first, last + 1))
        launched = thinned(np.flatnonzero((before == 0) & (by_then > 0)), MOST_UNSOLD)
        buyers = _only(self.visits, np.isin(self.visits.bought.item, launched))
        asked = buyers.asked_earlier(buyers.day - first).queries
        among = ItemLists.of([launched]).take(np.zeros(len(buyers), np.int64))
        self._unsold = Targets(replace(asked, among=among), buyers.bought)

    def answered_by(self, model: Model) -> dict[str, float]:
        history, visits = self._history, replay(model, self._history, self.visits)
        ndcg, only_new = visits.ndcg_at_10(), replace(Rules.none(history), only=NEW)
        _, first, end = self.visits.queries.visits
        values = {
            "NDCG@10": ndcg,
            "Recall@10": visits.recall_at_10(),
            "One basket": ndcg[end - first == 1],
            "New items": replay(model, history, self._new, only_new).recall_at_10(),
            "Guest's cart": replay(model, history, self._carts).recall_at_10(),
            "Unsold items": self._unsold_ranks(model),
        }
        return {name: float(some.mean()) if len(some) else np.nan for name, some in values.items()}

    def _unsold_ranks(self, model: Model) -> Floats:
        """For each launched item, the share of the others that it outranks for those who buy it."""
        history, asked = self._history, self._unsold.queries
        if not asked.among or (count := asked.among.sizes.max(initial=0)) < 2:
            return np.zeros(0)
        day = int(asked.day[0])
        ranked = Ranker(model, history, day, shelf(history, day)).rank(asked, int(count)).item
        hit = self._unsold.hits(ranked)
        _, item = np.unique(ranked[hit], return_inverse=True)
        return 1 - np.bincount(item, np.nonzero(hit)[1]) / np.bincount(item) / (count - 1)


def _only(targets: Targets, counted: Flags) -> Targets:
    kept = Targets(targets.queries, targets.bought.keep(counted))
    return kept.where(kept.sizes > 0)
