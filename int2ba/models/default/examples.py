"""Turns targets into the heads' examples, each with features as of the night before its day."""

from collections.abc import Callable

import numpy as np

from int2ba.compute.arrays import Flags, row_numbers
from int2ba.compute.blocks import BLOCK, blocks, in_turn
from int2ba.compute.cores import in_parallel
from int2ba.data.lists import ItemLists
from int2ba.data.targets import Targets
from int2ba.models.default.feature_builder import FeatureBuilder
from int2ba.models.default.head import Examples
from int2ba.models.default.weeks import week_examples
from int2ba.training.sampler import Sampler

KEPT = 0.25  # of the candidates that were not bought


def examples_of(
    sampler: Sampler, builder_for: Callable[[int], FeatureBuilder], *samples: Targets
) -> list[list[Examples]]:
    """For each sample, the examples of this process's share, in parts."""
    context, shares = sampler.context, list(map(sampler.share, samples))
    block = BLOCK * sampler.scale**2  # with many threads, small blocks wait on each other

    def of_day(day: int) -> list[list[Examples]]:
        builder = builder_for(day)
        random = np.random.default_rng([context.seed, context.through, day])
        found = []
        for due in (targets.where(targets.day == day) for targets in shares):
            make = _examples if due.queries.visit_chance is None else week_examples
            pieces = in_turn(blocks(len(due), block))
            parts = [make(builder, random, due.take(rows)) for rows in pieces]
            found.append([Examples.joined(parts)] if parts else [])  # which takes them off the heap
        return found

    days = np.unique(np.concatenate([targets.day for targets in shares])).tolist()
    by_day = list(in_parallel(of_day, context.progress(days, "Reading the past")))
    return [[part for found in by_day for part in found[n]] for n in range(len(shares))]


def _examples(builder: FeatureBuilder, random: np.random.Generator, targets: Targets) -> Examples:
    def bought(offered: ItemLists) -> Flags:
        return targets.bought.contain(row_numbers(offered.start), offered.item)

    def sample(offered: ItemLists) -> Flags:
        return bought(offered) | (random.random(len(offered.item)) < KEPT)

    kept, features = builder.build(targets.queries, sample=sample)
    label = bought(kept)
    stands_for = np.where(label, 1, 1 / KEPT).astype(np.float32)
    return Examples(kept.start, targets.sizes, features.half(), label, stands_for)
