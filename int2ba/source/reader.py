"""Fills the `all_lines`, `item_lines` and `exclusion_lines` tables from a shop's files."""

from pathlib import Path

import pyarrow as pa

from int2ba.database import Connection, step
from int2ba.errors import DataError
from int2ba.settings import Settings
from int2ba.source.columns import EXCLUSIONS, ITEMS, TRANSACTIONS
from int2ba.source.dates import read_days
from int2ba.source.export import Opening
from int2ba.source.staging import Staged, staged_exports

MAX_DATE_SPELLINGS = 50_000


def read_source(db: Connection, settings: Settings, scratch: Path) -> list[Staged]:
    source, read = settings.source, []
    step(db, "extract/macros")
    step(db, "extract/tables")

    opening = Opening(db, scratch, TRANSACTIONS, source.columns, source.encoding, source.table)
    for number, staged in enumerate(staged_exports(source.transactions, opening)):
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
    for number, staged in enumerate(staged_exports(source.items, opening)):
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

    for staged in staged_exports(
        settings.rules.exclusions, Opening(db, scratch, EXCLUSIONS, {}, source.encoding)
    ):
        if len(staged.columns) < 2:
            raise DataError(f"{staged.name}: exclusions need an item_id or a category column.")
        step(db, "extract/add_exclusions")
        read.append(staged)
    return read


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
