"""Reads a shop's file of addresses for one export. Nothing of it is kept."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from int2ba.database import Connection, sql_text, step
from int2ba.errors import DataError
from int2ba.ingest.columns.header import Header
from int2ba.ingest.columns.names import CONTACTS, EMAILS, PHONES
from int2ba.ingest.formats.files import naming_faults
from int2ba.ingest.formats.tables import Table
from int2ba.ingest.quoting import quoted
from int2ba.ingest.reader import opened, opening_for
from int2ba.ingest.staging import Staged, stage
from int2ba.settings import Settings


class Contacts(NamedTuple):
    """Columns of the table `contacts`, which has one row for each `user_id`."""

    columns: dict[str, str]  # by their names in the file, made safe
    email: str | None
    phone: str | None
    ambiguous: int  # customers whose rows differ, and who are left out


def read_contacts(
    db: Connection, file: Path, wanted: Sequence[str] | None, scratch: Path
) -> Contacts:
    """`known_customers` decide which column holds the ids. Without `wanted`, all others are."""
    settings = Settings()  # those of the source are for other files
    with opening_for(db, settings, scratch, CONTACTS) as opening:
        table = _best(opened(file, settings, opening), file)
        header = opening.header(table.names)
        header.require(table.name)
        email, phone = (next(iter(header.spelt(names)), None) for names in (EMAILS, PHONES))
        places = [n for n, name in enumerate(table.names) if name]
        places = places if wanted is None else [_place(header, table, name) for name in wanted]
        read = sorted({*places, *(place for place in (email, phone) if place is not None)})
        with naming_faults(table.parts, table.copies):
            staged = stage(db, table, header, {}, {*read, *header.every("user_id")})

    key = _key(staged)
    cells = ", ".join([f"customer_id(text{key}) as user_id", *(f"text{place}" for place in read)])
    db.execute(sql_text("export/contacts").format(cells=cells))
    [(ambiguous,)] = db.fetchall()
    columns: dict[str, str] = {}
    for place in places:
        if place != key or wanted is not None:
            name = re.sub(r"^\W+|[;\s]+", " ", table.names[place]).strip() or "column"
            columns[f"{name} {place + 1}" if name in columns else name] = f"text{place}"
    of_email, of_phone = (None if place is None else f"text{place}" for place in (email, phone))
    return Contacts(columns, of_email, of_phone, ambiguous)


def _key(staged: Staged) -> int:
    """Another system's numbers may match the shop's by chance, and mail would go to strangers. So
    only the best-named column of ids is tried, beside addresses and phone numbers."""
    header, table = staged.header, staged.table

    def matches(place: int) -> int:
        staged.view("contact_ids", cell=f"text{place}")
        return int(step(staged.db, "export/matches")[0]["customers"])

    personal = [n for n in header.every("user_id") if header.is_one_of(n, EMAILS | PHONES)]
    ranks = ([n for n in rank if n not in personal] for rank in header.places("user_id"))
    named = next(filter(None, ranks), [])
    named = [n for n in named if table.names[n] == "user_id"] or named
    found = {place: count for place in (*named, *personal) if (count := matches(place))}
    if len(rivals := [place for place in named if place in found]) > 1:
        raise header.which(table.name, "user_id", rivals)
    if not found:
        raise DataError(
            f'{table.name}: no id in "{table.names[(*named, *personal)[0]]}" is a customer\'s. '
            "Name the column that has the ids of the purchases user_id."
        )
    return max(found, key=found.__getitem__)


def _best(tables: list[Table], file: Path) -> Table:
    """Of a workbook's sheets, the one with addresses."""
    if len({part.file for table in tables for part in table.parts}) > 1 and len(tables) > 1:
        raise DataError(f"The files in {file} have different columns. Name one file of contacts.")
    headers = {id(table): Header(table.names, CONTACTS, {}) for table in tables}
    return max(
        tables, key=lambda t: (bool(headers[id(t)].spelt(EMAILS)), headers[id(t)].resemblance())
    )


def _place(header: Header, table: Table, name: str) -> int:
    for place in header.find(name):
        return place
    raise DataError(f'{table.name}: no column "{name}" among {quoted(table.names)}.')
