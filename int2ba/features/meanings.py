"""What a trained model knows of each item: a vector, and the intention behind it."""

from typing import NamedTuple

from int2ba.compute.arrays import Floats, Ints

DIM = 48


class Meanings(NamedTuple):
    """Items that are bought with the same things have like vectors. Many may share one."""

    row: Ints  # (items,) in `vector`
    vector: Floats  # (rows, DIM) a one, then a part of length one, or of zero if nothing is known
    intention: Ints  # (items,) from 1; 0 for none
    intentions: int
