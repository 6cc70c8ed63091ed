"""The default model: intentions find and describe items, and a head adds habit and trend."""

from collections.abc import Callable
from copy import copy
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple, Self

import torch
from torch import Tensor

from int2ba.compute.arrays import Flags, Ints
from int2ba.compute.blocks import BLOCK
from int2ba.compute.devices import rows_at_once, scale_of
from int2ba.data.history import History
from int2ba.data.queries import Queries
from int2ba.data.targets import Targets
from int2ba.features.layout import CART, CART_SIGNALS, HABITS, SIGNALS, WEEKLY
from int2ba.features.shop import ShopDay, shop_day
from int2ba.models.default import rating, starter
from int2ba.models.default.candidates import NARROW, WIDE
from int2ba.models.default.chains import Chains, train_chains
from int2ba.models.default.embedding import Sample
from int2ba.models.default.examples import examples_of
from int2ba.models.default.feature_builder import FeatureBuilder
from int2ba.models.default.head import Examples, Head, train_head
from int2ba.models.default.network import Network
from int2ba.models.default.placing import KINDS
from int2ba.models.default.signals import Reader, Signals
from int2ba.models.default.space import IntentionSpace
from int2ba.models.default.weeks import past_weeks, train_week_head
from int2ba.models.interface import Scorer, Scores
from int2ba.models.neural import NeuralModel
from int2ba.models.tokens import item_rows
from int2ba.training.context import TrainingContext
from int2ba.training.sampler import Sampler

FEWEST_BLOCKS, LARGEST_BLOCK = 16, 2048

CHAIN_BASKETS, HEAD_BASKETS, CART_BASKETS = 20_000, 80_000, 15_000
DAYS = 730  # that those baskets may span
GUESTS, GUESTS_WITH_CARTS = 0.02, 0.5  # shares of the examples in which the customer is hidden
# Vectors from few lines remember their very baskets, and the heads would trust them too much. So
# there, each fold of customers is described with vectors that were learned from the other folds.
FEW_LINES, FOLDS = 100_000, 3
RATE, FINETUNE_RATE, FULL_RATE_BASKETS = 7e-3, 1.5e-3, 25_000
SEEN_BASKETS = 150_000  # by a head, roughly, in three to six epochs
# The head ends this far back towards the shipped one, which has seen what this shop has not yet.
SHIPPED_SHARE = 0.25


class Bound(NamedTuple):
    """The intentions on one history's catalogue."""

    history: History
    reader: Callable[[ShopDay], Reader]
    intentions: Callable[[], Ints]


