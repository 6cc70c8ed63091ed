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

QUARTER = 91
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

    def targets(self, days: int, most: int) -> Ints:
        """Up to `most` baskets to learn from, out of the last `days` days.

        Where there are more, they come from fewer, later days, but never from less than a quarter.
        """
        baskets = self.history.baskets
        found = baskets.returning(self.through - days + 1, self.through)
        if len(found) > most:
            first_day = min(np.sort(baskets.day[found])[-most], self.through - QUARTER)
            found = found[baskets.day[found] >= first_day]
        return self.sample(found, most)

    def new_and_older(self, most: int, older_days: int, days: int) -> Ints:
        """For fine-tuning: baskets that the weights have not seen, and some days that they have."""
        assert self.since is not None
        baskets = self.history.baskets
        new = self.sample(baskets.returning(self.since + 1, self.through), most)
        older = baskets.returning(self.through - days + 1, self.since)
        older = older[
            np.isin(baskets.day[older], self.sample(np.unique(baskets.day[older]), older_days))
        ]
        return np.append(self.sample(older, OLDER_FOR_EACH_NEW * len(new)), new)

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
    batches: Sequence[Any],
    rate: float,
    decay: float,
    lesson: Lesson,
    description: str,
) -> None:
    """AdamW over `batches`, with a rate that rises for a tenth of them and then falls to zero."""
    optimiser = torch.optim.AdamW(net.parameters(), weight_decay=decay, fused=True)
    net.train()
    for number, batch in enumerate(lesson.progress(batches, description)):
        done = (number + 0.5) / len(batches)
        optimiser.param_groups[0]["lr"] = rate * min(done / 0.1, (1 - done) / 0.9)
        optimiser.zero_grad()
        loss(batch).backward()
        optimiser.step()
    net.eval()
