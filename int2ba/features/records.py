"""Lets compiled code read and write numbers by name."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from int2ba.compute.arrays import Floats

Record = Any  # its fields are made at run time
Records = Any
Real = Any  # a float of either width


def record(names: Iterable[str], kind: type = np.float32) -> np.dtype:
    return np.dtype((np.record, [(name, kind) for name in names]))


def records(matrix: Floats, row: np.dtype) -> Records:
    """The rows of a float32 matrix as records. Writing to one writes to the other."""
    return matrix.view(row)[:, 0].view(np.recarray)
