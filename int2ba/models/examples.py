"""Describes candidates for the head, the same way for a past basket as for tonight's plan."""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor

from int2ba.core.arrays import Ints, offsets, row_numbers
from int2ba.core.baskets import Baskets, Visits
from int2ba.core.blocks import blocks, in_parallel
from int2ba.core.features.candidates import Candidates, candidates
from int2ba.core.features.habits import habits
from int2ba.core.features.layout import FEATURES
from int2ba.core.features.shop import ShopDay, shop_day
from int2ba.models.head import Examples
from int2ba.models.learning import Lesson
from int2ba.models.retrieval import ItemVectors

KEPT = 0.25  # of the candidates that were not bought
LIFT = FEATURES.index("lift")


def describe(
    baskets: Baskets,
    visits: Visits,
    shop: ShopDay,
    vectors: ItemVectors,
    thin: Callable[[Candidates], Candidates] = lambda chosen: chosen,
) -> tuple[Candidates, Tensor]:
    """Each visit's candidates, and their (candidates, FEATURES) after log1p."""
    wishes = vectors.wishes(baskets, visits, shop)
    chosen = thin(candidates(baskets, visits, shop, wishes.retrieved))
    features = habits(baskets, visits, shop, chosen)
    features[:, LIFT] = vectors.lift(wishes, chosen)
    return chosen, torch.from_numpy(features).add_(1).log_()


def examples_of(lesson: Lesson, targets: Ints, vectors: ItemVectors) -> Examples:
    """Each target basket with features as of the night before it."""
    history, baskets = lesson.history, lesson.history.baskets
    days = baskets.day[targets]

    def of_block(chosen: Ints, shop: ShopDay, random: np.random.Generator) -> Examples:
        def thin(offered: Candidates) -> Candidates:
            visit = row_numbers(offered.start)
            kept = baskets.contain(chosen, visit, offered.item) | (random.random(len(visit)) < KEPT)
            sizes = np.bincount(visit[kept], minlength=len(chosen))
            return Candidates(offsets(sizes), offered.item[kept])

        kept, features = describe(baskets, baskets.visits_before(chosen), shop, vectors, thin)
        bought = baskets.contain(chosen, row_numbers(kept.start), kept.item)
        stands_for = np.where(bought, 1, 1 / KEPT).astype(np.float32)
        return Examples(kept.start, baskets.sizes(chosen), features.half(), bought, stands_for)

    def of_day(day: int) -> list[Examples]:
        shop, chosen = shop_day(history, day), targets[days == day]
        random = np.random.default_rng([lesson.seed, lesson.through, day])
        return [of_block(chosen[block], shop, random) for block in blocks(len(chosen))]

    work = lesson.progress(np.unique(days).tolist(), "Describing past baskets")
    parts = [part for day in in_parallel(of_day, work) for part in day]
    return Examples(
        offsets(np.concatenate([np.diff(part.start) for part in parts])),
        np.concatenate([part.size for part in parts]),
        torch.cat([part.features for part in parts]),
        np.concatenate([part.bought for part in parts]),
        np.concatenate([part.stands_for for part in parts]),
    )
