"""Describes candidates for the heads, the same way for a past basket as for tonight's plan."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from itertools import chain

import numpy as np
import torch
from torch import Tensor

from int2ba.compute.arrays import Flags, Ints
from int2ba.data.history import History
from int2ba.data.lists import ItemLists
from int2ba.data.queries import Queries
from int2ba.errors import Int2BaError
from int2ba.features import week
from int2ba.features.cart import beside_carts
from int2ba.features.habits import habits
from int2ba.features.layout import CART, CART_SIGNALS, HABITS, WEEKLY
from int2ba.features.shop import ShopDay
from int2ba.models.default.candidates import WIDE, Quota, candidates
from int2ba.models.default.signals import Reader


@dataclass(frozen=True)
class FeatureBuilder:
    history: History
    shop: ShopDay
    features: tuple[str, ...]  # those that a model reads
    signals: Reader

    def build(
        self,
        queries: Queries,
        quota: Quota = WIDE,
        sample: Callable[[ItemLists], Flags] | None = None,
    ) -> tuple[ItemLists, Tensor]:
        """Each query's candidates, and their features after log1p. Those of a cart or of a week
        come last, and only if the queries have one."""
        baskets, visits, shop, carts = queries.baskets, queries.visits, self.shop, queries.carts
        signals, reading = self.signals, self.signals.read(queries, quota)
        if not (chosen := queries.among):
            further = reading.retrieve()
            if queries.also is not None:
                further = np.hstack([further, np.tile(queries.also, (len(queries), 1))])
            chosen = candidates(baskets, visits, shop, further, quota)
        if carts:
            chosen, of_cart = beside_carts(self.history, baskets, visits, shop, chosen, carts)
        kept = sample(chosen) if sample else None
        chosen = chosen if kept is None else chosen.keep(kept)

        groups = [signals.features, HABITS, *([CART, signals.cart_features] if carts else [])]
        groups += [] if queries.visit_chance is None else [WEEKLY]
        names = tuple(chain(*groups))
        matrix = np.zeros((len(chosen.item), len(names)), np.float32)
        columns = np.hsplit(matrix, np.cumsum([len(group) for group in groups[:-1]]))
        reading.describe(chosen, columns[0])
        habits(baskets, visits, shop, chosen, columns[1])
        if carts:
            columns[2][:] = of_cart if kept is None else of_cart[kept]
            reading.describe_carts(chosen, columns[3])
        if queries.visit_chance is not None:
            week.describe(queries.visit_chance, chosen, columns[-1])
        wanted = inputs(self.features, bool(carts), queries.visit_chance is not None)
        if wanted != names:
            matrix = matrix.take(_places(wanted, names), axis=1)
        matrix += 1
        return chosen, torch.from_numpy(np.log(matrix, out=matrix))


@cache
def inputs(features: tuple[str, ...], cart: bool = False, week: bool = False) -> tuple[str, ...]:
    """Those of a model's features that a kind of query has."""
    lacking = (() if cart else (*CART, *CART_SIGNALS)) + (() if week else WEEKLY)
    return tuple(name for name in features if name not in lacking)


@cache
def _places(wanted: tuple[str, ...], names: tuple[str, ...]) -> Ints:
    for lacking in sorted(set(wanted) - set(names)):
        raise Int2BaError(f'The model reads "{lacking}", a feature of a newer Int2Ba. Upgrade.')
    return np.array([names.index(name) for name in wanted], np.int64)
