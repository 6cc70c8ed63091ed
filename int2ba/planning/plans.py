"""Planned baskets as arrays, and as the rows that users see."""

from collections.abc import Iterable
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from int2ba.compute.arrays import Floats, Ints
from int2ba.data.history import History
from int2ba.planning import reasons

RANKS = 20
NO_ITEM = -1


class Plans(NamedTuple):
    item: Ints  # (visits, k) best first; NO_ITEM after the last
    probability: Floats  # (visits, k)
    intention: Ints  # (visits, k) from 1; 0 for none
    reason: Ints  # (visits, k) packed facts
    size: Ints  # (visits,) how many of the first rows make the planned basket

    def take(self, rows: Ints | slice, k: int | None = None) -> "Plans":
        *tables, size = self
        return Plans._make([*(table[rows, :k] for table in tables), size[rows]])

    @classmethod
    def joined(cls, parts: Iterable["Plans"]) -> "Plans":
        return cls._make(np.concatenate(column) for column in zip(*parts, strict=True))

    def rows(
        self, history: History, pick: reasons.Pick = pa.Array.take
    ) -> tuple[Ints, dict[str, pa.Array]]:
        """One row for each planned item -> (its visit, the columns as users see them)."""
        listed = self.item != NO_ITEM
        visit, place = np.nonzero(listed)
        item, intention = pa.array(self.item[listed]), self.intention[listed]
        return visit, {
            "rank": pa.array(place.astype(np.int32) + 1),
            "item_id": pick(history.items.ids, item),
            "item_name": pick(history.catalogue["name"].chunk(0), item),
            "probability": pa.array(self.probability[listed].astype(np.float64).round(6)),
            "in_basket": pa.array(place < self.size[visit]),
            "intention": pa.array(intention.astype(np.int32), mask=intention == 0),
            "reason": reasons.worded(self.reason[listed], pick),
        }

    def records(self, history: History) -> list[list[dict[str, Any]]]:
        """The rows of each visit."""
        columns = self.rows(history)[1]
        values = zip(*(column.to_pylist() for column in columns.values()), strict=True)
        rows = (dict(zip(columns, row, strict=True)) for row in values)
        return [list(islice(rows, count)) for count in (self.item != NO_ITEM).sum(axis=1).tolist()]
