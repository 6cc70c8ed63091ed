"""What each customer mostly shops for. Like the reasons, it is a fact from the history."""

import numpy as np

from int2ba.compute.arrays import Ints, best_first, compiled
from int2ba.data.baskets import Baskets
from int2ba.data.lists import ItemLists

MAIN_INTENTIONS, HALF_LIFE = 3, 90


@compiled
def main_intentions(baskets: Baskets, intention: Ints) -> ItemLists:
    """For each customer, those with most of their lines, later ones counting more."""
    count = len(baskets.start) - 1
    start, main = np.zeros(count + 1, np.int64), np.empty(count * MAIN_INTENTIONS, np.int32)
    lines = np.zeros(intention.max() + 1)
    for customer in range(count):
        first, end = baskets.start[customer], baskets.start[customer + 1]
        lines[:] = 0
        for basket in range(first, end):
            weight = 0.5 ** ((baskets.day[end - 1] - baskets.day[basket]) / HALF_LIFE)
            for line in range(baskets.line_start[basket], baskets.line_start[basket + 1]):
                lines[intention[baskets.item[line]]] += weight
        lines[0], filled = 0, start[customer]
        for number in best_first(lines, MAIN_INTENTIONS):
            main[filled] = number
            filled += lines[number] > 0
        start[customer + 1] = filled
    return ItemLists(start, main[: start[-1]])
