"""Some items for each of many rows, such as each query's cart."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from int2ba.compute.arrays import Flags, Ints, compiled, offsets, row_numbers, spans


class ItemLists(NamedTuple):
    start: Ints  # (rows + 1,)
    item: Ints

    @classmethod
    def empty(cls, rows: int) -> "ItemLists":
        return cls(np.zeros(rows + 1, np.int64), np.zeros(0, np.int32))

    @classmethod
    def of(cls, lists: Sequence[Ints]) -> "ItemLists":
        sizes = np.array([len(items) for items in lists])
        return cls(offsets(sizes), np.concatenate(lists).astype(np.int32))

    @classmethod
    def of_pairs(cls, rows: int, row: Ints, item: Ints) -> "ItemLists":
        """Each list holds its items once, in item order."""
        pairs = np.unique((row.astype(np.int64) << 32) + item)
        return cls(offsets(np.bincount(pairs >> 32, minlength=rows)), pairs.astype(np.int32))

    @classmethod
    def repeated(cls, items: Ints, rows: int) -> "ItemLists":
        return cls(np.arange(rows + 1) * len(items), np.tile(items.astype(np.int32), rows))

    @classmethod
    def joined(cls, parts: Sequence["ItemLists"]) -> "ItemLists":
        sizes = np.concatenate([part.sizes for part in parts])
        return cls(offsets(sizes), np.concatenate([part.item for part in parts]))

    @property
    def sizes(self) -> Ints:
        return np.diff(self.start)

    @property
    def row(self) -> Ints:
        """Of each item."""
        return row_numbers(self.start)

    def plus(self, other: "ItemLists") -> "ItemLists":
        """Each row with the items of both, in item order."""
        row, item = np.append(self.row, other.row), np.append(self.item, other.item)
        return self.of_pairs(len(self.start) - 1, row, item)

    def take(self, rows: Ints | slice) -> "ItemLists":
        start, chosen = spans(self.start[:-1][rows], self.start[1:][rows])
        return ItemLists(start, self.item[chosen])

    def keep(self, kept: Flags) -> "ItemLists":
        """Only the items where `kept`, which has one flag for each."""
        return ItemLists(np.append(0, kept.cumsum())[self.start], self.item[kept])

    def contain(self, row: Ints, item: Ints) -> Flags:
        """Whether each `item` is in the list of its `row`. The lists must be in item order."""
        return _contain(self.start, self.item, row, item)


@compiled
def _contain(start: Ints, listed: Ints, row: Ints, item: Ints) -> Flags:
    found = np.empty(len(item), np.bool_)
    for n in range(len(item)):
        low, size = start[row[n]], start[row[n] + 1] - start[row[n]]
        while size > 1:
            half = size // 2
            low, size = low + half * (listed[low + half] <= item[n]), size - half
        found[n] = size > 0 and listed[low] == item[n]
    return found
