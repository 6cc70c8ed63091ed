"""The default model: intentions find and rate items; a head weighs that with habit and trend.

Embeddings partly memorise the baskets and promotions that they learn from, and a head trained on
those same baskets trusts them too much. So training walks through the weeks in order: the intention
network rates a week's baskets for the head before it learns from them, just as it will each night.
"""

from copy import copy
from functools import partial
from typing import Self

import numpy as np
import pyarrow.compute as pc
import torch
from torch import Tensor, nn

from int2ba.compute.arrays import Flags, Ints
from int2ba.compute.blocks import BLOCK
from int2ba.compute.devices import BatchSplitter, scale_of
from int2ba.data.catalogue import ATTRIBUTES
from int2ba.data.history import History
from int2ba.data.queries import Queries
from int2ba.data.targets import Targets
from int2ba.features.guess import GUESS_SCALE
from int2ba.features.layout import CART, FEATURES
from int2ba.features.shop import shop_day
from int2ba.models.default.candidates import NARROW, WIDE
from int2ba.models.default.chain_training import train_chains
from int2ba.models.default.chains import IntentionNet
from int2ba.models.default.examples import Ask, examples_of
from int2ba.models.default.feature_builder import FeatureBuilder
from int2ba.models.default.head import Examples, Head, train_head
from int2ba.models.default.retrieval import ItemVectors
from int2ba.models.interface import Scorer, Scores
from int2ba.models.neural import NeuralModel
from int2ba.models.tokens import item_rows, item_tokens
from int2ba.training.context import TrainingContext
from int2ba.training.sampler import Sampler

KINDS = ("item_id", *ATTRIBUTES)
FEWEST_SALES = 10  # before an item's id gets an embedding
FEWEST_BLOCKS, LARGEST_BLOCK = 16, 2048

CHAIN_BASKETS, HEAD_BASKETS, CART_BASKETS = 300_000, 80_000, 15_000
MOST_STRETCHES = 20  # of a week or more
UNRATED_SHARE = 0.05  # so that fine-tuning can rehearse days that the intentions already know
CHAIN_EPOCHS, CHAIN_RATE, CHAIN_FINETUNE_RATE = 2, 5e-3, 2e-3
HEAD_EPOCHS, HEAD_RATE, HEAD_FINETUNE_RATE = 3, 5e-3, 2e-4


class Network(nn.Module):
    def __init__(self, is_id: Flags, features: tuple[str, ...]) -> None:
        super().__init__()
        self._without_cart = len(set(features) - set(CART))
        self.chains = IntentionNet(is_id)
        self.head = Head(self._without_cart, offset=1 - np.log(GUESS_SCALE))
        self.cart_head = Head(len(features) + 1)

    def with_score(self, features: Tensor) -> Tensor:
        """All the features -> those, and the score that each item has without the cart."""
        score = self.head(features[:, : self._without_cart])
        return torch.column_stack([features, score.to(features.dtype)])


