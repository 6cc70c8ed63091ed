"""Copies the columns that we may need of one table into `staged`, and names a row's place."""

import re
from bisect import bisect_right
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import get_args

from duckdb import DuckDBPyRelation

from int2ba.database import Connection, sql_text, step
from int2ba.errors import DataError
from int2ba.ids import MAX_ID_LENGTH
from int2ba.ingest.columns.header import Header
from int2ba.ingest.formats.tables import Table
from int2ba.ingest.kept.ledger import Row
from int2ba.settings import Column

MAX_ROWS = 500_000_000  # in one file
FIRST_ROWS = 200_000  # nearly always enough to show that a column is what it says
NUMBERS: tuple[Column, ...] = (
    "quantity",
    "amount",
    "price",
    "cancelled_quantity",
    "refunded_quantity",
)
NUMERIC = re.compile(r".*INT|.*INTEGER|FLOAT|DOUBLE|DECIMAL.*")
ZONELESS = re.compile(r"DATE|TIMESTAMP(_[MN]?S)?")
DECIMAL = re.compile(r"DECIMAL\(\d+,(?P<scale>\d+)\)")
NESTED = re.compile(r".*\]|(STRUCT|MAP)\(.*", re.DOTALL)


@dataclass(frozen=True)
class Staged:
    """Rows are numbered on from the table before, so that a number is enough to find one."""

    db: Connection
    table: Table
    header: Header
    first_row: int
    rows: int
    starts: Sequence[tuple[int, int]]  # the first row of each part that has one, and the part
    typed: Collection[Column]  # the numbers and times that did not come as text

    def place(self, row: int) -> tuple[str, int]:
        """The name of a row's file, and its number there."""
        if self.table.recall.kept:
            self.table.recall.needs_all("something in it is amiss")
        start, part = self.starts[bisect_right(self.starts, (row, len(self.table.parts))) - 1]
        return self.table.parts[part].name, row - start + 1

    def rows_by_part(self) -> dict[int, int]:
        ends = [*(row for row, _ in self.starts[1:]), self.first_row + self.rows]
        return {part: end - row for (row, part), end in zip(self.starts, ends, strict=False)}

    def first_rows(
        self, name: str, measure: Callable[[int], Row], will_do: Callable[[Row], bool] = bool
    ) -> Row:
        """`measure` of the rows before a number: tenfold as many until the result will do."""
        recall, rows = self.table.recall, FIRST_ROWS
        first_kept = min(recall.kept, default=len(self.table.parts))
        at_hand = sum(count for part, count in self.rows_by_part().items() if part < first_kept)
        while True:
            found = recall.of_first_rows(
                name, rows, at_hand, partial(measure, self.first_row + rows)
            )
            if will_do(found) or rows >= self.rows + recall.kept_rows:
                return found
            rows *= 10

    def dropped_ending(self, place: int) -> str:
        """The zeros that a whole number loses as an id, if the column holds decimals."""
        decimal = DECIMAL.fullmatch(self.table.types[place])
        return "." + "0" * int(decimal["scale"]) if decimal else ""

    def view(self, name: str, of: str = "staged", /, **cells: str) -> None:
        """For a step that is run for one column after another."""
        listed = ", ".join(f"{cell} as {alias}" for alias, cell in cells.items())
        self.db.execute(f"create or replace temp view {name} as select row, {listed} from {of}")

    def view_by_part(self, name: str, /, **cells: str) -> None:
        """With the `part` and `day` by which counts of its rows are recalled."""
        of, day = (
            ("dated", "moment::date") if self.table.recall.by_day else ("staged", "null::date")
        )
        self.view(name, of, part="part", day=day, **cells)

    def name_columns(self, found: Mapping[Column, int]) -> None:
        """Makes `staged`, with each of our columns. A number or time is typed or else text."""
        cells = [f"rowid + {self.first_row} as row", "*"]
        if len(self.table.parts) == 1:
            cells.append("0 as part")
        for column in get_args(Column):
            place, typed = found.get(column), column in self.typed
            text = "null::varchar" if place is None or typed else f"text{place}"
            if column in NUMBERS or column == "purchased_at":
                kind = "double" if column in NUMBERS else "timestamp"
                cells.append(f"{f'typed{place}' if typed else 'null'}::{kind} as {column}")
                cells.append(f"{text} as {column}_text")
            else:
                cells.append(f'{text} as "{column}"')
        self.db.execute(
            f"create or replace temp view staged as select {', '.join(cells)} from staged_cells"
        )


