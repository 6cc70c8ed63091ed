"""Past queries with their answers, which training, the gate, calibration and `accuracy` take."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from int2ba.compute.arrays import Flags, Floats, Ints, row_numbers, spans
from int2ba.data.baskets import Baskets, Visits
from int2ba.data.lists import ItemLists
from int2ba.data.queries import Queries


@dataclass(frozen=True)
class Targets:
    queries: Queries
    bought: ItemLists  # what followed each, in item order

    @classmethod
    def of_visits(cls, baskets: Baskets, numbers: Ints) -> Self:
        """These baskets, each asked about on the night before it."""
        customer = baskets.owners(numbers)
        visits = Visits(customer, baskets.start[customer], numbers.astype(np.int64))
        start, lines = baskets.lines(numbers)
        queries = Queries(baskets, visits, baskets.day[numbers])
        return cls(queries, ItemLists(start, baskets.item[lines]))

    @classmethod
    def of_days(cls, baskets: Baskets, first_day: int, last_day: int) -> Self:
        """Every visit of a returning customer on these days."""
        return cls.of_visits(baskets, baskets.returning(first_day, last_day))

    @classmethod
    def within(cls, baskets: Baskets, customers: Ints, day: Ints | int, days: int) -> Self:
        """What these customers bought in so many days from `day`, which may be nothing."""
        queries = Queries.of_customers(baskets, customers, day)
        later = Queries.of_customers(baskets, customers, queries.day + days)
        start, lines = spans(*(baskets.line_start[q.visits.end] for q in (queries, later)))
        bought = ItemLists.of_pairs(len(customers), row_numbers(start), baskets.item[lines])
        return cls(queries, bought)

    @classmethod
    def joined(cls, parts: Sequence["Targets"]) -> Self:
        queries = Queries.joined([part.queries for part in parts])
        return cls(queries, ItemLists.joined([part.bought for part in parts]))

    def __len__(self) -> int:
        return len(self.queries)

    @property
    def day(self) -> Ints:
        return self.queries.day

    @property
    def customer(self) -> Ints:
        return self.queries.visits.customer

    @property
    def sizes(self) -> Ints:
        return self.bought.sizes

    def take(self, rows: Ints | slice) -> "Targets":
        return Targets(self.queries.take(rows), self.bought.take(rows))

    def where(self, kept: Flags) -> "Targets":
        return self.take(np.flatnonzero(kept))

    def asked_earlier(self, days: Ints | int) -> "Targets":
        """The same purchases, for plans that are so many days old."""
        asked, day = self.queries, self.day - days
        visits = asked.visits.before(asked.baskets, day)
        return Targets(replace(asked, visits=visits, day=day), self.bought)

    def as_guests(self, is_guest: Flags | bool = True) -> "Targets":
        """The same purchases, where nothing is known of these customers."""
        customer, first, end = self.queries.visits
        visits = Visits(np.where(is_guest, -1, customer), first, np.where(is_guest, first, end))
        return Targets(replace(self.queries, visits=visits), self.bought)

    def with_carts(self, share: Floats | float, random: np.random.Generator) -> "Targets":
        """Moves a random `share` of what was bought into a cart: rounded down, but at least one
        item of two or more."""
        start, sizes = self.bought.start, self.sizes
        row = row_numbers(start)
        place = np.empty(len(row), np.int64)
        place[np.lexsort((random.random(len(row)), row))] = np.arange(len(row)) - start[row]
        in_cart = place < np.maximum((sizes * share).astype(np.int64), sizes > 1)[row]
        queries = replace(self.queries, carts=self.bought.keep(in_cart))
        return Targets(queries, self.bought.keep(~in_cart))

    def hits(self, planned: Ints) -> Flags:
        """(targets, k) whether each planned item was bought."""
        row = np.repeat(np.arange(len(self)), planned.shape[1])
        return self.bought.contain(row, planned.ravel()).reshape(planned.shape)

    def repeats(self) -> Flags:
        """For each item bought, whether its query knew the customer to have bought it before."""
        baskets, (_, first, end) = self.queries.baskets, self.queries.visits
        row = row_numbers(self.bought.start).astype(np.int64)
        return np.isin((row << 32) + self.bought.item, _pairs(baskets, first, end))


def _pairs(baskets: Baskets, first: Ints, end: Ints) -> Ints:
    """Each line of the baskets [first, end) as one number: its row, then its item."""
    start, lines = spans(baskets.line_start[first], baskets.line_start[end])
    return (row_numbers(start).astype(np.int64) << 32) + baskets.item[lines]
