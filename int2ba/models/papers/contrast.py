"""The contrasting baskets of Wang et al. (2020), eq. 13. The paper does not say how it draws them.

Evenly drawn items are so unpopular that best sellers clear the margin, and learning stops there.
Items drawn by popularity cancel popularity, which a plan needs. So they are drawn from the model's
own beliefs: a softmax over its utilities for that customer, which has both in proportion.
"""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from int2ba.compute.arrays import Floats, Ints, offsets, row_numbers

CONTRASTS = 8  # for each true basket; 3% better than one on validation days, in the same time
POOL = 512  # draws that stand in for the catalogue during one step
TEMPERING = 0.75  # of sales, so that a pool has most best sellers and some rare items too


class Pool(NamedTuple):
    item: Ints  # distinct
    log_weight: Floats  # undoes each item's chance of being in the pool


class Contrasts:
    def __init__(self, bought: Ints, items: int, random: np.random.Generator) -> None:
        """`bought` has a number below `items` for each line of the training baskets."""
        self._chance = (np.bincount(bought, minlength=items) + 1.0) ** TEMPERING
        self._bounds, self._random = self._chance.cumsum()[:-1] / self._chance.sum(), random

    def pool(self) -> Pool:
        drawn = np.searchsorted(self._bounds, self._random.random(POOL))
        item, times = np.unique(drawn, return_counts=True)
        return Pool(item, np.log(times / self._chance[item]))

    def utilities(self, pool: Pool, utility: Tensor, sizes: Ints) -> Tensor:
        """(visits, pool) items' utilities -> (visits, CONTRASTS) those of baskets of `sizes`.

        An item may be drawn twice, or be in the true basket, where it cancels.
        """
        visits, width = utility.shape
        belief = (utility.detach().cpu() + torch.from_numpy(pool.log_weight)).softmax(dim=1)
        # Each visit's beliefs sum to one, so visit n owns [n, n + 1) of their running total.
        visit = row_numbers(offsets(sizes)).astype(np.int64)[:, None]
        points = visit + self._random.random((len(visit), CONTRASTS))
        place = (np.searchsorted(belief.numpy().cumsum(), points) - visit * width).clip(
            0, width - 1
        )
        cell = (visit * CONTRASTS + np.arange(CONTRASTS)) * width + place
        times = np.bincount(cell.ravel(), minlength=visits * CONTRASTS * width)
        baskets = torch.from_numpy(times).to(utility).view(visits, CONTRASTS, width)
        return (baskets @ utility[:, :, None]).squeeze(2)
