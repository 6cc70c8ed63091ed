"""Turns targets into the heads' examples, each with features as of the night before its day."""

from typing import NamedTuple

import numpy as np

from int2ba.compute.arrays import Flags, row_numbers
from int2ba.compute.blocks import blocks, in_parallel
from int2ba.data.lists import ItemLists
from int2ba.data.targets import Targets
from int2ba.features.shop import shop_day
from int2ba.models.default.feature_builder import FeatureBuilder
from int2ba.models.default.head import Examples
from int2ba.models.default.retrieval import ItemVectors
from int2ba.training.sampler import Sampler

KEPT = 0.25  # of the candidates that were not bought


class Ask(NamedTuple):
    """Targets to make examples of."""

    targets: Targets
    vectors: ItemVectors | None
    with_carts: bool = False


def examples_of(sampler: Sampler, features: tuple[str, ...], *asks: Ask) -> list[list[Examples]]:
    """For each ask, the examples of this process's share, in parts."""
    context, history = sampler.context, sampler.context.history
    asks = tuple(ask._replace(targets=sampler.share(ask.targets)) for ask in asks)

    def of_day(day: int) -> list[list[Examples]]:
        shop = shop_day(history, day)
        random = np.random.default_rng([context.seed, context.through, day])
        found = []
        for targets, vectors, with_carts in asks:
            builder = FeatureBuilder(history, shop, features, vectors)
            due = targets.where(targets.day == day)
            parts = map(due.take, blocks(len(due)))
            found.append([_examples(builder, with_carts, random, part) for part in parts])
        return found

    days = np.unique(np.concatenate([ask.targets.day for ask in asks])).tolist()
    by_day = list(in_parallel(of_day, days))
    return [[part for found in by_day for part in found[n]] for n in range(len(asks))]


def _examples(
    builder: FeatureBuilder, with_carts: bool, random: np.random.Generator, targets: Targets
) -> Examples:
    if with_carts:
        targets = targets.with_carts(random.random(len(targets)), random)

    def bought(offered: ItemLists) -> Flags:
        return targets.bought.contain(row_numbers(offered.start), offered.item)

    def sample(offered: ItemLists) -> Flags:
        return bought(offered) | (random.random(len(offered.item)) < KEPT)

    kept, features = builder.build(targets.queries, sample)
    label = bought(kept)
    stands_for = np.where(label, 1, 1 / KEPT).astype(np.float32)
    return Examples(kept.start, targets.sizes, features.half(), label, stands_for)
