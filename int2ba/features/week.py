"""What a question about the coming week adds."""

import numpy as np

from int2ba.compute.arrays import Floats
from int2ba.data.lists import ItemLists

FEATURES = {"visit_chance": "SCALE × the chance that they come at all in the week"}
SCALE = 1000


def describe(visit_chance: Floats, chosen: ItemLists, out: Floats) -> None:
    """Fills (candidates, FEATURES)."""
    out[:, 0] = np.repeat(SCALE * visit_chance, chosen.sizes)
