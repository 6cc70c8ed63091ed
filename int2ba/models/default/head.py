"""The habit-and-trend head: a small network from a candidate's features to its score."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from int2ba.compute.arrays import Flags, Floats, Ints, offsets, row_numbers, spans
from int2ba.compute.devices import BatchSplitter, fast_precision, halves
from int2ba.training.loop import replayed_loop, rise_and_fall, train_loop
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
        inputs = features if features.dtype == fast else _padded(features, fast)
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


def _padded(features: Tensor, dtype: torch.dtype) -> Tensor:
    """The CPU's library compiles a bfloat16 kernel for each new shape, so only a few are used."""
    count = len(features)
    step = 1 << max(count.bit_length() - 4, 5)
    padded = features.new_empty(-(-count // step) * step, features.shape[1], dtype=dtype)
    padded[:count], padded[count:] = features, 0
    return padded


class Examples(NamedTuple):
    """Past baskets, each with all of its candidates that were bought and a sample of the rest."""

    start: Ints  # (baskets + 1,)
    size: Ints  # (baskets,) of the whole true basket
    features: Tensor  # (rows, features) in half precision, after log1p
    bought: Flags  # (rows,)
    stands_for: Floats  # (rows,) how many candidates each sampled row represents

    @classmethod
    @torch.no_grad()
    def joined(
        cls,
        parts: list["Examples"],
        device: torch.device | None = None,
        extend: Callable[[Tensor], Tensor] = lambda features: features,
    ) -> "Examples":
        """Empties `parts` as it goes, so that the features are never in memory twice.

        `extend` adds the columns that a later head reads from an earlier one.
        """
        start = offsets(np.concatenate([np.diff(part.start) for part in parts]))
        size, bought, stands_for = (
            np.concatenate([getattr(part, name) for part in parts])
            for name in ("size", "bought", "stands_for")
        )
        end, splitter = len(bought), BatchSplitter()
        features = halves(end, extend(parts[0].features[:1].to(device)).shape[1], device)

        def copy(some: Tensor, place: Tensor, pieces: list[slice]) -> None:
            for rows in pieces:
                place[rows] = extend(some[rows].to(device))

        while parts:
            last = parts.pop().features
            splitter.attempt(len(last), partial(copy, last, features[end - len(last) : end]))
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
    rates, context = rise_and_fall(rate, len(batches)), sampler.context
    features, blank = examples.features, len(examples.bought)
    # One more row, which counts for nothing, and an empty basket: these pad a batch.
    bought, stands_for, size, start = (
        torch.from_numpy(np.append(values, values.dtype.type(padding))).to(device)
        for values, padding in [
            (examples.bought, False),
            (examples.stands_for, 1e-30),
            (examples.size, 0),
            (examples.start, blank),
        ]
    )

    def summed(rows: Tensor, basket: Tensor, baskets: Tensor) -> Tensor:
        some = features.index_select(0, rows.clamp(max=blank - 1).to(features.device))
        score, label = head(some.to(device)), bought[rows].float()
        return summed_loss(Batch(score, label, stands_for[rows], basket, size[baskets]))

    def loss(batch: Ints) -> Tensor:
        first, rows = spans(examples.start[batch], examples.start[batch + 1])
        places = (rows, row_numbers(first), batch)
        return summed(*(torch.from_numpy(a).to(device).long() for a in places)) / len(batch)

    if not features.is_cuda or context.group.size > 1:
        work = context.progress(batches, "Learning habits")
        train_loop(head, loss, work, rates, DECAY, context.group)
        return

    widest, lengths = max(map(len, batches)), np.diff(examples.start)
    place = torch.arange(max(lengths[batch].sum() for batch in batches), device=device)

    def padded_loss(batch: Tensor) -> Tensor:
        end = (start[batch + 1] - start[batch]).cumsum(0)
        basket = torch.searchsorted(end, place, right=True).clamp(max=widest - 1)
        rows = torch.where(place < end[-1], (start[batch + 1] - end)[basket] + place, blank)
        return summed(rows, basket, batch) / (batch < count).sum()

    padded = np.stack([np.append(batch, [count] * widest)[:widest] for batch in batches])
    steps = context.progress(torch.from_numpy(padded).to(device).unbind(), "Learning habits")
    replayed_loop(head, padded_loss, steps, rates, DECAY)
