"""Describes candidates for the heads, the same way for a past basket as for tonight's plan."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import numpy as np
import torch
from torch import Tensor

from int2ba.compute.arrays import Flags, Floats, Ints
from int2ba.data.history import History
from int2ba.data.lists import ItemLists
from int2ba.data.queries import Queries
from int2ba.errors import Int2BaError
from int2ba.features.cart import beside_carts
from int2ba.features.habits import habits
from int2ba.features.layout import CART, FEATURES
from int2ba.features.shop import ShopDay
from int2ba.models.default.candidates import WIDE, Quota, candidates
from int2ba.models.default.retrieval import ItemVectors

LIFT, UNRATED = FEATURES.index("lift"), FEATURES.index("unrated")


@dataclass(frozen=True)
class FeatureBuilder:
    history: History
    shop: ShopDay
    features: tuple[str, ...]  # those that a model reads
    vectors: ItemVectors | None  # without them, nothing is retrieved or rated
    quota: Quota = WIDE

    def build(
        self, queries: Queries, sample: Callable[[ItemLists], Flags] | None = None
    ) -> tuple[ItemLists, Tensor]:
        """Each query's candidates, and their features after log1p. Those of a cart come last, and
        only if the queries have carts."""
        baskets, visits, shop, carts = queries.baskets, queries.visits, self.shop, queries.carts
        state = self.vectors and self.vectors.state(queries, shop, self.quota)
        retrieved = state.retrieved if state else np.zeros((len(queries), 0), np.int32)
        chosen = queries.among or candidates(baskets, visits, shop, retrieved, self.quota)
        if carts:
            chosen, of_cart = beside_carts(self.history, baskets, visits, shop, chosen, carts)
        kept = sample(chosen) if sample else None
        chosen = chosen if kept is None else chosen.keep(kept)
        matrix = habits(baskets, visits, shop, chosen)
        if self.vectors and state:
            matrix[:, LIFT] = self.vectors.lift(state, chosen)
        else:
            matrix[:, LIFT] = matrix[:, UNRATED] = 1
        matrix = self._read(matrix, FEATURES)
        if carts:
            of_cart = self._read(of_cart if kept is None else of_cart[kept], CART)
            matrix = np.hstack([matrix, of_cart])
        matrix += 1
        return chosen, torch.from_numpy(np.log(matrix, out=matrix))

    def _read(self, matrix: Floats, names: tuple[str, ...]) -> Floats:
        columns = _columns(self.features, names)
        return matrix if columns is None else matrix.take(columns, axis=1)


@cache
def _columns(wanted: tuple[str, ...], names: tuple[str, ...]) -> Ints | None:
    """Where the wanted features are among `names`. None if they are just those."""
    for lacking in sorted(set(wanted) - {*FEATURES, *CART}):
        raise Int2BaError(f'The model reads "{lacking}", a feature of a newer Int2Ba. Upgrade.')
    found = tuple(name for name in wanted if name in names)
    return None if found == names else np.array([names.index(name) for name in found], np.int64)
