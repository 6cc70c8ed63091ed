"""What the trained models share: their interface, and how they sample what they learn from."""

from abc import abstractmethod
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import torch
from torch import Tensor, nn

from int2ba.compute.arrays import Ints
from int2ba.compute.devices import scale_of
from int2ba.data.history import History
from int2ba.data.vocabulary import Vocabulary
from int2ba.errors import TrainingError
from int2ba.models.interface import Model
from int2ba.models.tokens import carry_over
from int2ba.training.loop import ALONE, ProcessGroup

QUARTER, YEAR = 91, 365
MOST_NEW = 20_000
FULL_SAMPLE = 300_000  # baskets; the most that any network takes from a shop at scale 1
OLDER_DAYS = 12
OLDER_FOR_EACH_NEW = 6

Progress = Callable[[Sequence[Any], str], Iterable[Any]]


def silently(steps: Sequence[Any], _description: str) -> Iterable[Any]:
    return steps


@dataclass
class TrainingContext:
    """One spell of training, on baskets up to and including the day `through`.

    All members of a `team` draw the same samples, and each takes its share of them. So a draw whose
    size depends on a member's share must come from `own_random`.
    """

    history: History
    through: int
    since: int | None = None  # for fine-tuning: the last day that the weights have seen
    seed: int = 0
    progress: Progress = silently
    team: ProcessGroup = ALONE
    capacity: int = 1  # of all the team's devices together, in CPUs
    random: np.random.Generator = field(init=False)
    own_random: np.random.Generator = field(init=False)

    def __post_init__(self) -> None:
        self.random = np.random.default_rng([self.seed, self.through])
        self.own_random = self.random.spawn(self.team.size)[self.team.rank]

    @cached_property
    def scale(self) -> int:
        """Samples and batches grow together, where the shop has the baskets and we the hardware.

        The number of steps stays what the learning rates were chosen for.
        """
        recent = self.history.baskets.returning(self.through - QUARTER, self.through)
        return max(1, min(self.capacity, len(recent) // FULL_SAMPLE))

    def batch_size(self, usual: int) -> int:
        """For one member of the team."""
        return -(-usual * self.scale // self.team.size)

    def targets(self, most: int) -> Ints:
        """Up to `most` baskets to learn from, times the scale, out of the last year.

        Where there are more, they come from fewer, later days, but never from less than a quarter.
        """
        baskets, most = self.history.baskets, most * self.scale
        found = baskets.returning(self.through - YEAR + 1, self.through)
        if len(found) > most:
            first_day = min(np.partition(baskets.day[found], -most)[-most], self.through - QUARTER)
            found = found[baskets.day[found] >= first_day]
        return self.sample(found, most)

    def unseen(self) -> Ints:
        """For fine-tuning: the baskets that the weights have not seen."""
        assert self.since is not None
        new = self.history.baskets.returning(self.since + 1, self.through)
        return self.sample(new, MOST_NEW * self.scale)

    def older(self, last_day: int, days: int, most: int) -> Ints:
        """Baskets from a few random days of the year up to `last_day`."""
        found = self.history.baskets.returning(last_day - YEAR + 1, last_day)
        ago = last_day - self.history.baskets.day[found]
        chosen = np.zeros(YEAR, np.bool_)
        chosen[self.sample(np.flatnonzero(np.bincount(ago)), days)] = True
        return self.sample(found[chosen[ago]], most)

    def rehearsed(self, new: Ints) -> Ints:
        """For fine-tuning: older baskets to mix with the `new`, lest it chase one day."""
        assert self.since is not None
        most = min(OLDER_FOR_EACH_NEW * len(new), MOST_NEW * self.scale)
        return self.older(self.since, OLDER_DAYS, most)

    def batches(self, values: Ints, size: int, epochs: int, fewest: int) -> list[Ints]:
        """A small shop gets more epochs from scratch, to make up the `fewest` steps."""
        count = -(-len(values) // self.batch_size(size))
        epochs = max(epochs, fewest // count) if self.since is None else epochs
        shuffled = (self.random.permutation(values) for _ in range(epochs))
        return [batch for epoch in shuffled for batch in np.array_split(epoch, count)]

    def sample(self, values: Ints, most: int) -> Ints:
        if len(values) <= most:
            return values
        return np.sort(self.random.choice(values, most, replace=False))


class Learner(Model):
    """A model with weights. They are tied to `vocabulary`, and the two are stored together."""

    net: nn.Module
    vocabulary: Vocabulary

    def __init__(self, device: torch.device) -> None:
        self.device = device

    @abstractmethod
    def build(self) -> nn.Module:
        """A fresh network for the current vocabulary."""

    @abstractmethod
    def learn(self, lesson: TrainingContext) -> None:
        """Train from scratch, or go on from the current weights if `lesson.since` is set."""

    def fit(self, lesson: TrainingContext) -> None:
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(lesson.seed)
            self.learn(replace(lesson, capacity=scale_of(self.device) * lesson.team.size))
        if not all(weights.isfinite().all() for weights in self.net.state_dict().values()):
            raise TrainingError("Training gave weights that are not finite numbers.")

    def grow(self, tokens: pa.Array, lesson: TrainingContext) -> None:
        """Makes the network for these tokens. In fine-tuning it keeps what it has learned."""
        if lesson.since is None:
            self.vocabulary = Vocabulary.of(tokens)
            self.net = self.build()
        else:
            old, known = self.net, self.vocabulary
            self.vocabulary = Vocabulary.of(pa.concat_arrays([known.ids, tokens]))
            self.net = self.build()
            carry_over(old, known, self.net, self.vocabulary)
        self.net.to(self.device)

    def tensor(self, array: np.ndarray) -> Tensor:
        return torch.from_numpy(array).to(self.device)
