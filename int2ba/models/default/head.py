"""The habit-and-trend head: a small network from a candidate's features to its score."""

import mmap
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from int2ba.compute.arrays import Flags, Floats, Ints, offsets, row_numbers, spans
from int2ba.compute.devices import fast_precision, resident
from int2ba.training.loop import rise_and_fall, train_loop
from int2ba.training.sampler import Sampler

WIDTHS = (64, 32)
BATCH = 256  # baskets
FEWEST_STEPS = 40
DECAY = 0.05
POSITIVE_WEIGHT = 3.0
NEGATIVE_WEIGHT = 0.25
LOG_LOSS_SHARE = 0.3


class Head(nn.Module):
    """Corrects a first guess at the log-odds: the last feature plus `offset`.

    It starts from no correction, so a small shop or an unheard-of habit still gets a sane score.
    The feature at `floor`, plus `offset`, is a soft floor. A shop's past may hold no campaign to
    learn from, and without it the head would then miss the first.
    """

    mean: Tensor
    scale: Tensor

    def __init__(self, features: int, offset: float = 0.0, floor: int | None = None) -> None:
        super().__init__()
        self._offset, self._floor = offset, floor
        self.register_buffer("mean", torch.zeros(features))
        self.register_buffer("scale", torch.ones(features))
        self.first = nn.Linear(features, 2 * WIDTHS[0])
        self.second = nn.Linear(WIDTHS[0], WIDTHS[1])
        self.last = nn.Linear(WIDTHS[1], 1)
        nn.init.zeros_(self.last.weight)
        nn.init.constant_(self.last.bias, offset)

    def standardise_for(self, features: Tensor) -> None:
        features = features[:: len(features) // 200_000 + 1].float()
        self.mean.copy_(features.mean(dim=0))
        self.scale.copy_(1 / (features.std(dim=0, correction=0) + 0.05))

    def forward(self, features: Tensor) -> Tensor:
        """(n, features), after log1p -> (n,). Standardising is folded into the first layer.

        The two wide layers run in the device's fast precision. The score is float32.
        """
        count, fast = len(features), fast_precision(features.device)
        # The CPU's library compiles a kernel for each new shape, so only a few shapes are used.
        step = 1 << max(count.bit_length() - 4, 5)
        inputs = features.new_empty(-(-count // step) * step, features.shape[1], dtype=fast)
        inputs[:count], inputs[count:] = features, 0

        weight = (self.first.weight * self.scale).to(fast)
        bias = (self.first.bias - weight.float() @ self.mean).to(fast)
        # Gated units, because the evidence multiplies: a habit counts only as far as it is due.
        gate, value = (
            functional.linear(inputs, *half)
            for half in zip(weight.chunk(2), bias.chunk(2), strict=True)
        )
        gated = functional.silu(gate, inplace=not self.training).mul_(value)
        hidden = functional.linear(gated, self.second.weight.to(fast), self.second.bias.to(fast))
        hidden = functional.silu(hidden[:count].float(), inplace=not self.training)
        score = hidden @ self.last.weight[0] + self.last.bias + features[:, -1]
        if self._floor is None:
            return score
        least = features[:, self._floor].float().expm1().log() + self._offset
        return torch.logaddexp(score, least.clamp(min=-50))


class Examples(NamedTuple):
    """Past baskets, each with all of its candidates that were bought and a sample of the rest."""

    start: Ints  # (baskets + 1,)
    size: Ints  # (baskets,) of the whole true basket
    features: Tensor  # (rows, features) in half precision, after log1p
    bought: Flags  # (rows,)
    stands_for: Floats  # (rows,) how many candidates each sampled row represents

    @classmethod
    def joined(cls, parts: list["Examples"]) -> "Examples":
        """Empties `parts` as it goes, so that the features are never in memory twice."""
        start = offsets(np.concatenate([np.diff(part.start) for part in parts]))
        size, bought, stands_for = (
            np.concatenate([getattr(part, name) for part in parts])
            for name in ("size", "bought", "stands_for")
        )
        # Mapped memory goes back to the system when freed. The heap would keep it.
        end, width = len(bought), parts[0].features.shape[1]
        memory = mmap.mmap(-1, 2 * (end + 1) * width, flags=mmap.MAP_PRIVATE)
        features = torch.frombuffer(memory, dtype=torch.float16).view(-1, width)[:end]
        while parts:
            last = parts.pop().features
            features[end - len(last) : end] = last
            end -= len(last)
        return cls(start, size, features, bought, stands_for)


class Batch(NamedTuple):
    """Some examples' rows."""

    score: Tensor
    label: Tensor
    stands_for: Tensor
    basket: Tensor  # each row's place in `size`
    size: Tensor  # (baskets,)


def ranking_loss(batch: Batch) -> Tensor:
    """A softmax over each basket's candidates ranks them; log loss keeps the scores log-odds.

    A hit in a small basket moves NDCG and recall most, so it weighs most.
    """
    score, label, many, basket, size = batch
    gain = label * (POSITIVE_WEIGHT * size.clamp(min=1).rsqrt())[basket]
    total = score.new_full(size.shape, 1e-9).index_add(0, basket, many * score.clamp(max=20).exp())
    ranking = gain @ (total.log().index_select(0, basket) - score)
    weight = gain + (1 - label) * many * NEGATIVE_WEIGHT
    log_loss = functional.binary_cross_entropy_with_logits(score, label, weight, reduction="sum")
    return ranking + LOG_LOSS_SHARE * log_loss


def chance_loss(batch: Batch) -> Tensor:
    """For chances that hold across customers. Here every row, bought or not, says how many it
    would stand for if it had not been, and the odds are corrected for that sampling."""
    odds = batch.score + batch.stands_for.log()
    return functional.binary_cross_entropy_with_logits(odds, batch.label, reduction="sum")


def train_head(
    head: Head,
    examples: Examples,
    sampler: Sampler,
    epochs: int,
    rate: float,
    summed_loss: Callable[[Batch], Tensor] = ranking_loss,
) -> None:
    count, device = len(examples.size), head.mean.device
    batches = sampler.batches(count, BATCH, epochs, FEWEST_STEPS)
    features = resident(examples.features, device)
    bought, stands_for, size = (
        torch.from_numpy(a).to(device)
        for a in (examples.bought, examples.stands_for, examples.size)
    )

    def loss(batch: Ints) -> Tensor:
        start, chosen = spans(examples.start[batch], examples.start[batch + 1])
        rows, basket, baskets = (
            torch.from_numpy(a).to(device).long() for a in (chosen, row_numbers(start), batch)
        )
        score = head(features.index_select(0, rows.to(features.device)).to(device))
        scored = Batch(score, bought[rows].float(), stands_for[rows], basket, size[baskets])
        return summed_loss(scored) / len(batch)

    work = sampler.context.progress(batches, "Learning habits")
    train_loop(head, loss, work, rise_and_fall(rate, len(batches)), DECAY, sampler.context.group)
