"""Measures how the values of a staged column behave, and what that says of it."""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

from int2ba.database import step
from int2ba.ingest.kept.ledger import Row
from int2ba.ingest.staging import Staged

ENOUGH_TO_COMPARE = 20_000  # rows that have both of two columns
# How much it takes to rule a column out. With less, rivals that disagree are a question.
MANY_VALUES, MANY_DAYS, MANY_CASES = 100, 14, 20
# A shop's clerks, tills or branches: a handful, or a few dozen that each have many orders a day.
HANDFUL, DOZENS, ORDERS_A_DAY = 10, 50, 4


class Profile(NamedTuple):
    lines: int  # that have a value
    values: int
    recurring: int  # values seen on more than one day
    days: int
    days_of_a_value: float
    orders_a_day: float  # of one value
    counting_orders: int  # if it runs 1, 2, 3 down nearly every order: how many there are

    @property
    def is_always_new(self) -> bool:
        is_ample = self.values >= MANY_VALUES and self.days >= MANY_DAYS
        return is_ample and self.recurring <= self.values / 200

    @property
    def is_like_staff(self) -> bool:
        is_always_there = self.days_of_a_value >= max(MANY_DAYS, self.days / 5)
        is_crowded = self.orders_a_day >= ORDERS_A_DAY and self.days >= MANY_DAYS
        return self.lines >= 2 * MANY_VALUES and (
            (self.values <= HANDFUL and is_always_there) or (self.values <= DOZENS and is_crowded)
        )

    @property
    def is_doubtful(self) -> bool:
        return not self.recurring or self.is_always_new or self.is_like_staff


class Pair(NamedTuple):
    """Two columns, over the rows that have both."""

    lines: int
    ours: int  # distinct values
    theirs: int
    pairs: int
    differing: int  # rows

    @property
    def is_one_to_one(self) -> bool:
        return self.pairs <= 1.02 * min(self.ours, self.theirs)


class Values:
    """Columns go by their places. With `phone`, that column fills the gaps in one of emails."""

    def __init__(self, staged: Staged, phone: int | None = None) -> None:
        self._staged, self._phone = staged, phone
        self.profile, self.pair = cache(self._profile), cache(self._pair)
        self.named_lines = cache(self._named_lines)

    def _named_lines(self, place: int) -> int:
        staged, cell = self._staged, self._cell(place)
        staged.view_by_part("candidate", value=cell)
        rows = step(staged.db, "extract/named_lines", header=staged.table.names[place])
        return sum(row["lines"] for row in staged.table.recall.of_every_part(f"named {cell}", rows))

    def _profile(self, place: int) -> Profile:
        cell = self._cell(place)
        self._staged.view("candidate", "dated", value=cell, order_id="order_id", moment="moment")
        return Profile(
            **self._measure("profile", place, cell, lambda found: not Profile(**found).is_doubtful)
        )

    def _pair(self, ours: int, theirs: int) -> Pair:
        cells = {"value": self._cell(ours), "other": self._cell(theirs)}
        self._staged.view("candidate", **cells)
        return Pair(
            **self._measure("pair", ours, cells, lambda found: found["lines"] >= ENOUGH_TO_COMPARE)
        )

    def _measure(self, name: str, place: int, of: object, will_do: Callable[[Row], bool]) -> Row:
        db, header = self._staged.db, self._staged.table.names[place]
        return self._staged.first_rows(
            f"{name} {of}",
            lambda end: step(db, f"extract/{name}", header=header, end=end)[0],
            will_do,
        )

    def _cell(self, place: int) -> str:
        by_phone = self._phone is not None and self._staged.header.is_email(place)
        return f"coalesce(text{place}, text{self._phone})" if by_phone else f"text{place}"
