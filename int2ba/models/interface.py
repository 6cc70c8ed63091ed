"""What every model offers. Models only score; ranking, rules and fallback are written once."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import NamedTuple, Self

import numpy as np

from int2ba.compute.arrays import Flags, Floats, Ints, offsets
from int2ba.compute.blocks import BLOCK
from int2ba.data.baskets import Baskets, Visits
from int2ba.data.history import History
from int2ba.data.lists import ItemLists


class Scores(NamedTuple):
    """The items worth considering for each visit."""

    start: Ints  # (visits + 1,)
    item: Ints  # distinct within a visit
    score: Floats  # roughly log-odds of a purchase; calibration does the rest

    @classmethod
    def joined(cls, parts: list["Scores"]) -> "Scores":
        starts, items, scores = zip(*parts, strict=True)
        sizes = np.concatenate([np.diff(start) for start in starts])
        return cls(offsets(sizes), np.concatenate(items), np.concatenate(scores))


# The last argument is each visit's cart. A model may ignore it; the planner leaves its items out.
Scorer = Callable[[Baskets, Visits, ItemLists | None], Scores]


class Model(ABC):
    name: str

    @abstractmethod
    def scorer(self, history: History, today: int, eligible: Flags) -> Scorer:
        """Scores `eligible` items for visits on `today`. It must read no later sale.

        The scorer takes the baskets as an argument, since a request may bring its own. Several
        threads may call it at once.
        """

    def block(self, customers: int) -> int:
        """How many of that many customers to plan at once."""
        return BLOCK

    def widened(self) -> Self:
        """The same model with more candidates, for rules that turn many of them down."""
        return self

    def intentions(self, history: History) -> Ints | None:
        """(items,) the main intention behind each item, or -1, in models that have them."""
        return None
