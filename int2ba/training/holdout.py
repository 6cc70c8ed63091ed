"""Sets the latest days aside, so that a model is judged and calibrated on baskets new to it."""

import numpy as np

from int2ba.compute.arrays import Ints
from int2ba.data.history import History

BASKETS = 3000
SHARE = 0.15  # of a small shop's baskets
LONGEST = 28  # days
MOST_JUDGED = 10_000


def last_training_day(history: History, today: int) -> int:
    days = np.sort(history.baskets.day[history.baskets.returning(0, today - 1)])
    if not len(days):
        return today - 1
    held_out = max(1, min(BASKETS, int(SHARE * len(days))))
    return int(max(days[-held_out] - 1, days[-1] - LONGEST))


def thinned(baskets: Ints, most: int = MOST_JUDGED) -> Ints:
    """An even sample: a large shop has far more baskets than judging needs."""
    return baskets[:: -(-len(baskets) // most) or 1]
