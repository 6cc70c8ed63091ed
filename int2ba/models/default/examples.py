"""Describes candidates for the heads, the same way for a past basket as for tonight's plan."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from int2ba.compute.arrays import Flags, Ints, row_numbers
from int2ba.compute.blocks import blocks, in_parallel
from int2ba.data.baskets import Baskets, Visits
from int2ba.data.history import History
from int2ba.data.lists import ItemLists
from int2ba.features.cart import beside_carts
from int2ba.features.habits import habits
from int2ba.features.layout import FEATURES
from int2ba.features.shop import ShopDay, shop_day
from int2ba.models.default.candidates import WIDE, Quota, candidates
from int2ba.models.default.head import Examples
from int2ba.models.default.retrieval import ItemVectors
from int2ba.models.learning import TrainingContext
from int2ba.training.carts import carts_from

KEPT = 0.25  # of the candidates that were not bought
LIFT, UNRATED = FEATURES.index("lift"), FEATURES.index("unrated")


@dataclass(frozen=True)
class FeatureBuilder:
    history: History
    shop: ShopDay
    vectors: ItemVectors | None  # without them, nothing is retrieved or rated
    quota: Quota = WIDE

    def describe(
        self,
        baskets: Baskets,
        visits: Visits,
        carts: ItemLists | None = None,
        sample: Callable[[ItemLists], Flags] | None = None,
    ) -> tuple[ItemLists, Tensor]:
        """Each visit's candidates and their FEATURES after log1p, then CART if there are carts."""
        wishes = self.vectors and self.vectors.wishes(baskets, visits, self.shop, self.quota)
        retrieved = wishes.retrieved if wishes else np.zeros((len(visits.first), 0), np.int32)
        chosen = candidates(baskets, visits, self.shop, retrieved, self.quota)
        if carts:
            chosen, of_cart = beside_carts(self.history, baskets, visits, self.shop, chosen, carts)
        kept = sample(chosen) if sample else None
        chosen = chosen if kept is None else chosen.keep(kept)
        features = habits(baskets, visits, self.shop, chosen)
        if self.vectors and wishes:
            features[:, LIFT] = self.vectors.lift(wishes, chosen)
        else:
            features[:, LIFT] = features[:, UNRATED] = 1
        if carts:
            features = np.hstack([features, of_cart if kept is None else of_cart[kept]])
        features += 1
        return chosen, torch.from_numpy(np.log(features, out=features))


class Ask(NamedTuple):
    """Past baskets to make examples of."""

    targets: Ints
    vectors: ItemVectors | None
    with_carts: bool = False


def examples_of(lesson: TrainingContext, *asks: Ask) -> list[list[Examples]]:
    """For each ask, its baskets with features as of the night before each, in parts."""
    history, day_of = lesson.history, lesson.history.baskets.day
    asks = tuple(ask._replace(targets=lesson.team.share(ask.targets)) for ask in asks)

    def of_day(day: int) -> list[list[Examples]]:
        shop, random = (
            shop_day(history, day),
            np.random.default_rng([lesson.seed, lesson.through, day]),
        )
        found = []
        for targets, vectors, with_carts in asks:
            chosen, describer = (
                targets[day_of[targets] == day],
                FeatureBuilder(history, shop, vectors),
            )
            found.append(
                [_examples(describer, chosen[b], with_carts, random) for b in blocks(len(chosen))]
            )
        return found

    days = np.unique(day_of[np.concatenate([ask.targets for ask in asks])]).tolist()
    by_day = list(in_parallel(of_day, days))
    return [[part for found in by_day for part in found[n]] for n in range(len(asks))]


def _examples(
    describer: FeatureBuilder, chosen: Ints, with_carts: bool, random: np.random.Generator
) -> Examples:
    baskets = describer.history.baskets

    def bought(offered: ItemLists) -> Flags:
        return baskets.contain(chosen, row_numbers(offered.start), offered.item)

    def sample(offered: ItemLists) -> Flags:
        return bought(offered) | (random.random(len(offered.item)) < KEPT)

    carts = carts_from(baskets, chosen, random.random(len(chosen)), random) if with_carts else None
    kept, features = describer.describe(baskets, baskets.visits_before(chosen), carts, sample)
    label = bought(kept)
    size = baskets.sizes(chosen) - (np.diff(carts.start) if carts else 0)
    stands_for = np.where(label, 1, 1 / KEPT).astype(np.float32)
    return Examples(kept.start, size, features.half(), label, stands_for)
