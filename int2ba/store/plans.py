"""A night's plans on disk, in parts, so that neither writing nor reading holds them all."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, count
from pathlib import Path

import numpy as np

from int2ba.compute.arrays import offsets
from int2ba.compute.storage import map_arrays, reading, save_arrays
from int2ba.planning.plans import Plans

PART = 32_768  # customers, roughly


def save_plans(folders: Sequence[Path], blocks: Iterable[Sequence[Plans]]) -> None:
    """`blocks` cover the customers in order, and each has plans for every folder."""
    for folder in folders:
        folder.mkdir()
    held, customers, number = [], 0, count()
    for block in chain(blocks, [None]):
        if block:
            held.append(block)
            customers += len(block[0].size)
        if held and (not block or customers >= PART):
            name = f"{next(number):06}"
            for folder, part in zip(folders, zip(*held, strict=True), strict=True):
                save_arrays(folder / name, Plans.joined(part)._asdict())
            held, customers = [], 0


def parts_in(folder: Path) -> list[Path]:
    return sorted(folder.glob("[0-9]*"))


def mapped_part(part: Path) -> Plans:
    return Plans(**map_arrays(part))


class StoredPlans:
    def __init__(self, folder: Path, customers: int) -> None:
        with reading(folder):
            self._folders = parts_in(folder)
            self._parts = list(map(mapped_part, self._folders))
            self._first = offsets(np.array([len(part.size) for part in self._parts], np.int64))
            if self._first[-1] != customers:
                raise ValueError("a part is missing")

    def __iter__(self) -> Iterator[tuple[int, Plans]]:
        """Each part, after the number of its first customer."""
        return zip(self._first[:-1].tolist(), self._parts, strict=True)

    def of(self, customers: np.ndarray) -> Plans:
        """The plans of one or more customers, who must be in ascending order."""
        return Plans.joined(self._parts[n].take(rows) for n, rows in self._by_part(customers))

    def sample(self, customers: np.ndarray) -> Plans:
        """The same for many from all over the shop, holding only one part's pages at a time."""
        by_part = self._by_part(customers)
        return Plans.joined(mapped_part(self._folders[n]).take(rows) for n, rows in by_part)

    def _by_part(self, customers: np.ndarray) -> Iterator[tuple[int, np.ndarray]]:
        cuts = np.searchsorted(customers, self._first)
        for n in np.flatnonzero(np.diff(cuts)).tolist():
            yield n, customers[cuts[n] : cuts[n + 1]] - self._first[n]
