"""Turns targets into the heads' examples, each with features as of the night before its day."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from int2ba.compute.arrays import Flags, row_numbers
from int2ba.compute.blocks import blocks, in_parallel
from int2ba.data.bought import bought_before
from int2ba.data.lists import ItemLists
from int2ba.data.queries import WEEK
from int2ba.data.targets import Targets
from int2ba.models.default.feature_builder import FeatureBuilder
from int2ba.models.default.head import Examples
from int2ba.training.sampler import Sampler

KEPT = 0.25  # of the candidates that were not bought
OWN, OTHERS = 14, 10  # items that were not bought in a week, roughly, by whether they ever had been
FLATTENED = 0.6  # a power of the demand, by which those others are drawn


def examples_of(
    sampler: Sampler, builder_for: Callable[[int], FeatureBuilder], *samples: Targets
) -> list[list[Examples]]:
    """For each sample, the examples of this process's share, in parts."""
    context, shares = sampler.context, list(map(sampler.share, samples))

    def of_day(day: int) -> list[list[Examples]]:
        builder = builder_for(day)
        random = np.random.default_rng([context.seed, context.through, day])
        found = []
        for due in (targets.where(targets.day == day) for targets in shares):
            make = _examples if due.queries.visit_chance is None else _of_weeks
            parts = [make(builder, random, due.take(rows)) for rows in blocks(len(due))]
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


def _of_weeks(builder: FeatureBuilder, random: np.random.Generator, targets: Targets) -> Examples:
    """Any item may be asked about, so the rows come from all that were on sale in the week, those
    that were yet to be launched too."""
    asked, count, shop, sales = targets.queries, len(targets), builder.shop, builder.history.sales
    weight = shop.demand.astype(np.float64) ** FLATTENED
    unsold = np.flatnonzero((shop.demand == 0) & (np.diff(sales.start) > 0))
    weight[unsold[sales.day[sales.start[unsold]] < shop.today + WEEK]] = 1
    weight /= weight.sum()
    drawn = ItemLists(
        np.arange(count + 1) * OTHERS, random.choice(len(weight), count * OTHERS, p=weight)
    )
    own = bought_before(asked.baskets, asked.visits, len(weight), 1)
    # Those that they buy often or bought lately are the ones that may be due.
    merit = own.times / (shop.today - own.last_day + 30.0)
    kept = np.minimum(OWN * merit / np.bincount(own.lists.row, merit)[own.lists.row], 1)
    among = targets.bought.plus(own.lists.keep(random.random(len(kept)) < kept)).plus(
        drawn.keep(~own.lists.contain(drawn.row, drawn.item))
    )
    chance = 1 - (1 - weight[among.item]) ** OTHERS
    chance[own.lists.contain(among.row, among.item)] = kept[
        among.contain(own.lists.row, own.lists.item)
    ]
    _, features = builder.build(replace(asked, among=among))
    label, stands_for = targets.bought.contain(among.row, among.item), 1 / chance.clip(1e-6)
    return Examples(among.start, targets.sizes, features.half(), label, stands_for.astype("f4"))
