"""Array types, the compiler settings, and ragged rows held as one flat array plus offsets."""

from collections.abc import Callable
from typing import Any, cast

import numba
import numpy as np
from numpy.typing import NDArray

from int2ba.compute.code_cache import cache_folder

Ints = NDArray[np.signedinteger[Any]]
Floats = NDArray[np.floating[Any]]
Flags = NDArray[np.bool_]


NUMBA: Any = numba.config  # its names are made at run time
CACHE = cache_folder(NUMBA.CACHE_DIR)


def compiled[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile to machine code that is cached on disk and lets other threads run."""
    jit = numba.njit(
        cache=bool(CACHE), nogil=True, error_model="numpy", fastmath={"reassoc", "contract"}
    )
    # numba has one setting for all libraries, which it reads as it wraps a function.
    theirs, NUMBA.CACHE_DIR = NUMBA.CACHE_DIR, str(CACHE or "")
    try:
        return cast(Function, jit(function))
    finally:
        NUMBA.CACHE_DIR = theirs


def keep_freed_memory() -> None:
    """Once a large array has been freed, glibc reuses smaller ones and does not map them afresh."""
    np.empty(31 << 20, np.uint8)


def offsets(sizes: Ints) -> Ints:
    """Row sizes -> where each row starts, and where the last one ends."""
    start = np.zeros(len(sizes) + 1, np.int64)
    np.cumsum(sizes, out=start[1:])
    return start


def row_numbers(start: Ints) -> Ints:
    """Offsets -> the row of each element."""
    return np.repeat(np.arange(len(start) - 1, dtype=np.int32), np.diff(start))


def spans(first: Ints, last: Ints) -> tuple[Ints, Ints]:
    """The ranges [first, last) laid end to end -> (their offsets, their elements)."""
    sizes = last - first
    start = offsets(sizes)
    return start, np.arange(start[-1]) + np.repeat(first - start[:-1], sizes)


def descending(values: Floats) -> Ints:
    """Positions of float32 values of zero or more, largest first. Ties keep their order.

    Such floats order as their bits do, and a plain sort is several times as fast as a stable one.
    """
    keys = -(values.view(np.int32).astype(np.int64) << 32) + np.arange(len(values))
    return np.sort(keys).astype(np.int32)


def places_of_largest(values: Floats, most: int) -> tuple[Ints, int]:
    """Each value's place among the `most` largest over zero, or -1; and how many have one."""
    found = np.flatnonzero(values)
    found = found[descending(values[found])[:most]]
    place = np.full(len(values), -1, np.int32)
    place[found] = np.arange(len(found))
    return place, len(found)


@compiled
def keep_best(items: Ints, merit: Floats, limit: int) -> Ints:
    """Moves the `limit` items of most merit to the front, in their old order, and returns them.

    Ties go to the earlier item. The float32 merits, which are zero or more, are compared by their
    bits: bisecting for the bar has no branch to mispredict, unlike a partition.
    """
    if len(items) <= limit:
        return items
    keys, bar, above = merit.view(np.int32), np.int32(0), np.int32(0)
    for bit in range(30, -1, -1):
        higher, passing = np.int32(bar | 1 << bit), np.int32(0)
        for n in range(len(keys)):
            passing = np.int32(passing + (keys[n] >= higher))
        if passing >= limit:
            bar = higher
        else:
            above = passing
        if passing == limit:
            above = np.int32(0)
            break
    kept, ties = 0, limit - above
    for n in range(len(keys)):
        ties -= keys[n] == bar
        items[kept] = items[n]
        kept += (keys[n] > bar) | ((keys[n] == bar) & (ties >= 0))
    return items[:kept]


@compiled
def best_first(values: Floats, limit: int) -> Ints:
    """Positions of the `limit` largest values. Ties keep their order, so plans are repeatable."""
    size = min(limit, len(values))
    best = np.empty(size, np.int64)
    filled = 0
    for position in range(len(values)):
        value = values[position]
        if filled < size:
            filled += 1
        elif size == 0 or value <= values[best[size - 1]]:
            continue
        place = filled - 1
        while place > 0 and values[best[place - 1]] < value:
            best[place] = best[place - 1]
            place -= 1
        best[place] = position
    return best
