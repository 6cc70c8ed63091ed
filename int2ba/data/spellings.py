"""Finds an id again after a spreadsheet or a new system has changed its leading zeros or case."""

from typing import NamedTuple, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from int2ba.compute.arrays import Ints
from int2ba.data.history import History
from int2ba.data.vocabulary import Vocabulary
from int2ba.ids import PADDING


def loosely(ids: pa.Array | pa.ChunkedArray) -> pa.Array:
    """Equal for all spellings of one id."""
    return pc.utf8_ltrim(pc.utf8_lower(ids), PADDING)


class Spellings(NamedTuple):
    """A history's customers or items. Two that were in use at the same time are different ones."""

    known: Vocabulary
    start: Ints  # (ids + 1,) first row of `day`
    day: Ints  # ascending for each id

    @classmethod
    def of_customers(cls, history: History) -> Self:
        return cls(history.customers, history.baskets.start, history.baskets.day)

    @classmethod
    def of_items(cls, history: History) -> Self:
        return cls(history.items, history.sales.start, history.sales.day)

    def others(self, named: pa.Array | pa.ChunkedArray) -> pa.Table:
        """Rows of a `named` id and an `other` spelling of it that the history has."""
        named = Vocabulary.of(named).ids
        known = self.known.ids if len(named) else named
        pairs = pa.table({"named": named, "key": loosely(named)}).join(
            pa.table({"other": known, "key": loosely(known)}), "key", join_type="inner"
        )
        pairs = pairs.filter(pc.field("named") != pc.field("other")).drop_columns("key")
        (first, last), (since, until) = (self._in_use(pairs[name]) for name in ("named", "other"))
        return pairs.filter((since <= until) & ((last < since) | (until < first)))

    def _in_use(self, ids: pa.ChunkedArray) -> tuple[np.ndarray, np.ndarray]:
        """First and last days. One that was never used ends before any other begins."""
        place = self.known.encode(ids) if len(ids) else np.zeros(0, np.int32)
        first, end = self.start[place], self.start[place + 1]
        used = (place >= 0) & (end > first)
        return (
            np.where(used, self.day[first * used], np.inf),
            np.where(used, self.day[end - 1], -np.inf),
        )
