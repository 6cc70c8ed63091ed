"""Customers' baskets as flat arrays, and the visits that we plan for."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from int2ba.compute.arrays import Flags, Floats, Ints, compiled, offsets, spans
from int2ba.compute.blocks import in_turn, shards
from int2ba.compute.storage import Arrays, joined_pieces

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

    @classmethod
    def joined(cls, parts: Iterable["Baskets"], folder: Path | None = None) -> Self:
        """The customers of one part after those of another. With `folder`, they are saved there."""

        def pieces() -> Iterator[Arrays]:
            baskets = lines = 0
            for number, part in enumerate(parts):
                ends = slice(min(number, 1), None)
                yield part._replace(
                    start=part.start[ends] + baskets, line_start=part.line_start[ends] + lines
                )._asdict()
                baskets, lines = baskets + len(part.day), lines + len(part.item)

        return cls(**joined_pieces(pieces(), folder))

    def shards(self) -> list[slice]:
        """Runs of customers, each with few enough lines to work on in memory."""
        return shards(self.line_start[self.start])

    def shard(self, customers: slice) -> "Baskets":
        """Only these customers, numbered from zero. No line is copied."""
        start = self.start[customers.start : customers.stop + 1]
        line_start = self.line_start[start[0] : start[-1] + 1]
        lines = slice(line_start[0], line_start[-1])
        return Baskets(
            start - start[0],
            self.day[start[0] : start[-1]],
            line_start - line_start[0],
            self.item[lines],
            self.quantity[lines],
            self.price[lines],
        )

    def by_shard(self) -> Iterator[tuple[slice, "Baskets"]]:
        return ((customers, self.shard(customers)) for customers in in_turn(self.shards()))

    def of_customers(self, customers: Ints) -> "Baskets":
        """A copy with only these customers, who must be in ascending order."""
        return self.joined(self.shards_of(customers))

    def shards_of(self, customers: Ints) -> Iterator["Baskets"]:
        """The same, a shard at a time."""
        cuts = customers.searchsorted([rows.stop for rows in self.shards()[:-1]])
        for some in in_turn(np.split(customers, cuts)):
            start, baskets = spans(self.start[some], self.start[some + 1])
            yield _copied(self, baskets)._replace(start=start)

    def only(self, kept: Flags) -> "Baskets":
        """The same customers, with only the baskets where `kept`."""
        first = np.append(0, kept.cumsum())[self.start]
        return _copied(self, np.flatnonzero(kept))._replace(start=first)

    def lines(self, baskets: Ints) -> tuple[Ints, Ints]:
        """(offsets, line numbers) of these baskets."""
        return spans(self.line_start[baskets], self.line_start[baskets + 1])

    def sizes(self, baskets: Ints) -> Ints:
        return self.line_start[baskets + 1] - self.line_start[baskets]

    def amounts(self, largest: float = np.inf) -> Floats:
        """(baskets,) what was paid, as far as it is known; 0 for one with more lines."""
        paid = np.empty(len(self.day))
        for customers, shard in self.by_shard():
            paid[self.start[customers.start] : self.start[customers.stop]] = _amounts(shard) * (
                np.diff(shard.line_start) <= largest
            )
        return paid

    def ordinary(self, baskets: Ints) -> Ints:
        """These, less any as outsize as a test order of the whole catalogue. Such a basket stays in
        its customer's history, but says nothing about what sells, and nothing learns from it."""
        return baskets[self.sizes(baskets) <= self.largest_ordinary()]

    def largest_ordinary(self) -> int:
        sample = np.arange(0, len(self.day), len(self.day) // 10_000 + 1)
        if not len(sample):
            return NEVER_OUTSIZE
        large = np.sort(self.sizes(sample))[99 * (len(sample) - 1) // 100]
        return max(NEVER_OUTSIZE, OUTSIZE_TIMES * int(large))

    def returning(self, first_day: int, last_day: int, among: Ints | None = None) -> Ints:
        """The ordinary baskets of these days, both included, but for each customer's first."""
        counts = self.by_day(first_day, last_day).returning
        if among is not None:
            counts = counts * np.isin(np.arange(first_day, last_day + 1), among)
        return _returning(self, first_day, counts, self.largest_ordinary())

    def by_day(self, first_day: int, last_day: int) -> "DayCounts":
        days = max(last_day - first_day + 1, 0)
        return _by_day(self, first_day, days, self.largest_ordinary())

    def owners(self, baskets: Ints) -> Ints:
        return np.searchsorted(self.start, baskets, side="right") - 1

    def next_visits(self, customers: Ints) -> "Visits":
        return Visits(customers, self.start[customers], self.start[customers + 1])


class DayCounts(NamedTuple):
    """Of the ordinary baskets, for each of some days in a row."""

    returning: Ints  # baskets other than a customer's first
    lines: Ints


@compiled
def _by_day(baskets: Baskets, first_day: int, days: int, largest: int) -> DayCounts:
    returning, lines = np.zeros(days, np.int64), np.zeros(days, np.int64)
    for customer in range(len(baskets.start) - 1):
        first = baskets.start[customer]
        for basket in range(baskets.start[customer + 1] - 1, first - 1, -1):
            day = baskets.day[basket] - first_day
            if day < 0:
                break
            size = baskets.line_start[basket + 1] - baskets.line_start[basket]
            if day < days and size <= largest:
                returning[day] += basket > first
                lines[day] += size
    return DayCounts(returning, lines)


@compiled
def _returning(baskets: Baskets, first_day: int, counts: Ints, largest: int) -> Ints:
    """Those of the days that have a count."""
    left = counts.sum()
    found = np.empty(left, np.int64)
    for customer in range(len(baskets.start) - 2, -1, -1):
        for basket in range(baskets.start[customer + 1] - 1, baskets.start[customer], -1):
            day = baskets.day[basket] - first_day
            if day < 0:
                break
            if (
                day < len(counts)
                and counts[day]
                and (baskets.line_start[basket + 1] - baskets.line_start[basket] <= largest)
            ):
                left -= 1
                found[left] = basket
    return found


@compiled
def _copied(baskets: Baskets, chosen: Ints) -> Baskets:
    """Its `start` is for the caller to replace."""
    line_start = np.zeros(len(chosen) + 1, np.int64)
    line_start[1:] = (baskets.line_start[chosen + 1] - baskets.line_start[chosen]).cumsum()
    item, end = np.empty(line_start[-1], np.int32), 0
    quantity, price = np.empty(len(item), np.float32), np.empty(len(item), np.float32)
    for basket in chosen:
        for line in range(baskets.line_start[basket], baskets.line_start[basket + 1]):
            item[end], price[end] = baskets.item[line], baskets.price[line]
            quantity[end] = baskets.quantity[line]
            end += 1
    return Baskets(baskets.start, baskets.day[chosen], line_start, item, quantity, price)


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