def stage(
    db: Connection,
    table: Table,
    header: Header,
    found: Mapping[Column, int],
    also: Collection[int] = (),
    first_row: int = 0,
) -> Staged:
    """`also` are places to copy as text, which values have yet to decide on."""
    if table.counts_quickly and is_too_long(table.rows):
        for number, part in enumerate(table.parts):
            if len(table.parts) == 1 or is_too_long(table.rows.filter(f"#1 = {number}")):
                raise DataError(f"{part.name} has more than {MAX_ROWS:,} rows, the limit.")
    typed = {c: cell for c, place in found.items() if (cell := _typed(table, header, c, place))}
    texts = [*also, *(place for column, place in found.items() if column not in typed)]
    cells = {f"text{place}": as_text(table, place) for place in texts}
    cells |= {f"typed{found[column]}": cell for column, cell in typed.items()}
    if len(table.parts) > 1:
        cells["part"] = "#1"
    db.register("export", table.rows)
    listed = ", ".join(f"{cell} as {name}" for name, cell in cells.items())
    [(rows,)] = db.execute(sql_text("extract/stage").format(cells=listed)).fetchall()
    db.unregister("export")
    parts = step(db, "extract/part_starts") if len(table.parts) > 1 else [{"row": 0, "part": 0}]
    starts = [(first_row + part["row"], part["part"]) for part in parts]
    staged = Staged(db, table, header, first_row, rows, starts, typed.keys())
    staged.name_columns(found)
    return staged


def is_too_long(rows: DuckDBPyRelation) -> bool:
    """Counts no further than the limit, since a view or a query may never end."""
    return len(rows.project("1").limit(MAX_ROWS + 1)) > MAX_ROWS


def _typed(table: Table, header: Header, column: Column, place: int) -> str | None:
    if column in NUMBERS and NUMERIC.fullmatch(table.types[place]):
        return f"{table.cell(place)}::double"
    if column == "purchased_at" and ZONELESS.fullmatch(table.types[place]):
        return None if header.is_in_utc(place) else table.cell(place)
    return None


def as_text(table: Table, place: int) -> str:
    cell, kind = table.cell(place), table.types[place]
    if kind in ("FLOAT", "DOUBLE"):
        return f"float_id({cell}::double, {2**24 if kind == 'FLOAT' else 2**53})"
    if kind.startswith("DECIMAL"):
        return f"decimal_id({cell}::varchar)"
    if kind == "BLOB":
        return f"tidy(bytes_as_text({cell}::blob))"
    if kind == "TIMESTAMP WITH TIME ZONE":
        return f"utc_text({cell}::timestamptz)"
    return f"tidy({cell}::varchar)"


def refuse_bad_ids(staged: Staged, found: Mapping[Column, int]) -> None:
    for column in found.keys() & {"user_id", "item_id"}:
        if NESTED.fullmatch(staged.table.types[found[column]]):
            raise DataError(
                f'{staged.table.name}: "{staged.table.names[found[column]]}" holds several values '
                "in a row. Give each its own row, for example with unnest() in a .sql file."
            )
    for bad in step(staged.db, "extract/bad_ids", longest=MAX_ID_LENGTH):
        file, row = staged.place(bad["row"])
        if len(bad["id"]) > MAX_ID_LENGTH:
            raise DataError(
                f"{file}: row {row} has an id of over {MAX_ID_LENGTH:,} characters, the limit."
            )
        raise DataError(
            f"{file}: an id was rounded to a number (row {row}: {bad['id']}), so different ids "
            "may have merged. Export again with the id columns as text."
        )
