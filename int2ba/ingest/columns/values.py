"""Measures how the values of a staged column behave, and what that says of it."""

from functools import cache
from typing import Any, NamedTuple

from int2ba.database import step
from int2ba.ingest.staging import Staged

FIRST_ROWS = 200_000  # nearly always enough to show that a column is what it says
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


class Pair(NamedTuple):
    """Two columns, over the rows that have both."""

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
        self._staged.view("candidate", value=self._cell(place))
        return int(self._measure("named_lines", place)["lines"])

    def _profile(self, place: int) -> Profile:
        staged = self._staged
        staged.view(
            "candidate", "dated", value=self._cell(place), order_id="order_id", moment="moment"
        )
        first = Profile(**self._measure("profile", place, end=staged.first_row + FIRST_ROWS))
        is_doubtful = not first.recurring or first.is_always_new or first.is_like_staff
        if is_doubtful and staged.rows > FIRST_ROWS:
            return Profile(**self._measure("profile", place, end=staged.first_row + staged.rows))
        return first

    def _pair(self, ours: int, theirs: int) -> Pair:
        self._staged.view("candidate", value=self._cell(ours), other=self._cell(theirs))
        return Pair(**self._measure("pair", ours, rows=FIRST_ROWS))

    def _measure(self, name: str, place: int, **limits: int) -> Any:
        header = self._staged.table.names[place]
        return step(self._staged.db, f"extract/{name}", header=header, **limits)[0]

    def _cell(self, place: int) -> str:
        by_phone = self._phone is not None and self._staged.header.is_email(place)
        return f"coalesce(text{place}, text{self._phone})" if by_phone else f"text{place}"
