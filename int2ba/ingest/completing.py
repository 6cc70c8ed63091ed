"""Adds the columns that a table's rows have only through where they stand."""

from dataclasses import replace
from pathlib import Path
from urllib.parse import unquote

from int2ba.database import sql_text
from int2ba.ingest.columns.header import DECISIVE
from int2ba.ingest.formats.tables import Opening, Part, Table
from int2ba.ingest.staging import as_text
from int2ba.ingest.statuses.columns import PART_LABEL, label_of
from int2ba.settings import Column

NO_PARTITION = "__HIVE_DEFAULT_PARTITION__"
HEADINGS: dict[Column, str] = {"user_id": "Customer", "item_id": "Product"}


def completed(table: Table, opening: Opening) -> Table:
    for add in (_partitions, _date_in_three, _headings, _labels):
        table = add(table, opening)
    return table


def _partition_of(part: Part) -> dict[str, str | None]:
    pairs = (folder.partition("=") for folder in part.file.parent.parts)
    return {
        key: None if value == NO_PARTITION else unquote(value) for key, _, value in pairs if value
    }


def _partitions(table: Table, opening: Opening) -> Table:
    """A folder such as date=2026-03-14 is a column, unless the files have their own.

    DuckDB would let it replace theirs, though it is often the day of loading and not of the sale.
    """
    values = [_partition_of(part) for part in table.parts]
    header = opening.header(table.names)
    own = [
        c
        for c in DECISIVE
        if c in header.schema.names and set(header.every(c)) - set(header.spelt({"time"}))
    ]
    for key in dict.fromkeys(key for partition in values for key in partition):
        is_rival = any(opening.header([key]).places(column) for column in own)
        if not header.find(key) and not is_rival:
            table = table.with_column(key, table.of_each_part([v.get(key) for v in values]))
    return table


def _date_in_three(table: Table, opening: Opening) -> Table:
    header = opening.header(table.names)
    fields = [header.find(name) for name in ("year", "month", "day")]
    dates = set(header.every("purchased_at")) - set(header.spelt({"day", "time"}))
    if (
        not all(fields)
        or dates
        or (header.places("purchased_at") and "purchased_at" in header.chosen)
    ):
        return table
    year, month, day = (f"decimal_id({table.cell(places[0])}::varchar)" for places in fields)
    return table.with_column(
        "date", f"if(length({day}) > 2, {day}, {year} || '-' || {month} || '-' || {day})"
    )


def _headings(table: Table, opening: Opening) -> Table:
    """In a grouped report, the customer or the item stands above its rows."""
    header = replace(opening.header(table.names), chosen={})
    lacking = [name for column, name in HEADINGS.items() if not header.is_settled(column)]
    if not header.layout.has_headings or table.names[0] or len(lacking) != 1:
        return table
    if not header.places("purchased_at"):
        return table
    unnamed = range(next(n for n, name in enumerate(table.names) if name))
    query = sql_text("extract/headings").format(
        report=opening.view_of(table.rows),
        label=", ".join(as_text(table, n) for n in unnamed),
        day=as_text(table, header.every("purchased_at")[0]),
        amount=as_text(table, header.every("amount")[0]),
    )
    rows = opening.db.sql(query)
    return replace(
        table, names=[*table.names, *lacking], rows=rows, types=[*table.types, "VARCHAR"]
    )


def _labels(table: Table, _: Opening) -> Table:
    def label(part: Part) -> str | None:
        *folders, file = Path(part.name).parts if part.title is None else [part.file.name]
        titles = (part.title or "", file.partition(".")[0], *folders)
        return next(filter(None, map(label_of, titles)), None)

    labels = list(map(label, table.parts))
    return table.with_column(PART_LABEL, table.of_each_part(labels)) if any(labels) else table
