"""Copies one export at a time into the `staged` table, under our column names."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

import duckdb
import pyarrow as pa

from int2ba.database import Connection, step
from int2ba.errors import DataError
from int2ba.ids import MAX_ID_LENGTH
from int2ba.settings import Column
from int2ba.source.columns import match
from int2ba.source.export import Export, Opening
from int2ba.source.files import find_files, open_file

MAX_ROWS = 500_000_000  # in one export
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
    types: dict[Column, str]


def staged_exports(pattern: Path | None, opening: Opening) -> Iterator[Staged]:
    """Each must be read before the next is asked for."""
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
                types = {column: str(export.rows.types[n]) for column, n in found.items()}
                yield Staged(export.name, columns, unused, export.zones, types)
        except (duckdb.IOException, duckdb.OutOfMemoryException, duckdb.TransactionException):
            raise  # the machine is at fault, not the file
        except (duckdb.Error, pa.ArrowException) as error:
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
        if column in ("user_id", "item_id") and NESTED.fullmatch(kind):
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
