"""Past baskets cut in two, for learning and for judging how a cart is completed."""

import numpy as np

from int2ba.compute.arrays import Floats, Ints, row_numbers
from int2ba.data.baskets import Baskets
from int2ba.data.lists import ItemLists


def carts_from(
    baskets: Baskets, chosen: Ints, share: Floats | float, random: np.random.Generator
) -> ItemLists:
    """A random `share` of each basket's items, rounded down, but at least one of two or more."""
    start, lines = baskets.lines(chosen)
    row = row_numbers(start)
    place = np.empty(len(lines), np.int64)
    place[np.lexsort((random.random(len(lines)), row))] = np.arange(len(lines)) - start[row]
    size = np.maximum((np.diff(start) * share).astype(np.int64), np.diff(start) > 1)
    return ItemLists(start, baskets.item[lines]).keep(place < size[row])
