"""Sets the latest days aside, so that a model is judged and calibrated on baskets new to it."""

import numpy as np

from int2ba.compute.arrays import Ints
from int2ba.data.history import History

BASKETS = 3000
SHARE = 0.15  # of a small shop's baskets
LONGEST = 28  # days
MOST_JUDGED = 10_000


def last_training_day(history: History, today: int) -> int:
    first_day = int(history.sales.open_day[0])
    counts = history.baskets.by_day(first_day, today - 1).returning
    if not counts.any():
        return today - 1
    held_out = max(1, min(BASKETS, int(SHARE * counts.sum())))
    return max(day_of_latest(counts, held_out) - 1, day_of_latest(counts, 1) - LONGEST) + first_day


def day_of_latest(counts: Ints, baskets: int) -> int:
    """Daily counts -> the place of the day on which the latest so many baskets begin."""
    return len(counts) - 1 - int(np.searchsorted(counts[::-1].cumsum(), baskets))


def thinned(baskets: Ints, most: int = MOST_JUDGED) -> Ints:
    """An even sample: a large shop has far more baskets than judging needs."""
    return baskets[:: -(-len(baskets) // most) or 1]
