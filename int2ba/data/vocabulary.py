"""Ids are text; the arrays use their positions in a sorted list."""

from bisect import bisect_left
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from int2ba.compute.arrays import Ints

FEW = 4  # times fewer values than ids


class Vocabulary:
    """Distinct ids in byte order. It can lie in a mapped file, so looking up builds no index."""

    def __init__(self, ids: pa.Array) -> None:
        self.ids = ids

    @classmethod
    def of(cls, *lists: pa.Array | pa.ChunkedArray) -> Self:
        distinct = [pc.unique(values.cast(pa.large_string())) for values in lists]
        together = distinct[0] if len(lists) == 1 else pa.concat_arrays(distinct).unique()
        return cls(together.drop_null().sort())

    def __len__(self) -> int:
        return len(self.ids)

    def __getitem__(self, position: int) -> str:
        return str(self.ids[position].as_py())

    def find(self, text: str) -> int:
        """The position of one id, or -1."""
        place = bisect_left(self, text)
        return place if place < len(self) and self[place] == text else -1

    def encode(self, values: pa.Array | pa.ChunkedArray) -> Ints:
        """The position of each value, or -1."""
        values = values.cast(pa.large_string())
        if FEW * len(values) > len(self) or not len(values):
            return np.array(pc.index_in(values, self.ids).fill_null(-1), np.int32)
        # Arrow indexes its second argument, which for millions of ids is slow and large.
        among = np.flatnonzero(pc.is_in(self.ids, values))
        found = pc.index_in(values, self.ids.take(among)).fill_null(-1)
        return np.append(among, -1).astype(np.int32)[np.array(found)]
