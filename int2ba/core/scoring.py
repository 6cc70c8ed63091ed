"""What every model offers. Models only score; ranking, rules and fallback are written once."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import NamedTuple

from int2ba.core.arrays import Flags, Floats, Ints
from int2ba.core.baskets import Baskets, Visits
from int2ba.core.history import History


class Scores(NamedTuple):
    """The items worth considering for each visit."""

    start: Ints  # (visits + 1,)
    item: Ints  # distinct within a visit
    score: Floats  # roughly log-odds of a purchase; calibration does the rest


Scorer = Callable[[Baskets, Visits], Scores]


class Model(ABC):
    name: str

    @abstractmethod
    def scorer(self, history: History, today: int, eligible: Flags) -> Scorer:
        """Scores `eligible` items for visits on `today`. It must read no later sale.

        The scorer takes the baskets as an argument, since a request may bring its own. Several
        threads may call it at once.
        """

    def intentions(self, history: History) -> Ints | None:
        """(items,) the main intention behind each item, for models that have intentions."""
        return None
