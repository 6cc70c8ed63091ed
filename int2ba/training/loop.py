"""Lowers a loss with AdamW: alone or in a group of processes, in batches that fit the device."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial

import numpy as np
import torch
from torch import Tensor, nn
from torch.optim.adamw import adamw

from int2ba.compute.arrays import Ints, keep_freed_memory
from int2ba.compute.devices import BatchSplitter
from int2ba.training.process_group import ALONE, ProcessGroup

REHEARSED = 2  # steps before a graph is recorded, in which the libraries set themselves up


class _AdamW:
    """Torch's fused step. Its optimiser classes import its compiler: a tenth of a usual night.

    Of a table with a sparse gradient, only the rows in the batch move.
    """

    def __init__(self, weights: Sequence[Tensor], decay: float) -> None:
        self._decay = decay
        self._states = [
            (w, torch.zeros_like(w), torch.zeros_like(w), torch.zeros((), device=w.device))
            for w in weights
        ]

    @torch.no_grad()
    def step(self, rate: float | Tensor) -> None:
        moving, gathered = [], []
        for weight, mean, square, steps in self._states:
            gradient, tables = weight.grad, [weight, mean, square]
            if gradient is None:
                continue
            if gradient.is_sparse:
                sparse = gradient.coalesce()
                rows, gradient = sparse.indices()[0], sparse.values()
                whole, tables = tables, [table.index_select(0, rows) for table in tables]
                gathered += [(table, rows, part) for table, part in zip(whole, tables, strict=True)]
            moving.append((*tables, gradient, steps))
        weights, means, squares, gradients, counts = map(list, zip(*moving, strict=True))
        adamw(
            *(weights, gradients, means, squares, [], counts),
            fused=True,
            capturable=isinstance(rate, Tensor),
            amsgrad=False,
            beta1=0.9,
            beta2=0.999,
            lr=rate,
            weight_decay=self._decay,
            eps=1e-8,
            maximize=False,
        )
        for table, rows, part in gathered:
            table.index_copy_(0, rows, part)


def train_loop(
    net: nn.Module,
    loss: Callable[[Ints], Tensor],
    batches: Iterable[Ints],
    rates: Iterable[float],
    decay: float = 0.0,
    group: ProcessGroup = ALONE,
) -> None:
    """One step for each batch, at its learning rate. `loss` is a mean over what it is given.

    A batch that does not fit in the device's memory goes in pieces, whose gradients add up.
    """
    weights = list(net.parameters())
    optimiser, splitter = _AdamW(weights, decay), BatchSplitter()

    def find_gradients(batch: Ints, pieces: list[slice]) -> None:
        for weight in weights:
            weight.grad = None
        for piece in pieces:
            (loss(batch[piece]) * (len(batch[piece]) / len(batch))).backward()

    keep_freed_memory()
    group.agree_on(net)
    net.train()
    for batch, rate in zip(batches, rates, strict=True):
        splitter.attempt(len(batch), partial(find_gradients, batch))
        group.average_gradients(weights)
        optimiser.step(rate)
    net.eval()


def replayed_loop(
    net: nn.Module,
    loss: Callable[[Tensor], Tensor],
    batches: Iterable[Tensor],
    rates: Iterable[float],
    decay: float = 0.0,
) -> None:
    """The same steps on one GPU, for a loss in which no shape changes and the host has no part.

    One step is recorded as a CUDA graph. Launching its kernels one by one would take far longer
    than they run.
    """
    weights = list(net.parameters())
    optimiser, rate = _AdamW(weights, decay), torch.zeros((), device=weights[0].device)
    graph, stream, batch = torch.cuda.CUDAGraph(), torch.cuda.Stream(), weights[0].new_empty(0)

    def step() -> None:
        loss(batch).backward()
        optimiser.step(rate)
        net.zero_grad()

    net.train().zero_grad()
    torch.cuda.synchronize()
    with torch.cuda.stream(stream):
        for done, (rows, next_rate) in enumerate(zip(batches, rates, strict=True)):
            batch = batch.copy_(rows) if done else rows.clone()
            rate.fill_(next_rate)
            if done == REHEARSED:
                with torch.cuda.graph(graph, stream=stream, capture_error_mode="thread_local"):
                    step()
            (step if done < REHEARSED else graph.replay)()
    torch.cuda.synchronize()
    net.eval()


def falling(rate: float, steps: int) -> list[float]:
    return np.linspace(rate, 0, steps, endpoint=False).tolist()


def rise_and_fall(rate: float, steps: int) -> list[float]:
    """Learning rates that rise to `rate` over a tenth of the steps, then fall to zero."""
    done = (np.arange(steps) + 0.5) / steps
    return (rate * np.minimum(done / 0.1, (1 - done) / 0.9)).tolist()
