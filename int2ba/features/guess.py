"""A rough chance of a purchase, made from the other groups, which the head learns to correct."""

import numpy as np

from int2ba.compute.arrays import compiled
from int2ba.features.past import Past
from int2ba.features.records import Record
from int2ba.features.trend import SCALE

FEATURES = {
    "guess": "GUESS_SCALE × ((its 2-day + 28-day share) / 3 + its share of their baskets of late)",
    "least": "GUESS_SCALE × SURGE_ODDS × its surge, over the root of their mean_size",
    "paced_guess": "guess × pace, since no habit holds once an item has left the shelf",
}
GUESS_SCALE = 10_000
SURGE_ODDS = 8  # on the head's scale, about 70% of yesterday's surge comes again


@compiled
def finish(row: Record, past: Past) -> None:
    from_shop = np.float32(GUESS_SCALE * (row.share_2 + row.share_28) / (3 * SCALE))
    row.guess = from_shop + GUESS_SCALE * row.days_90 / (past.days_90 + 4)
    row.least = GUESS_SCALE * SURGE_ODDS * row.surge / SCALE / np.sqrt(max(row.mean_size, 1))
    row.paced_guess = row.guess * row.pace
