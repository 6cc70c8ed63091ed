"""What the trained models share: their interface, and the loop that lowers a loss."""

from abc import abstractmethod
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pyarrow as pa
import torch
from torch import Tensor, nn

from int2ba.core.arrays import Ints
from int2ba.core.history import History
from int2ba.core.scoring import Model
from int2ba.core.vocabulary import Vocabulary
from int2ba.errors import TrainingError, UsageError
from int2ba.models.tokens import carry_over

FULL_TRAINING_EVERY = 28  # days, under --train auto
QUARTER, YEAR = 91, 365
MOST_NEW = 20_000
OLDER_DAYS = 12
OLDER_FOR_EACH_NEW = 6

Progress = Callable[[Sequence[Any], str], Iterable[Any]]


def silently(steps: Sequence[Any], _description: str) -> Iterable[Any]:
    return steps


@dataclass
class Lesson:
    """One spell of training, on baskets up to and including the day `through`."""

    history: History
    through: int
    since: int | None = None  # for fine-tuning: the last day that the weights have seen
    seed: int = 0
    progress: Progress = silently
    random: np.random.Generator = field(init=False)

    def __post_init__(self) -> None:
        self.random = np.random.default_rng([self.seed, self.through])

    def targets(self, most: int) -> Ints:
        """Up to `most` baskets to learn from, out of the last year.

        Where there are more, they come from fewer, later days, but never from less than a quarter.
        """
        baskets = self.history.baskets
        found = baskets.returning(self.through - YEAR + 1, self.through)
        if len(found) > most:
            first_day = min(np.sort(baskets.day[found])[-most], self.through - QUARTER)
            found = found[baskets.day[found] >= first_day]
        return self.sample(found, most)

    def unseen(self) -> Ints:
        """For fine-tuning: the baskets that the weights have not seen."""
        assert self.since is not None
        return self.sample(self.history.baskets.returning(self.since + 1, self.through), MOST_NEW)

    def older(self, last_day: int, days: int, most: int) -> Ints:
        """Baskets from a few random days of the year up to `last_day`."""
        baskets = self.history.baskets
        found = baskets.returning(last_day - YEAR + 1, last_day)
        chosen = self.sample(np.unique(baskets.day[found]), days)
        return self.sample(found[np.isin(baskets.day[found], chosen)], most)

    def rehearsed(self, new: Ints) -> Ints:
        """For fine-tuning: older baskets to mix with the `new`, lest it chase one day."""
        assert self.since is not None
        return self.older(self.since, OLDER_DAYS, min(OLDER_FOR_EACH_NEW * len(new), MOST_NEW))

    def batches(self, values: Ints, size: int, epochs: int, fewest: int) -> list[Ints]:
        """A small shop gets more epochs from scratch, to make up the `fewest` steps."""
        count = -(-len(values) // size)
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
    def learn(self, lesson: Lesson) -> None:
        """Train from scratch, or go on from the current weights if `lesson.since` is set."""

    def fit(self, lesson: Lesson) -> None:
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(lesson.seed)
            self.learn(lesson)
        if not all(weights.isfinite().all() for weights in self.net.state_dict().values()):
            raise TrainingError("Training gave weights that are not finite numbers.")

    def grow(self, tokens: pa.Array, lesson: Lesson) -> None:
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


def choose_device(name: str) -> torch.device:
    if name == "cuda" and not torch.cuda.is_available():
        raise UsageError("The device is set to cuda, but PyTorch finds no GPU. Use --device auto.")
    return torch.device("cuda" if name != "cpu" and torch.cuda.is_available() else "cpu")


def descend(
    net: nn.Module,
    loss: Callable[[Any], Tensor],
    batches: Iterable[Any],
    optimisers: Sequence[torch.optim.Optimizer],
    rates: Sequence[float] | None = None,
) -> None:
    """One step for each batch. `rates`, if given, has a learning rate for each."""
    net.train()
    for number, batch in enumerate(batches):
        net.zero_grad()
        loss(batch).backward()
        for optimiser in optimisers:
            if rates:
                optimiser.param_groups[0]["lr"] = rates[number]
            optimiser.step()
    net.eval()


def rise_and_fall(rate: float, steps: int) -> list[float]:
    """Learning rates that rise to `rate` over a tenth of the steps, then fall to zero."""
    done = (np.arange(steps) + 0.5) / steps
    return (rate * np.minimum(done / 0.1, (1 - done) / 0.9)).tolist()