class Int2Ba(NeuralModel):
    name = "int2ba"
    features = (*SIGNALS, *HABITS, *CART, *CART_SIGNALS, *WEEKLY)
    fewest_baskets = 50
    net: Network
    space: IntentionSpace | None = None  # None too in weights with a `RatingNet`
    quota = NARROW
    _bound: Bound | None = None

    @property
    def plans_for_guests(self) -> bool:
        return self.space is not None

    @property
    def plans_weeks(self) -> bool:
        return WEEKLY[0] in self.features

    def build(self) -> Network:
        is_rated = rating.FEATURES[0] in self.features
        chains = rating.RatingNet(len(self.vocabulary)) if is_rated else Chains()
        return Network(chains, self.features)

    def succeed(self, earlier: Self) -> None:
        self.space = earlier.space

    def learn(self, context: TrainingContext, sampler: Sampler) -> None:
        if context.since is None:
            self.learn_heads(sampler, *self.first_examples(sampler))
            return
        if self.space:
            self._take_up(self.space.refreshed(context.history, context.through))
        new = sampler.unseen()
        mixed = Targets.joined([new, sampler.rehearsed(new)])
        [parts] = examples_of(sampler, partial(self.builder, context.history), mixed)
        self.tune_head(sampler, Examples.joined(parts, self.device))

    def first_examples(self, sampler: Sampler, most: int = HEAD_BASKETS) -> list[list[Examples]]:
        """Learns the intentions, which features need. -> Examples of visits, carts and weeks."""
        history, random = sampler.context.history, sampler.random
        sample, visits = Sample.of(history, sampler.context.through), sampler.recent(most, DAYS)
        space = self._take_up(self.learn_space(history, sample, self.space))
        self.net = Network(chains := Chains(), self.features).to(self.device)
        train_chains(
            chains, space.meanings(history), sampler, sampler.some_of(visits, CHAIN_BASKETS)
        )

        carts = sampler.some_of(visits.where(visits.sizes > 1), CART_BASKETS * sampler.scale)
        carts = carts.with_carts(random.random(len(carts)), random)
        asked = [(visits, GUESTS), (carts, GUESTS_WITH_CARTS)]
        weeks = past_weeks(sampler, visits)
        folds = FOLDS if sample.held.nnz < FEW_LINES else 1
        found: list[list[Examples]] = [[], [], []]
        for fold in range(folds):
            apart = copy(self)
            if folds > 1:
                others = sample.where(sample.customer % folds != fold)
                apart._take_up(self.learn_space(history, others, space))
            own = ((some.where(some.customer % folds == fold), share) for some, share in asked)
            shown = (some.as_guests(random.random(len(some)) < share) for some, share in own)
            own_weeks = weeks.where(weeks.customer % folds == fold)
            made = examples_of(sampler, partial(apart.builder, history), *shown, own_weeks)
            found = [parts + more for parts, more in zip(found, made, strict=True)]
        return found

    def learn_space(
        self, history: History, sample: Sample, earlier: IntentionSpace | None
    ) -> IntentionSpace:
        return IntentionSpace.learned(history, sample, earlier)

    def learn_heads(
        self,
        sampler: Sampler,
        plain: list[Examples],
        with_carts: list[Examples],
        weeks: list[Examples],
    ) -> None:
        for name, inputs in self.net.inputs.items():
            starter.start(getattr(self.net, name), name, inputs)
        net, head, joined = self.net, self.net.head, partial(Examples.joined, device=self.device)
        shipped = [weight.detach().clone() for weight in head.parameters()]
        _train(head, joined(plain), sampler, RATE)
        for weight, first in zip(head.parameters(), shipped, strict=True):
            weight.data.lerp_(first, SHIPPED_SHARE)
        if with_carts:
            _train(net.cart_head, joined(with_carts, extend=net.with_score), sampler, RATE)
        if weeks:
            train_week_head(net.week_head, joined(weeks, extend=net.with_guess), sampler)

    def tune_head(self, sampler: Sampler, examples: Examples) -> None:
        _train(self.net.head, examples, sampler, FINETUNE_RATE)

    def builder(self, history: History, today: int, offered: Flags | None = None) -> FeatureBuilder:
        shop = shop_day(history, today, offered)
        return FeatureBuilder(history, shop, self.features, self._bound_to(history).reader(shop))

    def scorer(self, history: History, today: int, offered: Flags) -> Scorer:
        builder = self.builder(history, today, offered)

        @torch.inference_mode()
        def score(queries: Queries) -> Scores:
            net, carts = self.net, queries.carts
            chosen, features = builder.build(queries, WIDE if carts else self.quota)

            def rated(features: Tensor) -> Tensor:
                if queries.visit_chance is not None:
                    return net.week_head(net.with_guess(features))
                return net.cart_head(net.with_score(features)) if carts else net.head(features)

            pieces = features.to(self.device).split(rows_at_once(self.device))
            return Scores(*chosen, torch.cat(list(map(rated, pieces))).cpu().numpy())

        return score

    def block(self, customers: int) -> int:
        """Threads wait on each other between torch's calls, so few large blocks are faster."""
        return min(max(customers // FEWEST_BLOCKS, BLOCK), LARGEST_BLOCK * scale_of(self.device))

    def widened(self) -> Self:
        wide = copy(self)
        wide.quota = WIDE
        return wide

    def intentions(self, history: History) -> Ints:
        return self._bound_to(history).intentions()

    def intention_names(self) -> dict[int, str]:
        numbers, names, _ = self.space.titles if self.space else ((), (), 0)
        return {number - 1: name for number, name in zip(numbers, names, strict=True)}

    def save(self, folder: Path) -> None:
        super().save(folder)
        if self.space:
            self.space.save(folder)

    def load(self, folder: Path) -> None:
        super().load(folder)
        if isinstance(self.net.chains, Chains):
            self._take_up(IntentionSpace.load(folder, self.vocabulary))

    def _take_up(self, space: IntentionSpace) -> IntentionSpace:
        self.space, self.vocabulary, self._bound = space, space.tokens.vocabulary, None
        return space

    def _bound_to(self, history: History) -> Bound:
        """It is kept until the history changes."""
        if self._bound and self._bound.history is history:
            return self._bound
        space, chains = self.space, self.net.chains
        if isinstance(chains, Chains):
            assert space
            meanings = space.meanings(history)
            reader = partial(Signals, history, meanings, chains)
            bound = Bound(history, reader, cache(lambda: space.numbers(history, meanings) - 1))
        else:
            vectors, main = chains.items(self.tensor(item_rows(self.vocabulary, history, KINDS)))
            bound = Bound(history, partial(rating.Rating, chains, vectors), lambda: main)
        self._bound = bound
        return bound


def _train(head: Head, examples: Examples, sampler: Sampler, rate: float) -> None:
    """Few baskets take smaller steps away from what the head knows."""
    context = sampler.context
    baskets = len(examples.size) * context.group.size
    epochs = min(max(round(SEEN_BASKETS / baskets), 3), 6) if context.since is None else 1
    train_head(head, examples, sampler, epochs, rate * min(baskets / FULL_RATE_BASKETS, 1) ** 0.5)
