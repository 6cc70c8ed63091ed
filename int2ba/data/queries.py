"""The one form that a question takes, from training, the nightly batch and the endpoint alike."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from int2ba.compute.arrays import Ints
from int2ba.data.baskets import Baskets, Visits
from int2ba.data.lists import ItemLists


@dataclass(frozen=True)
class Queries:
    """Each row asks what someone will buy: who, on which day, with what cart, among which items."""

    baskets: Baskets  # the history's own, or those of a request that brings its own
    visits: Visits  # who, and which of `baskets` are known of them
    day: Ints
    carts: ItemLists | None = None  # their items are never planned
    among: ItemLists | None = None  # in item order; without them the model chooses
    excluded: ItemLists | None = None  # items, and groups as `planning.exclusions` numbers them

    @classmethod
    def of_customers(cls, baskets: Baskets, customers: Ints, day: Ints | int) -> Self:
        """Each knows the customer's baskets up to the night before its day."""
        days = np.broadcast_to(day, len(customers))
        return cls(baskets, baskets.next_visits(customers).before(baskets, days), days)

    @classmethod
    def joined(cls, parts: Sequence["Queries"]) -> Self:
        """They must be over the same baskets, and have the same kinds of list."""
        visits = Visits._make(map(np.concatenate, zip(*(p.visits for p in parts), strict=True)))
        lists = (
            ItemLists.joined(given) if (given := list(filter(None, kind))) else None
            for kind in zip(*(part._lists for part in parts), strict=True)
        )
        return cls(parts[0].baskets, visits, np.concatenate([p.day for p in parts]), *lists)

    def __len__(self) -> int:
        return len(self.day)

    def take(self, rows: Ints | slice) -> "Queries":
        lists = (some and some.take(rows) for some in self._lists)
        return Queries(self.baskets, self.visits.take(rows), self.day[rows], *lists)

    @property
    def _lists(self) -> tuple[ItemLists | None, ...]:
        return self.carts, self.among, self.excluded
