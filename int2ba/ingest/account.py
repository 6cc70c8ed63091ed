"""What was read and what was made of it, for `check`, `init` and a run's warnings."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

import pyarrow as pa

from int2ba.ingest.staging import Staged
from int2ba.ingest.statuses.columns import PART_LABEL
from int2ba.ingest.statuses.meanings import Status
from int2ba.ingest.statuses.words import wording
from int2ba.settings import Column


@dataclass(frozen=True)
class Reading:
    """How one table was read."""

    staged: Staged
    found: dict[Column, int]
    statuses: Sequence[Status] = ()
    notes: Sequence[str] = ()

    @property
    def columns(self) -> dict[Column, str]:
        return {column: self.staged.table.names[n] for column, n in self.found.items()}

    @property
    def unused(self) -> list[str]:
        used = {
            *self.columns.values(),
            *(status.column for status in self.statuses),
            "",
            PART_LABEL,
        }
        return [name for name in self.staged.table.names if name not in used]


@dataclass
class Account:
    transactions: list[Reading] = field(default_factory=list)
    others: list[Reading] = field(default_factory=list)  # items and exclusions
    orders: list[str] = field(default_factory=list)  # the tables that were joined to the lines
    passed_over: dict[str, str] = field(default_factory=dict)  # files and sheets, with the reason
    files: list[pa.Table] = field(default_factory=list)  # each table's `ages`
    lost_sheets: list[str] = field(default_factory=list)  # those of them that look like sales

    @property
    def columns(self) -> set[Column]:
        """That any table of purchases has."""
        return {column for reading in self.transactions for column in reading.found}

    @property
    def endings(self) -> list[str]:
        """That customers' ids may have lost."""
        named = [r for r in (*self.transactions, *self.others) if "user_id" in r.found]
        return sorted({"", ".0", *(r.staged.dropped_ending(r.found["user_id"]) for r in named)})

    @property
    def entangled(self) -> str:
        """Why no lines can be kept for another night, if so."""
        return next(filter(None, (r.staged.table.recall.entangled for r in self.transactions)), "")

    @property
    def statuses(self) -> list[Status]:
        return [status for reading in self.transactions for status in reading.statuses]

    def place(self, row: int) -> str:
        staged = next(
            r.staged
            for r in reversed(self.transactions)
            if r.staged.first_row <= row and r.staged.rows
        )
        file, number = staged.place(row)
        return f"row {number} of {file}"

    def warnings(self, not_bought: Sequence[str] = ()) -> list[str]:
        """They are stored with the run, so they quote no value from a file."""
        guessed: Counter[str] = Counter()
        for status in (s for s in self.statuses if s.is_guess):
            guessed[status.column] += status.rows
        seen = {wording(status.value) for status in self.statuses}
        unseen = [
            f'source.not_bought names "{word}", which no status column has. If another column has '
            "it, name that in source.columns.status."
            for word in not_bought
            if wording(word) not in seen
        ]
        lost = [f"{name} is not read: {self.passed_over[name]}." for name in self.lost_sheets]
        unknown = [
            f'"{column}" has a status that Int2Ba does not know, on {rows:,} of its rows. '
            "`int2ba check` shows what was made of it, and how to settle that."
            for column, rows in guessed.items()
        ]
        return lost + unseen + unknown
