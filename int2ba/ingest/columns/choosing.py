"""Decides which column is the customer or the item, by its values as well as its name."""

from collections.abc import Iterator
from typing import ClassVar, NamedTuple

from int2ba.errors import DataError
from int2ba.ingest.columns.names import ITEMS_NAMES, MAY_BE_LINES, MAY_BE_STAFF, PEOPLES_NAMES
from int2ba.ingest.columns.values import MANY_CASES, Values
from int2ba.ingest.staging import Staged
from int2ba.settings import Column

# Shares of the rows that name a customer in another column alone: worth a question, or a note.
MUCH_TRADE, SOME_TRADE = 0.2, 0.02


class Choice(NamedTuple):
    place: int
    notes: tuple[str, ...] = ()


class Chooser:
    """Rules out what the values plainly contradict, and takes the best name of the rest."""

    column: ClassVar[Column]
    noun: ClassVar[str]
    always_new: ClassVar[str]
    mere_names: ClassVar[set[str]]  # which two people, or two sizes of a shirt, can share
    doubtful_names: ClassVar[set[str]]  # which often mean something else

    def __init__(self, staged: Staged, phone: int | None = None) -> None:
        self.file, self.header = staged.table.name, staged.header
        self.values = Values(staged, phone)

    def choose(self, may_be_empty: bool = False) -> Choice:
        """`may_be_empty` if rows without a value go by something else."""
        header, ranks = self.header, self.header.places(self.column)
        if self.column in header.chosen:
            return Choice(self._among_equals(ranks[0]))
        filled = [rank for r in ranks if (rank := [n for n in r if self.values.profile(n).lines])]
        if not filled or (may_be_empty and filled[0][0] not in ranks[0]):
            return Choice(ranks[0][0])
        if header.is_settled(self.column):
            return Choice(filled[0][0])

        places = [n for rank in filled for n in rank]
        faults = {n: fault for n in places if (fault := self._fault(n, places))}
        beaten: list[int] = []
        for rank in filled:
            beaten += [n for n in rank if n in faults]
            if fit := [n for n in rank if n not in faults]:
                break
        if not fit or (self._is_a_name(fit[0]) and not all(map(self._is_doubtful, beaten))):
            raise DataError(
                f"{self.file}: {self._quoted(beaten[0])} does not look like the {self.noun}: it "
                f"{faults[beaten[0]]}. {header.setting(self.column)} If this one is right after "
                "all, name it there. If the right one is in another file, join the two in a .sql "
                "file."
            )
        best = self._among_equals(fit)
        notes = [f"{self._quoted(n)} is not the {self.noun}: it {faults[n]}." for n in beaten]
        for rival in (n for n in places if n != best and n not in faults):
            if why := next(self._doubts(best, rival), None):
                raise header.which(self.file, self.column, [best, rival], f": {why}")
            notes += self._notes(best, rival)
        return Choice(best, tuple(notes))

    def _fault(self, place: int, places: list[int]) -> str | None:
        rivals = [n for n in places if n != place and not any(self._own_faults(n))]
        beside = (fault for rival in rivals for fault in self._faults_beside(place, rival))
        return next(self._own_faults(place), None) or next(beside, None)

    def _own_faults(self, place: int) -> Iterator[str]:
        if self.values.profile(place).is_always_new:
            yield self.always_new

    def _faults_beside(self, place: int, rival: int) -> Iterator[str]:
        if self._recurs_instead(place, rival) >= MANY_CASES:
            yield self.always_new

    def _doubts(self, best: int, rival: int) -> Iterator[str]:
        """Why a column with a less telling name might be the one."""
        pair = self.values.pair(best, rival)
        if self._recurs_instead(best, rival) and 1 < pair.theirs < pair.ours:
            yield f"the first {self.always_new}, and the second is not"

    def _notes(self, best: int, rival: int) -> list[str]:
        return []

    def _recurs_instead(self, place: int, rival: int) -> int:
        """How many of the rival's values come back, if none of this column's ever does."""
        is_weaker = self._is_a_name(rival) or self._is_doubtful(rival)
        if self.values.profile(place).recurring or (is_weaker and not self._is_doubtful(place)):
            return 0
        return self.values.profile(rival).recurring

    def _among_equals(self, places: list[int]) -> int:
        """Copies need no choice. Nor does our own name, if the rivals only spell it otherwise."""
        ours = [n for n in places if self.header.names[n] == self.column]
        best = (ours or places)[0]
        for pair in (self.values.pair(best, n) for n in places if n != best):
            if not pair.pairs or (pair.differing and not (ours and pair.is_one_to_one)):
                raise self.header.which(self.file, self.column, places)
        return best

    def _is_a_name(self, place: int) -> bool:
        return self.header.is_one_of(place, self.mere_names)

    def _is_doubtful(self, place: int) -> bool:
        return self.header.is_one_of(place, self.doubtful_names)

    def _quoted(self, place: int) -> str:
        return f'"{self.header.names[place]}"'


