"""Intention2Basket's equations as one would first write them: padded batches and dense Adam.

It sees the same baskets in the same batches as `int2ba-paper`, starts and draws its contrasts in
the same way, and is only there to be timed.
"""

import numpy as np
import torch
from torch import Tensor, cat, nn

from int2ba.compute.arrays import Ints, row_numbers
from int2ba.data.lists import ItemLists
from int2ba.data.targets import Targets
from int2ba.models.papers.contrast import Contrasts
from int2ba.models.papers.intention2basket import (
    DIM,
    MARGIN,
    RATE,
    SCALE,
    TEMPERATURE,
    Intention2Basket,
)
from int2ba.models.papers.sequence import ECHO, MEMORY, Known
from int2ba.training.loop import falling
from int2ba.training.sampler import Sampler


class PlainNetwork(nn.Module):
    def __init__(self, items: int, intentions: int) -> None:
        super().__init__()
        self.items = nn.Embedding(items + 1, DIM, padding_idx=0)
        self.filter = nn.Linear(DIM, intentions, bias=False)
        self.reset, self.keep, self.influence = (nn.Linear(2 * DIM, DIM) for _ in range(3))
        self.attention, self.candidate = nn.Linear(DIM, 1), nn.Linear(3 * DIM, DIM)
        with torch.no_grad():
            self.items.weight *= SCALE
            self.filter.weight *= SCALE
            self.keep.bias.add_(MEMORY)
            self.candidate.weight[:, 2 * DIM :] = ECHO * torch.eye(DIM)

    def actions(self, baskets: Tensor) -> Tensor:
        """(n, items), padded with zero -> (n, intentions, DIM). Eqs. 1 and 2."""
        embedded = self.items(baskets)
        return (self.filter(embedded) / TEMPERATURE).softmax(dim=-1).mT @ embedded

    def forward(self, actions: Tensor, real: Tensor) -> Tensor:
        """Eqs. 3 to 10."""
        h = torch.zeros_like(actions[:, 0])
        for a, counts in zip(actions.unbind(1), real.unbind(1), strict=True):
            r, z = self.reset(cat([h, a], -1)).sigmoid(), self.keep(cat([h, a], -1)).sigmoid()
            weighted = self.attention(h).softmax(dim=1) * h
            others = weighted.sum(dim=1, keepdim=True) - weighted
            gamma = self.influence(cat([others, a], -1)).sigmoid()
            candidate = self.candidate(cat([r * h, gamma * others, a], -1)).tanh()
            h = torch.where(counts[:, None, None], z * h + (1 - z) * candidate, h)
        return h


def _padded(bags: ItemLists) -> Tensor:
    row = row_numbers(bags.start)
    table = np.zeros((len(bags.start) - 1, max(np.diff(bags.start).max(), 1)), np.int64)
    table[row, np.arange(len(row)) - bags.start[row]] = bags.item + 1
    return torch.from_numpy(table)


class PlainPaper(Intention2Basket):
    name = "plain-paper"

    def train_on(
        self, sampler: Sampler, known: Known, targets: Targets, batches: list[Ints]
    ) -> None:
        net = PlainNetwork(len(known.items), self.intention_count)
        optimiser = torch.optim.Adam(net.parameters(), RATE)
        sold = known.renumbered(targets.bought).item
        contrasts = Contrasts(sold, len(known.items), sampler.own_random)
        for chosen, rate in zip(batches, falling(RATE, len(batches)), strict=True):
            batch, pool = targets.take(chosen), contrasts.pool()
            seen, real = known.past(batch.queries, self.window)
            true = known.renumbered(batch.bought)
            past = net.actions(_padded(seen)).unflatten(0, real.shape)
            state = net(past, torch.from_numpy(real)).flatten(1)
            pooled = net.actions(torch.from_numpy(pool.item + 1)[:, None]).flatten(1)
            other = contrasts.utilities(pool, state @ pooled.T, true.sizes)
            bought = (net.actions(_padded(true)).flatten(1) * state).sum(dim=1, keepdim=True)
            optimiser.param_groups[0]["lr"] = rate
            optimiser.zero_grad()
            (MARGIN + other - bought).relu().mean().backward()
            optimiser.step()
