"""Boosted trees in place of Int2Ba's head, on the same candidates, features and examples."""

from dataclasses import replace
from pathlib import Path

import lightgbm
import numpy as np

from int2ba.compute.arrays import Flags, row_numbers
from int2ba.data.history import History
from int2ba.data.queries import Queries
from int2ba.models.default.head import Examples
from int2ba.models.default.model import Int2Ba
from int2ba.models.interface import Scorer, Scores
from int2ba.training.sampler import Sampler

TREES = "trees.txt"
ROUNDS = 400
KEPT_IN_A_REFIT = 0.99  # of each leaf's value, as one night is a small part of what they have seen
OPTIONS = {
    "objective": "binary",
    "learning_rate": 0.05,
    "num_leaves": 63,
    "min_data_in_leaf": 500,
    "feature_fraction": 0.5,
    "lambda_l2": 50,
    "max_bin": 63,
    "verbose": -1,
}


class LightGbm(Int2Ba):
    name = "lightgbm"
    fewest_baskets = 1000
    trees: lightgbm.Booster

    @property
    def plans_for_guests(self) -> bool:
        return False

    @property
    def plans_weeks(self) -> bool:
        return False

    def learn_heads(self, sampler: Sampler, plain: list[Examples], *_: list[Examples]) -> None:
        examples = Examples.joined(plain)
        matrix = examples.features.float().numpy()
        data = lightgbm.Dataset(matrix, examples.bought, weight=_weights(examples))
        self.trees = lightgbm.train(OPTIONS | {"seed": sampler.context.seed}, data, ROUNDS)

    def tune_head(self, sampler: Sampler, examples: Examples) -> None:
        matrix, weight = examples.features.float().numpy(), _weights(examples)
        self.trees = self.trees.refit(matrix, examples.bought, KEPT_IN_A_REFIT, weight=weight)

    def scorer(self, history: History, today: int, offered: Flags) -> Scorer:
        builder = self.builder(history, today, offered)

        def score(queries: Queries) -> Scores:
            chosen, features = builder.build(replace(queries, carts=None))
            matrix = features.half().float().numpy()  # as it was in training
            margin = self.trees.predict(matrix, raw_score=True, num_threads=1)
            return Scores(*chosen, np.asarray(margin, np.float32))

        return score

    def save(self, folder: Path) -> None:
        super().save(folder)  # the intentions
        (folder / TREES).write_text(self.trees.model_to_string())

    def load(self, folder: Path) -> None:
        super().load(folder)
        self.trees = lightgbm.Booster(model_str=(folder / TREES).read_text())


def _weights(examples: Examples) -> np.ndarray:
    """As in the head's loss: a hit counts most in a small basket."""
    size = np.maximum(examples.size, 1)[row_numbers(examples.start)]
    return np.where(examples.bought, 3 / np.sqrt(size), examples.stands_for / 4)
