"""Fills the `lines` and `item_lines` tables from a shop's files."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import get_args

import duckdb
import pyarrow as pa

from int2ba.database import Connection, step
from int2ba.errors import DataError
from int2ba.settings import Column, Settings
from int2ba.source.columns import ITEMS, TRANSACTIONS, Layout, match, resemblance
from int2ba.source.dates import read_days
from int2ba.source.files import Export, find_files, open_file

MAX_DATE_SPELLINGS = 50_000
ID_COLUMNS: tuple[Column, ...] = ("user_id", "item_id")
NUMBER_COLUMNS: tuple[Column, ...] = ("quantity", "amount", "price")
NUMERIC = re.compile(r".*INT|.*INTEGER|FLOAT|DOUBLE|DECIMAL.*")


def read_source(db: Connection, settings: Settings, scratch: Path) -> None:
    source = settings.source
    assert source.transactions is not None
    step(db, "extract/macros")
    step(db, "extract/tables")
    for number, file in enumerate(find_files(source.transactions)):
        with _staged(db, file, TRANSACTIONS, source.columns, settings, scratch) as names:
            _read_dates(db, f'{file.name}: the dates in "{names["purchased_at"]}"', settings)
            step(
                db,
                "extract/add_lines",
                file=number,
                decimal=source.decimal or _decimal_mark(db, file.name),
                time_zone=settings.time_zone and settings.time_zone.key,
                date_header=names["purchased_at"],
            )
    for number, file in enumerate(find_files(source.items) if source.items else []):
        with _staged(db, file, ITEMS, source.item_columns, settings, scratch):
            decimal = source.decimal or _decimal_mark(db, file.name)
            step(db, "extract/add_items", file=number, decimal=decimal)


@contextmanager
def _staged(
    db: Connection,
    file: Path,
    layout: Layout,
    chosen: Mapping[Column, str],
    settings: Settings,
    scratch: Path,
) -> Iterator[dict[Column, str]]:
    """Puts one file in the `staged` table under our column names, and gives its own names."""
    try:
        likeness = partial(resemblance, layout=layout, chosen=chosen)
        export = open_file(db, file, settings.source.encoding, likeness, scratch)
        found = match(export.name, export.header, layout, chosen)
        db.register("export", export.rows.project(", ".join(_projection(export, found))))
        step(db, "extract/stage")
        db.unregister("export")
        _refuse_rounded_ids(db, file.name)
        yield {column: export.header[position] for column, position in found.items()}
    except (duckdb.InvalidInputException, duckdb.ConversionException) as error:
        cause = re.split(r"\n\s*(?:Possible|The search|file =)", str(error))[0]
        raise DataError(f"{file.name} cannot be read. {cause[:500]}") from None


def _projection(export: Export, found: Mapping[Column, int]) -> Iterator[str]:
    """Columns go by position, so no text from the file enters a query."""
    for column in get_args(Column):
        value = f"#{found[column] + 1}" if column in found else "null"
        kind = str(export.rows.types[found[column]]) if column in found else "VARCHAR"
        numeric = NUMERIC.fullmatch(kind)
        if column in NUMBER_COLUMNS:
            yield f"{value if numeric else 'null'}::double as {column}"
            yield f"{'null' if numeric else f'tidy({value}::varchar)'}::varchar as {column}_text"
        elif column == "purchased_at":
            typed = kind == "DATE" or (kind.startswith("TIMESTAMP") and "ZONE" not in kind)
            yield f"{value if typed else 'null'}::date as day"
            yield f"{'null' if typed else f'tidy({value}::varchar)'}::varchar as date_text"
        elif kind in ("FLOAT", "DOUBLE"):
            yield f"float_id({value}::double, {2**24 if kind == 'FLOAT' else 2**53}) as {column}"
        else:
            yield f"tidy({value}::varchar) as {column}"


def _refuse_rounded_ids(db: Connection, file: str) -> None:
    for row in step(db, "extract/rounded_ids"):
        raise DataError(
            f"{file}: an id was rounded to a number (row {row['row']}: {row['id']}), so different "
            "ids may have merged. Export again with the id columns as text."
        )


def _read_dates(db: Connection, where: str, settings: Settings) -> None:
    rows = step(db, "extract/date_spellings", most=MAX_DATE_SPELLINGS + 1)
    if len(rows) > MAX_DATE_SPELLINGS:
        raise DataError(
            f"{where} are not dates: they name over {MAX_DATE_SPELLINGS:,} different days, such "
            f"as {rows[0]['spelling'][:40]}. Set source.columns.purchased_at in int2ba.toml."
        )
    days = read_days(where, {r["spelling"]: r["row"] for r in rows}, settings.source.date_format)
    schema = pa.schema({"spelling": pa.string(), "written_day": pa.date32()})
    db.register("spelt_days", pa.table([list(days), list(days.values())], schema=schema))


def _decimal_mark(db: Connection, file: str) -> str:
    """The file's own numbers must show whether 1.234 is about one or about a thousand."""
    seen = {row["mark"]: row["example"] for row in step(db, "extract/decimal_marks")}
    marks = seen.keys() & {".", ","}
    if "either" in seen and len(marks) != 1:
        raise DataError(
            f"{file}: a number could have a decimal or a thousands mark ({seen['either']}).\n"
            'Set source.decimal = "." or "," in int2ba.toml.'
        )
    return marks.pop() if len(marks) == 1 else "either"
