"""Customers' baskets as flat arrays, and the visits that we plan for."""

from typing import NamedTuple, Self

import numpy as np

from int2ba.compute.arrays import Flags, Floats, Ints, compiled, offsets, spans

# An outsize basket is this many times the size of the shop's large ones, and no usual size either.
OUTSIZE_TIMES, NEVER_OUTSIZE = 5, 100


class Baskets(NamedTuple):
    """Customers own runs of baskets in date order; baskets own runs of lines in item order."""

    start: Ints  # (customers + 1,) first basket
    day: Ints  # (baskets,)
    line_start: Ints  # (baskets + 1,) first line
    item: Ints  # (lines,)
    quantity: Floats  # (lines,)
    price: Floats  # (lines,) paid for one unit; 0 when unknown

    @classmethod
    def from_lines(
        cls, customers: int, customer: Ints, day: Ints, item: Ints, quantity: Floats, price: Floats
    ) -> Self:
        """Lines must be distinct, and sorted by customer, day and item."""
        opens = np.ones(len(item), np.bool_)
        opens[1:] = (customer[1:] != customer[:-1]) | (day[1:] != day[:-1])
        first_line = np.flatnonzero(opens)
        return cls(
            offsets(np.bincount(customer[first_line], minlength=customers)),
            day[first_line].astype(np.int32),
            np.append(first_line, len(item)),
            np.require(item, np.int32, ("C", "W")),
            np.require(quantity, np.float32, ("C", "W")),
            np.require(price, np.float32, ("C", "W")),
        )

    def only(self, kept: Flags) -> "Baskets":
        """The same customers, with only the baskets where `kept`."""
        start, lines = self.lines(np.flatnonzero(kept))
        first = np.append(0, kept.cumsum())[self.start]
        return Baskets(
            first, self.day[kept], start, self.item[lines], self.quantity[lines], self.price[lines]
        )

    def lines(self, baskets: Ints) -> tuple[Ints, Ints]:
        """(offsets, line numbers) of these baskets."""
        return spans(self.line_start[baskets], self.line_start[baskets + 1])

    def sizes(self, baskets: Ints) -> Ints:
        return self.line_start[baskets + 1] - self.line_start[baskets]

    def amounts(self) -> Floats:
        """(baskets,) what was paid, as far as it is known."""
        return _amounts(self)

    def ordinary(self, baskets: Ints) -> Ints:
        """These, less any as outsize as a test order of the whole catalogue. Such a basket stays in
        its customer's history, but says nothing about what sells, and nothing learns from it."""
        return baskets[self.sizes(baskets) <= self.largest_ordinary()] if len(baskets) else baskets

    def largest_ordinary(self) -> int:
        sample = np.arange(0, len(self.day), len(self.day) // 10_000 + 1)
        large = np.sort(self.sizes(sample))[99 * (len(sample) - 1) // 100]
        return max(NEVER_OUTSIZE, OUTSIZE_TIMES * int(large))

    def returning(self, first_day: int, last_day: int) -> Ints:
        """The ordinary baskets of these days, both included, but for each customer's first."""
        chosen = (self.day >= first_day) & (self.day <= last_day)
        chosen[self.start[:-1][np.diff(self.start) > 0]] = False
        return self.ordinary(np.flatnonzero(chosen))

    def owners(self, baskets: Ints) -> Ints:
        return np.searchsorted(self.start, baskets, side="right") - 1

    def next_visits(self, customers: Ints) -> "Visits":
        return Visits(customers, self.start[customers], self.start[customers + 1])


@compiled
def _amounts(baskets: Baskets) -> Floats:
    paid = np.zeros(len(baskets.day))
    for basket in range(len(paid)):
        for line in range(baskets.line_start[basket], baskets.line_start[basket + 1]):
            paid[basket] += np.float64(baskets.quantity[line]) * baskets.price[line]
    return paid


class Visits(NamedTuple):
    """Visits to plan for. Each sees only its customer's baskets [first, end)."""

    customer: Ints  # in the shop's history; -1 for a stranger
    first: Ints
    end: Ints

    def take(self, rows: Ints | slice) -> "Visits":
        return Visits(self.customer[rows], self.first[rows], self.end[rows])

    def before(self, baskets: Baskets, days: Ints) -> "Visits":
        """With only the baskets that were known on the night before each of these days."""
        end = self.end.copy()
        while (late := (end > self.first) & (baskets.day[end - 1] >= days)).any():
            end -= late
        return self._replace(end=end)

    def mean_size(self, baskets: Baskets) -> Floats:
        lines = baskets.line_start[self.end] - baskets.line_start[self.first]
        return np.maximum(lines / np.maximum(self.end - self.first, 1), 1.0)
