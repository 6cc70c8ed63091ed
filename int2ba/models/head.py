"""The habit-and-trend head: a small network from a candidate's features to its score."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from int2ba.core.arrays import Flags, Floats, Ints, row_numbers, spans
from int2ba.models.learning import Lesson, descend

WIDTHS = (64, 32)
BATCH = 256  # baskets
DECAY = 0.05
POSITIVE_WEIGHT = 3.0
NEGATIVE_WEIGHT = 0.25
LOG_LOSS_SHARE = 0.3


class Head(nn.Module):
    mean: Tensor
    scale: Tensor

    def __init__(self, features: int) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros(features))
        self.register_buffer("scale", torch.ones(features))
        self.first = nn.Linear(features, WIDTHS[0])
        self.second = nn.Linear(*WIDTHS)
        self.last = nn.Linear(WIDTHS[1], 1)
        nn.init.constant_(self.last.bias, -3.0)

    def standardise_for(self, features: Tensor) -> None:
        self.mean.copy_(features.mean(dim=0))
        self.scale.copy_(1 / (features.std(dim=0, correction=0) + 0.05))

    def forward(self, features: Tensor) -> Tensor:
        """(n, features), after log1p -> (n,). Standardising is folded into the first layer."""
        weight = self.first.weight * self.scale
        hidden = functional.linear(features, weight, self.first.bias - weight @ self.mean)
        hidden = self.second(functional.silu(hidden, inplace=not self.training))
        return self.last(functional.silu(hidden, inplace=not self.training)).squeeze(1)


class Examples(NamedTuple):
    """Past baskets, each with all of its candidates that were bought and a sample of the rest."""

    start: Ints  # (baskets + 1,)
    size: Ints  # (baskets,) of the whole true basket
    features: Tensor  # (rows, features), after log1p
    bought: Flags  # (rows,)
    stands_for: Floats  # (rows,) how many candidates each sampled row represents


def train_head(
    head: Head, examples: Examples, lesson: Lesson, epochs: int, fewest_steps: int, rate: float
) -> None:
    """A softmax over each basket's candidates ranks them; log loss keeps the scores log-odds.

    A hit in a small basket moves NDCG and recall most, so it weighs most.
    """
    count, device = len(examples.size), head.mean.device
    steps = -(-count // BATCH)
    batches = [
        batch
        for _ in range(max(epochs, -(-fewest_steps // steps)))
        for batch in np.array_split(lesson.random.permutation(count), steps)
    ]
    features = examples.features.to(device)
    bought, stands_for = (
        torch.from_numpy(a).to(device) for a in (examples.bought, examples.stands_for)
    )
    worth = POSITIVE_WEIGHT * torch.from_numpy(examples.size).to(device).rsqrt()

    def loss(batch: Ints) -> Tensor:
        start, chosen = spans(examples.start[batch], examples.start[batch + 1])
        rows, basket, baskets = (
            torch.from_numpy(a).to(device).long() for a in (chosen, row_numbers(start), batch)
        )
        score = head(features.index_select(0, rows).float())
        label, many = bought[rows].float(), stands_for[rows]
        gain = label * worth[baskets][basket]
        total = score.new_full((len(batch),), 1e-9).index_add(
            0, basket, many * score.clamp(max=20).exp()
        )
        ranking = gain @ (total.log().index_select(0, basket) - score)
        weight = gain + (1 - label) * many * NEGATIVE_WEIGHT
        log_loss = functional.binary_cross_entropy_with_logits(
            score, label, weight, reduction="sum"
        )
        return (ranking + LOG_LOSS_SHARE * log_loss) / len(batch)

    descend(head, loss, batches, rate, DECAY, lesson, "Learning habits")
