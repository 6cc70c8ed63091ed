"""The Dynamic Basket Planner of Wang et al. (2020), section 4.3."""

import numpy as np

from int2ba.compute.arrays import Floats, Ints, best_first, compiled


@compiled
def plan_baskets(utility: Floats, candidates: Ints, size: int) -> Ints:
    """-> (visits, size): the basket with the highest utility that the paper's search finds.

    `utility` is (visits, items): each item's term in eq. 12. `candidates` is (visits, m * H): the
    best H items of each intention, which may repeat.
    """
    size = min(size, utility.shape[1])
    planned = np.empty((len(utility), size), np.int64)
    for visit in range(len(utility)):
        best, pool = best_first(utility[visit], size), np.unique(candidates[visit])
        # Eq. 12 is a sum over items. So if the best items can all be reached, they are the answer.
        if np.isin(best, pool).all():
            planned[visit] = best
        else:
            planned[visit] = beam_search(utility[visit], best, pool)
    return planned


@compiled
def beam_search(utility: Floats, seeds: Ints, pool: Ints) -> Ints:
    """Starts K baskets from `seeds`. Each step adds every item of `pool` to each, and keeps K."""
    size = len(seeds)
    pool = pool[np.argsort(-utility[pool], kind="mergesort")]
    beams, worth = seeds.reshape(size, 1).copy(), utility[seeds].astype(np.float64)
    for length in range(1, size):
        # An extension past a basket's own best K could not be among the best K of all.
        reach = min(len(pool), size + length)
        gains = (worth.reshape(-1, 1) + utility[pool[:reach]]).ravel()
        longer, longer_worth = np.empty((size, length + 1), np.int64), np.empty(size)
        kept = 0
        for choice in np.argsort(-gains, kind="mergesort"):
            beam, item = beams[choice // reach], pool[choice % reach]
            if _holds(beam, item):
                continue
            longer[kept, :length], longer[kept, length] = beam, item
            longer[kept].sort()
            longer_worth[kept] = gains[choice]
            kept += not _repeats(longer, kept)
            if kept == size:
                break
        beams, worth = longer[:kept], longer_worth[:kept]
    return beams[0]


@compiled
def _holds(basket: Ints, item: int) -> bool:
    for held in basket:  # noqa: SIM110 (numba compiles no generator here)
        if held == item:
            return True
    return False


@compiled
def _repeats(baskets: Ints, row: int) -> bool:
    """Whether the same set of items was reached before, in another order."""
    for earlier in range(row):
        place = 0
        while place < baskets.shape[1] and baskets[earlier, place] == baskets[row, place]:
            place += 1
        if place == baskets.shape[1]:
            return True
    return False
