"""Lets several processes train one network, each on its share of every batch."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, distributed, nn

from int2ba.compute.arrays import Ints


@dataclass(frozen=True)
class ProcessGroup:
    """This process's place in `torch.distributed`'s default group."""

    rank: int = 0
    size: int = 1

    def share(self, values: Ints) -> Ints:
        """This member's part. All parts are equally long, so all members take as many steps."""
        return np.resize(values, -(-len(values) // self.size) * self.size)[self.rank :: self.size]

    def agree_on(self, net: nn.Module) -> None:
        if self.size > 1:
            for values in net.state_dict().values():
                distributed.broadcast(values, 0)

    def average_gradients(self, weights: Sequence[Tensor]) -> None:
        if self.size > 1:
            own = [torch.zeros_like(w) if w.grad is None else w.grad.to_dense() for w in weights]
            flat = torch.cat([gradient.flatten() for gradient in own]) / self.size
            distributed.all_reduce(flat)
            for weight, mean in zip(weights, flat.split([g.numel() for g in own]), strict=True):
                weight.grad = mean.view_as(weight)


ALONE = ProcessGroup()
