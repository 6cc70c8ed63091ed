"""How much more the rest did than a random control group, with an interval.

A gain fits the data if, once it is taken back from the rest, the group looks like any random one.
Takings are very uneven, so the largest customers are really redrawn and not taken to be normal.
"""

from typing import NamedTuple

import numpy as np

from int2ba.compute.arrays import Flags, Floats

DRAWS, LARGEST = 4000, 300
CONFIDENCE = 0.95
FOUR_IN_FIVE = 1.43  # half-widths of the interval: a gain that large is seen so often
STEPS = np.geomspace(1e-5, 5, 500)  # in the log of the ratio, to either side of the estimate


class Gain(NamedTuple):
    """Each is relative: 0.05 is 5% more."""

    lift: float
    low: float
    high: float
    smallest_seen: float


def gain(outcome: Floats, earlier: Floats, is_control: Flags) -> Gain | None:
    """For each customer: `earlier` has columns from before the groups were treated differently.
    None if the data sets no bounds."""
    parts = np.column_stack([outcome * is_control, outcome * ~is_control])
    known = np.column_stack([np.ones(len(outcome)), earlier / (earlier.std(axis=0) + 1e-9)])
    # With a ratio r, the surprises without the campaign are the first column + the second / r.
    surprise = parts - known @ np.linalg.lstsq(known.T @ known, known.T @ parts)[0]
    found = surprise[is_control].sum(axis=0)
    if not found[0] > 0 > found[1]:
        return None
    ratio = -found[1] / found[0]
    ratios = ratio * np.exp(np.concatenate([-STEPS[::-1], [0], STEPS]))
    undone = np.stack([np.ones_like(ratios), 1 / ratios])
    drawn = _random_groups(surprise, np.abs(surprise @ [1, 1 / ratio]), is_control.mean())
    least, most = np.quantile(drawn @ undone, [(1 - CONFIDENCE) / 2, (1 + CONFIDENCE) / 2], axis=0)
    fits = (least <= found @ undone) & (found @ undone <= most)
    if fits[-1]:
        return None
    fits[len(STEPS)] = True
    low, high = ratios[fits][[0, -1]]
    return Gain(
        *map(float, (ratio - 1, low - 1, high - 1, FOUR_IN_FIVE * (high - low) / 2 / ratio))
    )


def _random_groups(surprise: Floats, size: Floats, share: float) -> Floats:
    """(DRAWS, 2) their summed surprises."""
    random, order = np.random.default_rng(0), np.argsort(-size)
    largest, rest = surprise[order[:LARGEST]], surprise[order[LARGEST:]]
    spread = share * (1 - share) * rest.T @ rest
    redrawn = ((random.random((DRAWS, len(largest))) < share) - share) @ largest
    return redrawn + random.multivariate_normal([0, 0], spread, DRAWS, check_valid="ignore")
