"""Fills the `all_lines`, `item_lines` and `exclusion_lines` tables from a shop's files."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

import duckdb
import pyarrow as pa

from int2ba.database import Connection, step
from int2ba.errors import DataError
from int2ba.ids import MAX_ID_LENGTH
from int2ba.settings import Column, Settings
from int2ba.source.columns import EXCLUSIONS, ITEMS, TRANSACTIONS, match
from int2ba.source.dates import read_days
from int2ba.source.export import Export, Opening
from int2ba.source.files import find_files, open_file

MAX_ROWS = 500_000_000  # in one export
MAX_DATE_SPELLINGS = 50_000
NUMBER_COLUMNS: tuple[Column, ...] = ("quantity", "amount", "price")
NUMERIC = re.compile(r".*INT|.*INTEGER|FLOAT|DOUBLE|DECIMAL.*")
ZONELESS = re.compile(r"DATE|TIMESTAMP(_[MN]?S)?")
NESTED = re.compile(r".*\]|(STRUCT|MAP)\(.*", re.DOTALL)


@dataclass(frozen=True)
class Staged:
    """An export that has been read, and its own name for each of our columns."""

    name: str
    columns: dict[Column, str]
    unused: tuple[str, ...]
    zones: Mapping[str, str]


def read_source(db: Connection, settings: Settings, scratch: Path) -> list[Staged]:
    source, read = settings.source, []
    step(db, "extract/macros")
    step(db, "extract/tables")

    opening = Opening(db, scratch, TRANSACTIONS, source.columns, source.encoding, source.table)
    for number, staged in enumerate(_staged(source.transactions, opening)):
        header = staged.columns["purchased_at"]
        where = f'{staged.name}: the dates in "{header}"'
        _read_dates(db, where, source.date_format)
        zone = settings.time_zone.key if settings.time_zone else staged.zones.get(header)
        if zone is None and step(db, "extract/busy_at_utc_midnight"):
            raise DataError(
                f"{where} are in UTC, and the shop is busy at midnight UTC, so its days would be "
                'cut in two. Set time_zone in int2ba.toml, such as time_zone = "America/Chicago".'
            )
        decimal = _decimal_mark(db, staged.name, source.decimal)
        step(
            db,
            "extract/add_lines",
            file=number,
            decimal=decimal,
            time_zone=zone,
            date_header=header,
        )
        read.append(staged)

    opening = Opening(db, scratch, ITEMS, source.item_columns, source.encoding, source.item_table)
    for number, staged in enumerate(_staged(source.items, opening)):
        for row in step(db, "extract/odd_availability"):
            raise DataError(
                f'{staged.name}: "{staged.columns["available"]}" must be yes or no, or a stock '
                f"count (row {row['row']}: {row['cell'][:40]})."
            )
        step(
            db,
            "extract/add_items",
            file=number,
            decimal=_decimal_mark(db, staged.name, source.decimal),
        )
        read.append(staged)

    for staged in _staged(
        settings.rules.exclusions, Opening(db, scratch, EXCLUSIONS, {}, source.encoding)
    ):
        if len(staged.columns) < 2:
            raise DataError(f"{staged.name}: exclusions need an item_id or a category column.")
        step(db, "extract/add_exclusions")
        read.append(staged)
    return read


def _staged(pattern: Path | None, opening: Opening) -> Iterator[Staged]:
    """Puts each export in turn in the `staged` table, under our column names."""
    db = opening.db
    for file in find_files(pattern) if pattern else []:
        try:
            for export in open_file(file, opening):
                found = match(export.name, export.header, opening.layout, opening.columns)
                if export.counts_quickly and len(export.rows) > MAX_ROWS:
                    raise DataError(f"{export.name} has more than {MAX_ROWS:,} rows, the limit.")
                db.register("export", export.rows.project(", ".join(_projection(export, found))))
                step(db, "extract/stage")
                db.unregister("export")
                _refuse_bad_ids(db, export.name)
                columns = {column: export.header[n] for column, n in found.items()}
                unused = tuple(
                    name for name in export.header if name and name not in columns.values()
                )
                yield Staged(export.name, columns, unused, export.zones)
        except (duckdb.IOException, duckdb.OutOfMemoryException, duckdb.TransactionException):
            raise  # the machine is at fault, not the file
        except duckdb.Error as error:
            raise DataError(f"{file.name} cannot be read. {_cause(str(error))}") from None


def _cause(message: str) -> str:
    """DuckDB's message, less the line that it quotes, which holds a customer's details."""
    line = re.search(r"CSV Error on (Line: \d+)", message)
    if not line:
        return message.splitlines()[0][:500]
    if cells := re.search(r"Expected Number of Columns: (\d+) Found", message):
        return f"{line[1]} has more cells than the header's {cells[1]}."
    return f'{line[1]} has a quote (") that is not closed, or is longer than the limit of 2 MiB.'


def _projection(export: Export, found: Mapping[Column, int]) -> Iterator[str]:
    """Columns go by position, so no text from the file enters a query."""
    for column, place in found.items():
        value, kind = f"#{place + 1}", str(export.rows.types[place])
        if NESTED.fullmatch(kind):
            raise DataError(
                f'{export.name}: "{export.header[place]}" holds several values in a row. Give each '
                "item its own row, for example with unnest() in a .sql file."
            )
        text = f"tidy({value}::varchar)"
        if column in NUMBER_COLUMNS:
            numeric = NUMERIC.fullmatch(kind)
            yield f"{value}::double as {column}" if numeric else f"{text} as {column}_text"
        elif column == "purchased_at":
            typed = ZONELESS.fullmatch(kind)
            yield f"{value}::date as day" if typed else f"{text} as date_text"
        elif kind in ("FLOAT", "DOUBLE"):
            yield f"float_id({value}::double, {2**24 if kind == 'FLOAT' else 2**53}) as {column}"
        elif kind.startswith("DECIMAL"):
            yield f"decimal_id({value}::varchar) as {column}"
        elif kind == "BLOB":
            yield f"tidy(bytes_as_text({value}::blob)) as {column}"
        else:
            yield f"{text} as {column}"


def _refuse_bad_ids(db: Connection, file: str) -> None:
    for row in step(db, "extract/bad_ids", longest=MAX_ID_LENGTH):
        if len(row["id"]) > MAX_ID_LENGTH:
            raise DataError(
                f"{file}: row {row['row']} has an id of over {MAX_ID_LENGTH:,} characters, "
                "the limit."
            )
        raise DataError(
            f"{file}: an id was rounded to a number (row {row['row']}: {row['id']}), so different "
            "ids may have merged. Export again with the id columns as text."
        )


def _read_dates(db: Connection, where: str, date_format: str | None) -> None:
    rows = step(db, "extract/date_spellings", most=MAX_DATE_SPELLINGS + 1)
    if len(rows) > MAX_DATE_SPELLINGS:
        raise DataError(
            f"{where} are not dates: they name over {MAX_DATE_SPELLINGS:,} different days. "
            "Set source.columns.purchased_at in int2ba.toml."
        )
    days = read_days(where, {row["spelling"]: row["row"] for row in rows}, date_format)
    schema = pa.schema({"spelling": pa.string(), "written_day": pa.date32()})
    db.register("spelt_days", pa.table([list(days), list(days.values())], schema=schema))


def _decimal_mark(db: Connection, file: str, chosen: str | None) -> str:
    """Unless one is chosen, the file's numbers must show whether 1.234 is about one or 1234."""
    step(db, "extract/number_cells")
    if chosen:
        return chosen
    seen = {row["mark"]: row["example"] for row in step(db, "extract/decimal_marks")}
    marks = seen.keys() & {".", ","}
    if "either" in seen and len(marks) != 1:
        raise DataError(
            f"{file}: a number could have a decimal or a thousands mark ({seen['either']}).\n"
            'Set source.decimal = "." or "," in int2ba.toml.'
        )
    return marks.pop() if len(marks) == 1 else "either"