class Int2Ba(NeuralModel):
    name = "int2ba"
    features = (*sorted(FEATURES, key="guess".__eq__), *CART)  # the head corrects its last one
    net: Network
    quota = NARROW
    _bound: tuple[History, Tensor] | None = None
    _vectors: ItemVectors | None = None

    def build(self) -> Network:
        is_id = np.array(pc.starts_with(self.vocabulary.ids, "item_id:"), np.bool_)
        return Network(is_id, self.features)

    def learn(self, context: TrainingContext, sampler: Sampler) -> None:
        self.grow(item_tokens(context.history, context.through, KINDS, FEWEST_SALES), context)
        self._bound = None
        if context.since is None:
            self._train(context, sampler)
        else:
            self._finetune(context, sampler)

    def _train(self, context: TrainingContext, sampler: Sampler) -> None:
        for_chains, for_head = sampler.recent(CHAIN_BASKETS), sampler.recent(HEAD_BASKETS)
        for_carts = sampler.some_of(
            for_head.where(for_head.sizes > 1), CART_BASKETS * sampler.scale
        )
        first, end = int(for_head.day.min()), context.through + 1
        count = min(MOST_STRETCHES, -(-(end - first) // 7))
        edges = np.linspace(first, end, count + 1).astype(int).tolist()

        def during(targets: Targets, stretch: int) -> Targets:
            return targets.where(np.searchsorted(edges, targets.day, side="right") == stretch)

        examples, with_carts = [], []
        for stretch in context.progress(range(count + 1), "Learning intentions"):
            if stretch > 0:
                vectors, targets = self.vectors(context.history), during(for_head, stretch)
                skipped = sampler.random.random(len(targets)) < UNRATED_SHARE
                rated, unrated, carts = examples_of(
                    sampler,
                    self.features,
                    Ask(targets.where(~skipped), vectors),
                    Ask(targets.where(skipped), None),
                    Ask(during(for_carts, stretch), vectors, with_carts=True),
                )
                examples += [Examples.joined(parts) for parts in (rated, unrated) if parts]
                with_carts += [Examples.joined(carts)] if carts else []
            new = during(for_chains, stretch)
            older = sampler.older(edges[stretch] - 1, 7, len(new))
            self.learn_intentions(sampler, Targets.joined([new, older]), CHAIN_RATE)
        self.learn_heads(sampler, Examples.joined(examples), with_carts)

    def _finetune(self, context: TrainingContext, sampler: Sampler) -> None:
        new = sampler.unseen()
        older = sampler.rehearsed(new)
        asks = Ask(new, self.vectors(context.history)), Ask(older, None)
        rated, unrated = examples_of(sampler, self.features, *asks)
        self.tune_head(sampler, Examples.joined(rated + unrated))
        mixed = Targets.joined([new, sampler.some_of(older, len(new))])
        self.learn_intentions(sampler, mixed, CHAIN_FINETUNE_RATE)

    def learn_intentions(self, sampler: Sampler, targets: Targets, rate: float) -> None:
        if len(targets):
            rows = self._rows(sampler.context.history)
            train_chains(self.net.chains, rows, sampler, targets, CHAIN_EPOCHS, rate)
            self._vectors = None

    def learn_heads(self, sampler: Sampler, examples: Examples, with_carts: list[Examples]) -> None:
        def train(head: Head, examples: Examples) -> None:
            head.standardise_for(examples.features)
            train_head(head, examples, sampler, HEAD_EPOCHS, HEAD_RATE)

        train(self.net.head, examples)
        for n, part in enumerate(with_carts):
            work = partial(self._scored, part.features)
            with_carts[n] = part._replace(
                features=BatchSplitter().attempt(len(part.features), work)
            )
        if with_carts:
            train(self.net.cart_head, Examples.joined(with_carts))

    def tune_head(self, sampler: Sampler, examples: Examples) -> None:
        train_head(self.net.head, examples, sampler, 1, HEAD_FINETUNE_RATE)

    @torch.no_grad()
    def _scored(self, features: Tensor, pieces: list[slice]) -> Tensor:
        parts = (features[rows].to(self.device) for rows in pieces or [slice(0)])
        return torch.cat([self.net.with_score(part).cpu() for part in parts])

    def scorer(self, history: History, today: int, offered: Flags) -> Scorer:
        shop, vectors = shop_day(history, today, offered), self.vectors(history)

        @torch.inference_mode()
        def score(queries: Queries) -> Scores:
            net, carts = self.net, queries.carts
            quota = WIDE if carts else self.quota
            builder = FeatureBuilder(history, shop, self.features, vectors, quota)
            chosen, features = builder.build(queries)
            features = features.to(self.device)
            scores = net.cart_head(net.with_score(features)) if carts else net.head(features)
            return Scores(*chosen, scores.cpu().numpy())

        return score

    def block(self, customers: int) -> int:
        """Threads wait on each other between torch's calls, so few large blocks are faster."""
        return min(max(customers // FEWEST_BLOCKS, BLOCK), LARGEST_BLOCK * scale_of(self.device))

    def widened(self) -> Self:
        wide = copy(self)
        wide.quota = WIDE
        return wide

    def intentions(self, history: History) -> Ints | None:
        vectors = self.vectors(history)
        return vectors.intention if vectors else None

    def vectors(self, history: History) -> ItemVectors | None:
        rows = self._rows(history)
        vectors = self._vectors = self._vectors or ItemVectors(self.net.chains, rows)
        return vectors

    def _rows(self, history: History) -> Tensor:
        """The catalogue's rows in the embedding table. They are kept until the history changes."""
        if self._bound is None or self._bound[0] is not history:
            self._vectors = None
            self._bound = history, self.tensor(item_rows(self.vocabulary, history, KINDS))
        return self._bound[1]
