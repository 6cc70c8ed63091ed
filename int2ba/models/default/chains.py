"""The paper's coupled chains, one for each intention: which will the next basket serve?

The chains share their weights and read only counts and days, so they fit any set of intentions.
"""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from int2ba.compute.arrays import Floats, Ints, row_numbers
from int2ba.data.targets import Targets
from int2ba.features.intention import COURSE, Courses, courses
from int2ba.features.meanings import Meanings
from int2ba.models.intentions import CoupledIntentionUnit, run_chains
from int2ba.training.loop import rise_and_fall, train_loop
from int2ba.training.sampler import Sampler

DIM, HIDDEN = 4, 16
BATCH, FEWEST_STEPS, RATE = 128, 100, 0.02
FEW_NUMBERS = 8192  # so that a layer's time goes by its calls to torch


class Narrow(nn.Linear):
    """With only a few columns, the work is faster if each lies in one piece of memory."""

    def forward(self, input: Tensor) -> Tensor:
        if input.numel() < FEW_NUMBERS:
            return super().forward(input)
        columns = self.weight @ input.movedim(-1, 0).flatten(1)
        columns = columns if self.bias is None else columns.add_(self.bias[:, None])
        return columns.unflatten(1, input.shape[:-1]).movedim(0, -1)


class Chains(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.first_state = Narrow(len(COURSE), DIM)
        self.unit = CoupledIntentionUnit(3, DIM, linear=Narrow)
        self.hidden = Narrow(len(COURSE) + DIM, HIDDEN)
        self.last = Narrow(HIDDEN, 1)

    def forward(self, seen: Courses) -> Tensor:
        """-> (visits, intentions) log-odds."""
        whole, steps = (torch.from_numpy(part - 1).to(self.last.bias.device) for part in seen[:2])
        state = run_chains(self.unit, steps, seen.real, self.first_state(whole))
        return self.last(self.hidden(torch.cat([whole, state], dim=-1)).relu()).squeeze(-1)


def demand_for(meanings: Meanings, demand: Floats | Ints) -> Floats:
    """(items,) demand -> (intentions,) their shares of it."""
    summed = np.bincount(meanings.intention, demand, meanings.intentions + 1)
    return summed[1:] / (summed.sum() + 1e-9)


def train_chains(net: Chains, meanings: Meanings, sampler: Sampler, targets: Targets) -> None:
    if not meanings.intentions:
        return
    demand = demand_for(meanings, np.bincount(targets.bought.item, minlength=len(meanings.row)))
    targets = sampler.share(targets)
    asked, bought = targets.queries, targets.bought
    seen = courses(asked.baskets, asked.visits, asked.day, meanings, demand)
    served = np.zeros((len(targets), meanings.intentions + 1), np.float32)
    served[row_numbers(bought.start), meanings.intention[bought.item]] = 1

    def loss(batch: Ints) -> Tensor:
        odds = net(Courses._make(part[batch] for part in seen))
        label = torch.from_numpy(served[batch, 1:]).to(odds.device)
        return functional.binary_cross_entropy_with_logits(odds, label)

    batches = sampler.batches(len(targets), BATCH, 1, FEWEST_STEPS)
    train_loop(net, loss, batches, rise_and_fall(RATE, len(batches)), group=sampler.context.group)
