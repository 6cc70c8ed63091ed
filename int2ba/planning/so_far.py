"""Today's sales so far, as a correction to any model's scores."""

from typing import NamedTuple, Self

import numpy as np

from int2ba.compute.arrays import Floats, Ints, descending

# Baskets of an item, both sold and expected, times the root of a basket's size. On validation days,
# shops with larger baskets did better by trusting a few sales less.
IMAGINED = 3
CHANCE = 2  # standard deviations that do not count as a rush
LEAST_SURPRISE = np.log(1.5)
FEWEST_EXPECTED = 0.05
FOR_ANYONE = 0.25  # of such a share of the baskets
MOST_RISING = 12


class SoFar(NamedTuple):
    baskets: int
    sold: Ints  # (items,) in so many of them
    lift: Floats  # (items,) to add to a score

    @classmethod
    def of(cls, baskets: int, sold: Ints, judged: Ints, bought: Ints, expected: Floats) -> Self:
        """The `judged` items were `bought` in so many of some baskets, and `expected` in so many.
        More or less of everything is no news."""
        lift = np.zeros(len(sold), np.float32)
        expected = expected * (bought.sum() + 1) / (expected.sum() + 1)
        imagined = IMAGINED * np.sqrt((sold.sum() + 1) / (baskets + 1))
        ratio = (bought + imagined) / (expected + imagined)
        # That would hold back a rush on an item that hardly sold before, however plain it is.
        rush = (bought - CHANCE * np.sqrt(bought + 1)) / np.maximum(expected, FEWEST_EXPECTED)
        lift[judged] = np.log(np.maximum(ratio, rush))
        return cls(baskets, sold, lift)

    def corrected(self, item: Ints, score: Floats) -> Floats:
        """A rush reaches even those to whom the model gave the item no chance at all."""
        sold, lift = self.sold[item], self.lift[item]
        rush = (sold - CHANCE * np.sqrt(sold + 1)) * (lift > LEAST_SURPRISE) / self.baskets
        return np.maximum(score + lift, np.log((FOR_ANYONE * rush).clip(1e-30)), dtype="f4")

    def rising(self) -> Ints:
        """The best sellers among those that do far better than was expected."""
        items = np.flatnonzero(self.lift > LEAST_SURPRISE).astype(np.int32)
        return items[descending(self.sold[items].astype(np.float32))[:MOST_RISING]]
