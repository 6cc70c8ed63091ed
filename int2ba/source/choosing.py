"""Decides which column is the customer or the item, by its values as well as its name."""

from dataclasses import dataclass, field
from functools import cache, partial
from typing import NamedTuple

from int2ba.database import step
from int2ba.errors import DataError
from int2ba.settings import Column
from int2ba.source.names import (
    ITEMS_NAMES,
    MAY_BE_LINES,
    MAY_BE_STAFF,
    PEOPLES_NAMES,
    plain,
)
from int2ba.source.staging import Staged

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


class Pair(NamedTuple):
    """Two columns, over the rows that have both."""

    ours: int  # distinct values
    theirs: int
    pairs: int
    differing: int  # rows
    behind_zero: int  # the other's values where ours is 0


@dataclass
class Choice:
    place: int
    notes: list[str] = field(default_factory=list)
    zero_is_many: bool = False  # the id 0 goes with several people


class Chooser:
    def __init__(self, staged: Staged, column: Column, phone: int | None = None) -> None:
        self.staged, self.header, self.column, self.phone = staged, staged.header, column, phone
        self.of_customers = column == "user_id"
        self.profile, self.pair = cache(self._profile), cache(self._pair)
        self.is_a_name = partial(
            self.header.is_one_of, names=PEOPLES_NAMES if self.of_customers else ITEMS_NAMES
        )
        self.is_doubtful = partial(
            self.header.is_one_of, names=MAY_BE_STAFF if self.of_customers else MAY_BE_LINES
        )

    def choose(self, has_second_best: bool = False) -> Choice:
        """With `has_second_best`, rows without a value go by something else, so none is needed."""
        header, ranks = self.header, self.header.places(self.column)
        if self.column in header.chosen:
            return Choice(header.by_name(self.staged.table.name, self.column) or 0)
        filled = [kept for rank in ranks if (kept := [n for n in rank if self.profile(n).lines])]
        if not filled or (has_second_best and not set(filled[0]) <= set(ranks[0])):
            return Choice(ranks[0][0])
        if header.is_settled(self.column):
            return Choice(filled[0][0])

        places = [n for rank in filled for n in rank]
        faults = {n: fault for n in places if (fault := self._fault(n, places))}
        fit = [kept for rank in filled if (kept := [n for n in rank if n not in faults])]
        overruled = [n for n in places[: places.index(fit[0][0])] if n in faults] if fit else places
        if not fit or (self.is_a_name(fit[0][0]) and not all(map(self.is_doubtful, overruled))):
            raise self._not_what_it_says(overruled[0], faults[overruled[0]])

        choice = Choice(self._among_equals(fit[0]))
        choice.notes = [
            f"{self._quoted(n)} is not taken for {self.column}: it {faults[n]}."
            for n in faults
            if n in overruled or any(n in rank and choice.place in rank for rank in filled)
        ]
        for rival in (n for rank in fit for n in rank if n != choice.place):
            self._weigh(choice, rival)
        return choice

    def _fault(self, place: int, places: list[int]) -> str | None:
        """Why the values rule this column out, if they do."""
        if fault := self._own_fault(self.profile(place)):
            return fault
        own = self.profile(place)
        for rival in (n for n in places if n != place and not self._own_fault(self.profile(n))):
            theirs = self.profile(rival)
            if (
                not own.recurring
                and theirs.recurring >= MANY_CASES
                and self._may_overrule(place, rival)
            ):
                return self._never_recurs
            if self.is_doubtful(place) and self.of_customers:
                pair = self.pair(place, rival)
                if pair.theirs >= (3 if own.values == 1 else 5) * pair.ours > 0 and (
                    own.values == 1 or theirs.recurring
                ):
                    return f"stays the same for many values of {self._quoted(rival)}, as a clerk's id does"
            elif self.is_doubtful(place) and own.counting_orders > 1:
                return "numbers the lines of each order"
        return None

    def _own_fault(self, own: Profile) -> str | None:
        if (
            own.values >= MANY_VALUES
            and own.days >= MANY_DAYS
            and own.recurring <= own.values / 200
        ):
            return self._never_recurs
        if not self.of_customers:
            return "numbers the lines of each order" if own.counting_orders >= MANY_CASES else None
        is_always_there = own.days_of_a_value >= max(MANY_DAYS, own.days / 5)
        is_crowded = (
            own.values <= DOZENS and own.orders_a_day >= ORDERS_A_DAY and own.days >= MANY_DAYS
        )
        if own.lines >= 2 * MANY_VALUES and (
            is_crowded or (own.values <= HANDFUL and is_always_there)
        ):
            return f"has only {own.values} values in {own.days:,} days of sales, as a clerk's or a till's id does"
        return None

    @property
    def _never_recurs(self) -> str:
        return f"is new on every {'order' if self.of_customers else 'line'}"

    def _may_overrule(self, place: int, rival: int) -> bool:
        """Two people can share a name, and two sizes of a shirt do."""
        return self.is_doubtful(place) or not (self.is_a_name(rival) or self.is_doubtful(rival))

    def _among_equals(self, places: list[int]) -> int:
        ours = [n for n in places if self.header.names[n] == self.column]
        best = (ours or places)[0]
        for rival in (n for n in places if n != best):
            pair = self.pair(best, rival)
            is_one_to_one = pair.pairs <= 1.02 * min(pair.ours, pair.theirs)
            if not pair.pairs or (pair.differing and not (ours and is_one_to_one)):
                raise self.header.which(self.staged.table.name, self.column, places)
        return best

    def _weigh(self, choice: Choice, rival: int) -> None:
        """Asks if a column with a less telling name has more telling values."""
        own, theirs = self.profile(choice.place), self.profile(rival)
        pair, other, why = self.pair(choice.place, rival), self._quoted(rival), ""
        if not own.recurring and theirs.recurring and 1 < pair.theirs < pair.ours:
            if self._may_overrule(choice.place, rival):
                why = f"the first {self._never_recurs}, and the second is not"
        elif (
            self.of_customers
            and self.is_doubtful(choice.place)
            and pair.theirs >= 1.5 * pair.ours > 0
        ):
            why = "the first stays the same for several values of the second, as a clerk's id does"
        if self.of_customers and not self.is_doubtful(rival):
            choice.zero_is_many |= pair.behind_zero > 1
            more = self._named_lines(rival) / max(self._named_lines(choice.place), 1)
            if more >= 2 and theirs.lines >= MANY_CASES and not self.is_a_name(rival):
                why = "the second names the customer on at least twice as many rows"
            elif more > 1.05:
                choice.notes.append(
                    f"{other} names a customer on more rows than {self._quoted(choice.place)}. To "
                    f"plan for those too, set source.columns.user_id = {other}."
                )
        if why:
            raise self.header.which(
                self.staged.table.name, self.column, [choice.place, rival], f": {why}"
            )

    def _named_lines(self, place: int) -> int:
        self.staged.view("candidate", value=self._cell(place))
        return int(step(self.staged.db, "extract/named_lines")[0]["lines"])

    def _not_what_it_says(self, place: int, fault: str) -> DataError:
        return DataError(
            f"{self.staged.table.name}: {self._quoted(place)} does not look like the "
            f"{'customer' if self.of_customers else 'item'}: it {fault}. "
            f"{self.header.setting(self.column)} If this one is right after all, name it there. If "
            "the right one is in another file, join the two in a .sql file."
        )

    def _quoted(self, place: int) -> str:
        return f'"{self.header.names[place]}"'

    def _cell(self, place: int) -> str:
        by_phone = self.phone is not None and "email" in plain(self.header.names[place])
        return f"coalesce(text{place}, text{self.phone})" if by_phone else f"text{place}"

    def _profile(self, place: int) -> Profile:
        staged = self.staged
        staged.view("candidate", value=self._cell(place))
        for rows in (FIRST_ROWS, staged.rows):
            [row] = step(
                staged.db,
                "extract/profile",
                end=staged.first_row + rows,
                header=self.header.names[place],
            )
            found = Profile(**row)
            if rows >= staged.rows or (found.recurring and not self._own_fault(found)):
                break
        return found

    def _pair(self, ours: int, theirs: int) -> Pair:
        self.staged.view("candidate", value=self._cell(ours), other=self._cell(theirs))
        [row] = step(
            self.staged.db, "extract/pair", most=FIRST_ROWS, header=self.header.names[ours]
        )
        return Pair(**row)
