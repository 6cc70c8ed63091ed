"""What to make of a status column that has values which we do not know."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from int2ba.ingest.columns.layouts import BOUGHT, NOT_A_SALE
from int2ba.ingest.statuses.columns import Kind, StatusColumn


class Caution(NamedTuple):
    """How one kind of column can mislead."""

    otherwise: str = BOUGHT  # what an unknown value is taken for
    may_be_amounts: bool = False  # "Refunded" can be a sum of money
    may_be_ways: bool = False  # an "Order type" is often just pickup or delivery
    # S and R may well be sale and return, whatever the column is called. S, M and L are sizes.
    telling_codes: frozenset[str] = frozenset()


CAUTIONS: dict[Kind, Caution] = {
    "row type": Caution(may_be_ways=True, telling_codes=frozenset("RV")),
    "event": Caution(otherwise=NOT_A_SALE),
    "flag": Caution(may_be_amounts=True),
}


class Doubt(NamedTuple):
    column: StatusColumn
    counts: Mapping[str, int]  # the rows of each value
    unknown: Sequence[str]
    meanings: set[str]  # of the other values

    @property
    def caution(self) -> Caution:
        return CAUTIONS.get(self.column.kind, Caution())

    @property
    def is_no_status(self) -> bool:
        if self._is_vague and self._looks_foreign:
            return True
        bars_nothing = self.meanings <= {BOUGHT} and self.caution.otherwise == BOUGHT
        are_ways = self.caution.may_be_ways and not self._are_codes
        return bool(self.unknown) and bars_nothing and (self._is_vague or are_ways)

    @property
    def is_a_question(self) -> bool:
        """If a guess would leave no purchase, or there is no known value to go by."""
        leaves_none = bool(self.unknown) and BOUGHT not in {*self.meanings, self.caution.otherwise}
        return leaves_none or (len(self.unknown) > 1 and not self.meanings)

    @property
    def _are_codes(self) -> bool:
        return all(len(cell) <= 2 for cell in self.unknown)

    @property
    def _is_vague(self) -> bool:
        is_telling = self._are_codes and not self.caution.telling_codes.isdisjoint(self.unknown)
        return self.column.is_vague and not (is_telling and len(self.counts) <= 3)

    @property
    def _looks_foreign(self) -> bool:
        rows = sum(self.counts[cell] for cell in self.unknown)
        are_amounts = self.caution.may_be_amounts and any(c[-1].isdigit() for c in self.unknown)
        return are_amounts or 2 * rows > sum(self.counts.values())
