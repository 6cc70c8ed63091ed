"""Draws the targets that a model learns from, and cuts them into batches."""

import numpy as np
import torch

from int2ba.compute.arrays import Ints
from int2ba.compute.devices import scale_of
from int2ba.data.targets import Targets
from int2ba.training.context import TrainingContext
from int2ba.training.holdout import day_of_latest

QUARTER, YEAR = 91, 365
MOST_NEW = 20_000
FULL_SAMPLE = 300_000  # baskets; the most that any network takes from a shop at scale 1
OLDER_DAYS = 12
OLDER_FOR_EACH_NEW = 6


class Sampler:
    """All members of a process group draw the same samples, and each takes its `share` of them.

    So a draw whose size depends on a member's share must come from `own_random`.
    """

    def __init__(self, context: TrainingContext, device: torch.device) -> None:
        self.context, self._baskets = context, context.history.baskets
        group, through = context.group, context.through
        self.random = np.random.default_rng([context.seed, through])
        self.own_random = self.random.spawn(group.size)[group.rank]
        # Samples and batches grow together, where the shop has the baskets and we the hardware.
        # The number of steps stays what the learning rates were chosen for.
        filled = (
            int(self._baskets.by_day(through - QUARTER, through).returning.sum()) // FULL_SAMPLE
        )
        self.scale = max(1, min(scale_of(device) * group.size, filled))

    def recent(self, most: int, days: int = YEAR) -> Targets:
        """Up to `most` visits, times the scale, out of the last `days`.

        Where there are more, they come from fewer, later days, but never from less than a quarter.
        """
        through, most = self.context.through, most * self.scale
        counts = self._baskets.by_day(first_day := through - days + 1, through).returning
        if counts.sum() > most:
            first_day = max(
                first_day, min(first_day + day_of_latest(counts, most), through - QUARTER)
            )
        return self._visits(self._baskets.returning(first_day, through), most)

    def unseen(self) -> Targets:
        """For fine-tuning: the visits that the weights have not seen."""
        assert self.context.since is not None
        new = self._baskets.returning(self.context.since + 1, self.context.through)
        return self._visits(new, MOST_NEW * self.scale)

    def rehearsed(self, new: Targets) -> Targets:
        """For fine-tuning: visits of a few older days to mix with the `new`, lest it chase one."""
        last_day = self.context.since
        assert last_day is not None
        counts = self._baskets.by_day(first_day := last_day - YEAR + 1, last_day).returning
        days = last_day - self._drawn(np.flatnonzero(counts[::-1]), OLDER_DAYS)
        most = min(OLDER_FOR_EACH_NEW * len(new), MOST_NEW * self.scale)
        return self._visits(self._baskets.returning(first_day, last_day, days), most)

    def some_of(self, targets: Targets, most: int) -> Targets:
        return targets.take(self._drawn(np.arange(len(targets)), most))

    def share(self, targets: Targets) -> Targets:
        """This member's part."""
        return targets.take(self.context.group.share(np.arange(len(targets))))

    def batch_size(self, usual: int) -> int:
        """For one member."""
        return -(-usual * self.scale // self.context.group.size)

    def batches(self, rows: int, size: int, epochs: int, fewest: int) -> list[Ints]:
        """Of row numbers. A small shop gets more epochs from scratch, for the `fewest` steps."""
        count = -(-rows // self.batch_size(size))
        epochs = max(epochs, fewest // count) if self.context.since is None else epochs
        shuffled = (self.random.permutation(rows) for _ in range(epochs))
        return [batch for epoch in shuffled for batch in np.array_split(epoch, count)]

    def _visits(self, numbers: Ints, most: int) -> Targets:
        return Targets.of_visits(self._baskets, self._drawn(numbers, most))

    def _drawn(self, values: Ints, most: int) -> Ints:
        if len(values) <= most:
            return values
        return np.sort(self.random.choice(values, most, replace=False))
