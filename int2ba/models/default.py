"""The default model: intentions find and rate items; a head weighs that with habit and trend."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from int2ba.core.arrays import Flags, Ints
from int2ba.core.baskets import Baskets, Visits
from int2ba.core.features.layout import FEATURES
from int2ba.core.features.shop import shop_day
from int2ba.core.history import ATTRIBUTES, History
from int2ba.core.scoring import Scorer, Scores
from int2ba.models.chain_training import train_chains
from int2ba.models.chains import IntentionNet
from int2ba.models.examples import describe, examples_of
from int2ba.models.head import Head, train_head
from int2ba.models.learning import Learner, Lesson
from int2ba.models.retrieval import ItemVectors
from int2ba.models.tokens import item_rows, item_tokens

KINDS = ("item_id", *ATTRIBUTES)
FEWEST_SALES = 10  # before an item's id gets an embedding; until then its attributes speak for it


class Course(NamedTuple):
    epochs: int
    chain_rate: float
    head_rate: float
    fewest_steps: int


FULL = Course(epochs=3, chain_rate=5e-3, head_rate=5e-3, fewest_steps=300)
FINETUNE = Course(epochs=1, chain_rate=1e-3, head_rate=3e-4, fewest_steps=1)
DAYS = 365
CHAIN_BASKETS = 300_000
HEAD_BASKETS = 80_000
NEW_BASKETS = 20_000  # at most, in fine-tuning
OLDER_DAYS = 12  # mixed into fine-tuning, so that it does not chase one day's promotions


class Network(nn.Module):
    def __init__(self, tokens: int) -> None:
        super().__init__()
        self.chains = IntentionNet(tokens)
        self.head = Head(len(FEATURES))


class Int2Ba(Learner):
    name = "int2ba"
    net: Network
    _bound: tuple[History, ItemVectors] | None = None

    def build(self) -> Network:
        return Network(len(self.vocabulary))

    def learn(self, lesson: Lesson) -> None:
        tokens = item_tokens(lesson.history, lesson.through, KINDS, FEWEST_SALES)
        self.grow(tokens, lesson)
        if lesson.since is None:
            course = FULL
            for_chains, for_head = (lesson.targets(DAYS, n) for n in (CHAIN_BASKETS, HEAD_BASKETS))
        else:
            course = FINETUNE
            for_chains = for_head = lesson.new_and_older(NEW_BASKETS, OLDER_DAYS, DAYS)

        rows = self._rows(lesson.history)
        train_chains(self.net.chains, rows, lesson, for_chains, course.epochs, course.chain_rate)
        self._bound = None
        examples = examples_of(lesson, for_head, self._vectors(lesson.history))
        if lesson.since is None:
            sample = examples.features[:: len(examples.features) // 200_000 + 1]
            self.net.head.standardise_for(sample.float())
        train_head(
            self.net.head, examples, lesson, course.epochs, course.fewest_steps, course.head_rate
        )

    def scorer(self, history: History, today: int, eligible: Flags) -> Scorer:
        shop, vectors = shop_day(history, today, eligible), self._vectors(history)

        @torch.no_grad()
        def score(baskets: Baskets, visits: Visits) -> Scores:
            chosen, features = describe(baskets, visits, shop, vectors)
            return Scores(*chosen, self.net.head(features.to(self.device)).cpu().numpy())

        return score

    def intentions(self, history: History) -> Ints:
        return self._vectors(history).intention

    def _rows(self, history: History) -> Tensor:
        return self.tensor(item_rows(self.vocabulary, history, KINDS))

    def _vectors(self, history: History) -> ItemVectors:
        if self._bound is None or self._bound[0] is not history:
            self._bound = history, ItemVectors(self.net.chains, self._rows(history))
        return self._bound[1]
