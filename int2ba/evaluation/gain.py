"""How much more the rest did than a random control group, with an interval.

A gain fits the data if, once it is taken back from the rest, the group looks like any random one.
Takings are very uneven. So the largest are capped, but only after the gain is taken back, which
leaves its size as it is; and they are really redrawn, not taken to be normal.
"""

from functools import cache
from typing import NamedTuple

import numpy as np
from scipy.optimize import brentq

from int2ba.compute.arrays import Flags, Floats

DRAWS, LARGEST = 4000, 300
CAPPED = 0.99  # a quantile of those who bought anything
TAILS = (0.025, 0.975)
FOUR_IN_FIVE = 1.43  # half-widths of the interval: a gain that large is seen so often
WIDEST = np.log(100)  # of the ratios that are tried


class Gain(NamedTuple):
    """Each is relative: 0.05 is 5% more."""

    lift: float
    low: float
    high: float
    smallest_seen: float


def gain(outcome: Floats, earlier: Floats, is_control: Flags) -> Gain | None:
    """For each customer: `earlier` has columns from before the groups were treated differently.
    None if the data sets no bounds."""
    columns = [np.ones(len(outcome)), *map(_capped, earlier.T)]
    known = np.column_stack([column / (column.max() or 1) for column in columns])
    inverse, share = np.linalg.pinv(known.T @ known), is_control.mean()
    random = np.random.default_rng(0)
    drawn = (random.random((DRAWS, min(LARGEST, len(outcome)))) < share) - share
    normal = random.normal(0, np.sqrt(share * (1 - share)), DRAWS)

    @cache
    def beyond(log_ratio: float) -> Floats:
        """The group's surprise under that ratio, less that of a low, a usual and a high group."""
        untreated = _capped(np.where(is_control, outcome, outcome / np.exp(log_ratio)))
        surprise = untreated - known @ (inverse @ (untreated @ known))
        largest = np.sort(np.argpartition(-abs(surprise), drawn.shape[1] - 1)[:LARGEST])
        groups = drawn @ surprise[largest] + normal * np.linalg.norm(np.delete(surprise, largest))
        return surprise[is_control].sum() - np.insert(np.quantile(groups, TAILS), 1, 0)

    if not ((beyond(-WIDEST) < 0).all() and (beyond(WIDEST) > 0).all()):
        return None
    low, ratio, high = np.sort(
        np.exp([brentq(lambda x, n=n: beyond(x)[n], -WIDEST, WIDEST, xtol=1e-5) for n in range(3)])
    ).tolist()
    return Gain(ratio - 1, low - 1, high - 1, FOUR_IN_FIVE * (high - low) / 2 / ratio)


def _capped(values: Floats) -> Floats:
    some = values[values > 0]
    return np.minimum(values, np.quantile(some, CAPPED)) if len(some) else values