class CustomerChooser(Chooser):
    column, noun, always_new = "user_id", "customer", "is new on every order"
    mere_names, doubtful_names = PEOPLES_NAMES, MAY_BE_STAFF

    def _own_faults(self, place: int) -> Iterator[str]:
        yield from super()._own_faults(place)
        if (own := self.values.profile(place)).is_like_staff:
            yield f"has only {own.values} values in {own.days:,} days, as a clerk's id does"
        elif self._is_doubtful(place) and own.values == 1 and own.orders_a_day > 1:
            yield "is the same on every order, as a clerk's id is"

    def _faults_beside(self, place: int, rival: int) -> Iterator[str]:
        yield from super()._faults_beside(place, rival)
        # A rival that never recurs may be an order's own id, unless this one never changes.
        is_constant = self.values.profile(place).values == 1
        enough = 3 if is_constant else 5 if self.values.profile(rival).recurring else None
        if enough and self._served(place, rival) >= enough:
            yield f"stays the same for many values of {self._quoted(rival)}, as a clerk's id does"

    def _doubts(self, best: int, rival: int) -> Iterator[str]:
        yield from super()._doubts(best, rival)
        if self._served(best, rival) >= 1.5:
            yield "the first stays the same for several values of the second, as a clerk's id does"
        if not self._is_a_name(rival) and self._only_theirs(best, rival) >= MUCH_TRADE:
            yield "a fifth or more of the sales with a customer have only the second"

    def _notes(self, best: int, rival: int) -> list[str]:
        other = self._quoted(rival)
        note = (
            f"{other} names a customer on more rows than {self._quoted(best)}. To plan for those "
            f"too, set source.columns.user_id = {other}."
        )
        return [note] if self._only_theirs(best, rival) >= SOME_TRADE else []

    def _served(self, place: int, rival: int) -> float:
        """How many of the rival's values go with each of a column that may be the clerk."""
        if not self._is_doubtful(place):
            return 0
        pair = self.values.pair(place, rival)
        return pair.theirs / max(pair.ours, 1)

    def _only_theirs(self, place: int, rival: int) -> float:
        """A clerk stands on every row, and one odd row shows nothing."""
        ours, theirs = self.values.named_lines(place), self.values.named_lines(rival)
        return 0 if self._is_doubtful(rival) or theirs - ours < 2 else 1 - ours / theirs


class ItemChooser(Chooser):
    column, noun, always_new = "item_id", "item", "is new on every line"
    mere_names, doubtful_names = ITEMS_NAMES, MAY_BE_LINES

    def _own_faults(self, place: int) -> Iterator[str]:
        yield from super()._own_faults(place)
        if self.values.profile(place).counting_orders >= MANY_CASES:
            yield "numbers the lines of each order"

    def _faults_beside(self, place: int, rival: int) -> Iterator[str]:
        yield from super()._faults_beside(place, rival)
        may_count = self.header.is_one_of(place, {*MAY_BE_LINES, "item"})
        if may_count and self.values.profile(place).counting_orders > 1:
            yield "numbers the lines of each order"
