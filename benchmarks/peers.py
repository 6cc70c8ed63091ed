"""What a user might pick instead, from libraries, behind our own model interface."""

from typing import Any, ClassVar

import numpy as np
import torch
from scipy import sparse

from int2ba.compute.arrays import Flags, Ints, row_numbers
from int2ba.data.baskets import Baskets, Visits
from int2ba.data.history import History
from int2ba.data.lists import ItemLists
from int2ba.features.shop import shop_day
from int2ba.models.default.examples import FeatureBuilder
from int2ba.models.default.head import Examples
from int2ba.models.default.model import Int2Ba
from int2ba.models.interface import Model, Scorer, Scores
from int2ba.models.learning import Learner, TrainingContext
from int2ba.models.registry import LEARNERS, UNTRAINED
from int2ba.planning.plans import RANKS


def purchase_counts(history: History, today: int) -> sparse.csr_matrix:
    """(customers, items) baskets before `today`."""
    baskets = history.baskets.only(history.baskets.day < today)
    where = row_numbers(baskets.line_start[baskets.start]), baskets.item
    shape = len(history.customers), len(history.items)
    return sparse.csr_matrix((np.ones(len(baskets.item), np.float32), where), shape)


class Als(Model):
    """`implicit`'s ALS with 100 factors, refitted every night."""

    name = "als"

    def scorer(self, history: History, today: int, eligible: Flags) -> Scorer:
        from implicit.cpu.als import AlternatingLeastSquares
        from threadpoolctl import threadpool_limits

        counts = purchase_counts(history, today)
        with threadpool_limits(1, "blas"):  # as its documentation asks
            als = AlternatingLeastSquares(factors=100, num_threads=1, random_state=0)
            als.fit(counts, show_progress=False)

        def score(baskets: Baskets, visits: Visits, carts: ItemLists | None) -> Scores:
            own = counts[visits.customer]
            item, value = als.recommend(
                visits.customer, own, RANKS, filter_already_liked_items=False
            )
            return Scores(np.arange(len(item) + 1) * RANKS, item.ravel(), value.ravel())

        return score


class LightGbm(Int2Ba):
    """Gradient-boosted trees in place of our head: the same candidates, features and examples."""

    name = "lightgbm"
    rounds = 400
    options: ClassVar[dict[str, Any]] = {
        "objective": "binary",
        "learning_rate": 0.05,
        "num_leaves": 63,
        "min_data_in_leaf": 500,
        "feature_fraction": 0.5,
        "lambda_l2": 50,
        "max_bin": 63,
        "verbose": -1,
    }

    def learn_heads(
        self, lesson: TrainingContext, examples: Examples, with_carts: list[Examples]
    ) -> None:
        import lightgbm

        weight = np.where(
            examples.bought,
            3 / np.sqrt(examples.size)[row_numbers(examples.start)],
            examples.stands_for / 4,
        )
        data = lightgbm.Dataset(examples.features.float().numpy(), examples.bought, weight=weight)
        self.trees = lightgbm.train(self.options | {"seed": lesson.seed}, data, self.rounds)

    def scorer(self, history: History, today: int, eligible: Flags) -> Scorer:
        describer = FeatureBuilder(
            history, shop_day(history, today, eligible), self.vectors(history)
        )

        def score(baskets: Baskets, visits: Visits, carts: ItemLists | None) -> Scores:
            chosen, features = describer.describe(baskets, visits)
            margin = self.trees.predict(
                features.half().float().numpy(), raw_score=True, num_threads=1
            )
            return Scores(*chosen, np.asarray(margin, np.float32))

        return score


class NoIntentions(Int2Ba):
    """The default model trained without its intention network: nothing retrieved, nothing rated."""

    name = "no-intentions"

    def learn_intentions(self, lesson: TrainingContext, targets: Ints, rate: float) -> None:
        pass

    def vectors(self, history: History) -> None:
        return None


def fitted(name: str, history: History, through: int, seed: int = 0) -> Model:
    """Any of our models or the peers, trained up to `through`."""
    if name in UNTRAINED or name == Als.name:
        return Als() if name == Als.name else UNTRAINED[name]()
    learners = {**LEARNERS, LightGbm.name: LightGbm, NoIntentions.name: NoIntentions}
    model: Learner = learners[name](torch.device("cpu"))
    model.fit(TrainingContext(history, through, seed=seed))
    return model
