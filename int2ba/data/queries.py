"""The one form that a question takes, from training, the nightly batch and the endpoint alike."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from int2ba.compute.arrays import Floats, Ints
from int2ba.data.baskets import Baskets, Visits
from int2ba.data.lists import ItemLists

WEEK = 7  # days


@dataclass(frozen=True)
class Queries:
    """Each row asks what someone will buy: who, on which day, with what cart, among which items."""

    baskets: Baskets  # the history's own, or those of a request that brings its own
    visits: Visits  # who, and which of `baskets` are known of them
    day: Ints
    carts: ItemLists | None = None  # their items are never planned
    among: ItemLists | None = None  # in item order; without them the model chooses
    excluded: ItemLists | None = None  # items, and groups as `planning.exclusions` numbers them
    # With each one's chance of a visit in the WEEK from `day`, the question is what they will buy
    # in that week. Without, it is what they will buy if they come on `day`.
    visit_chance: Floats | None = None
    also: Ints | None = None  # items to add to the model's own choice, the same for all
    # Where one model is asked several things about the same visits, it may keep its work here.
    notes: dict[str, np.ndarray] | None = None

    @classmethod
    def of_customers(cls, baskets: Baskets, customers: Ints, day: Ints | int) -> Self:
        """Each knows the customer's baskets up to the night before its day."""
        days = np.broadcast_to(day, len(customers))
        return cls(baskets, baskets.next_visits(customers).before(baskets, days), days)

    @classmethod
    def joined(cls, parts: Sequence["Queries"]) -> Self:
        """They must be over the same baskets, and have the same kinds of list, for visits."""
        visits = Visits._make(map(np.concatenate, zip(*(p.visits for p in parts), strict=True)))
        carts, among, excluded = (
            ItemLists.joined(given) if (given := list(filter(None, kind))) else None
            for kind in zip(*(part._lists for part in parts), strict=True)
        )
        day = np.concatenate([part.day for part in parts])
        return cls(parts[0].baskets, visits, day, carts, among, excluded)

    def __len__(self) -> int:
        return len(self.day)

    def take(self, rows: Ints | slice) -> "Queries":
        carts, among, excluded = (some and some.take(rows) for some in self._lists)
        chance = None if self.visit_chance is None else self.visit_chance[rows]
        visits, day = self.visits.take(rows), self.day[rows]
        notes = self.notes and {name: note[rows] for name, note in self.notes.items()}
        return Queries(
            self.baskets, visits, day, carts, among, excluded, chance, self.also, notes or None
        )

    def noted(self, name: str, make: Callable[[], np.ndarray]) -> np.ndarray:
        """A row for each visit, which depends on nothing but the visit and its day."""
        notes = {} if self.notes is None else self.notes
        if name not in notes:
            notes[name] = make()
        return notes[name]

    @property
    def _lists(self) -> tuple[ItemLists | None, ...]:
        return self.carts, self.among, self.excluded
