"""What every model offers. Models only score; ranking, rules and fallback are written once."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
import torch

from int2ba.compute.arrays import Flags, Floats, Ints
from int2ba.compute.blocks import BLOCK
from int2ba.data.history import History
from int2ba.data.lists import ItemLists
from int2ba.data.queries import Queries
from int2ba.training.context import TrainingContext

CPU = torch.device("cpu")


class Scores(NamedTuple):
    """The items worth considering for each query."""

    start: Ints  # (queries + 1,)
    item: Ints  # distinct within a query
    score: Floats  # roughly log-odds of a purchase; calibration does the rest

    @classmethod
    def joined(cls, parts: list["Scores"]) -> "Scores":
        lists = ItemLists.joined([ItemLists(part.start, part.item) for part in parts])
        return cls(*lists, np.concatenate([part.score for part in parts]))


Scorer = Callable[[Queries], Scores]


class Model(ABC):
    name: str

    def __init__(self, device: torch.device = CPU) -> None:
        self.device = device

    @abstractmethod
    def scorer(self, history: History, today: int, offered: Flags) -> Scorer:
        """For queries on `today`. It must read no later sale, and may be called by several threads.

        It scores a query's `among` as far as it can, or else its own choice of the `offered` items.
        It may ignore carts and exclusions: the planner leaves their items out.
        """

    @property
    def plans_for_guests(self) -> bool:
        """Whether it makes use of the cart of someone with no history."""
        return False

    @property
    def plans_weeks(self) -> bool:
        """Whether it answers queries about a week. If not, it is asked about a visit instead."""
        return False

    def block(self, customers: int) -> int:
        """How many of that many customers to plan at once."""
        return BLOCK

    def widened(self) -> Self:
        """The same model with more candidates, for rules that turn many of them down."""
        return self

    def intentions(self, history: History) -> Ints | None:
        """(items,) the main intention behind each item, or -1, in models that have them."""
        return None

    def intention_names(self) -> dict[int, str]:
        """Those without one are called after their most telling labels."""
        return {}


class Learner(Model):
    """A model that is trained, and keeps what it has learned in files of its own."""

    # Those that it reads, in order. A loaded model has the ones that it was trained with.
    features: tuple[str, ...] = ()
    fewest_baskets = 1000  # of returning customers in the last year, to be trained at all

    def succeed(self, earlier: Self) -> None:
        """Before a full training: takes from the live version what users see, and so must last."""

    @abstractmethod
    def fit(self, context: TrainingContext) -> None:
        """Trains from scratch, or goes on from what it has learned if `context.since` is set."""

    @abstractmethod
    def save(self, folder: Path) -> None:
        """Writes any files but manifest.json into an empty folder. Nothing may be pickled."""

    @abstractmethod
    def load(self, folder: Path) -> None:
        """The inverse of `save`. It reads everything, since the folder may then be pruned."""

    @classmethod
    @abstractmethod
    def forget(cls, folder: Path, user_id: str) -> None:
        """Removes a customer from the saved files. It may be killed, and is then repeated."""
