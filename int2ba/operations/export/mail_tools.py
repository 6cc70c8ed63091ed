"""One row a customer, as a mail tool imports it."""

import logging
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from duckdb import DuckDBPyRelation
from pyarrow import csv

from int2ba.database import Connection, identifier, literal
from int2ba.errors import UsageError
from int2ba.ingest.contacts import Contacts
from int2ba.operations.export.files import guarded

log = logging.getLogger(__name__)

ROWS_AT_ONCE = 2000
EMAIL = r"[^\s@,;<>()=+\-\x22][^\s@,;<>()\x22]*@[^\s@,;<>()]+\.[^\s@,;<>()]+"
PHONE = r"\+[1-9][0-9]{6,14}"
HARMLESS_ID = r"[-+]?[0-9][0-9 ]*|[^-=+@\s\x22\x{ff1d}\x{ff0b}\x{ff0d}\x{ff20}][^;\t\r\n]*"
LONGEST_TEXT = 255  # bytes


class Tool(NamedTuple):
    """From each vendor's guide to importing a CSV file."""

    email: str  # the header of each kind of key
    phone: str | None = None
    own_id: str | None = None
    megabytes: float = np.inf
    most_columns: int = 1000
    date: str = "%Y-%m-%d"
    blank: str | None = None  # where an empty cell would leave last week's value standing


TOOLS = {
    # A bare date would be midnight UTC, which is the day before in the Americas.
    "klaviyo": Tool("Email", "Phone Number", None, 50, date="%Y-%m-%d 12:00:00", blank="none"),
    "braze": Tool("email", None, "external_id", 500, blank="none"),
    "mailchimp": Tool("Email Address", most_columns=30),
}


def addressed(db: Connection, name: str, contacts: Contacts | None) -> list[str]:
    """Makes `addressed`, with each user_id that the tool can reach. -> Its other columns."""
    header, cell, pattern = _key(db, name, contacts)
    columns = {header: cell}
    for title, column in contacts.columns.items() if contacts else ():
        if not re.search(rf"\b{column}\b", cell) and title.lower() != header.lower():
            columns[title] = _text(column)
    cells = ", ".join(f"{value} as {identifier(title)}" for title, value in columns.items())
    # Two customers at one address would overwrite each other, or reach one in the control group.
    db.execute(
        f"create temp table addressed as select user_id, {cells} "
        f"from {'contacts' if contacts else 'known_customers'} "
        f"where regexp_full_match({cell}, {literal(pattern)}) "
        f"qualify count(*) over (partition by {cell}) = 1"
    )
    if missed := len(db.table("known_customers")) - len(db.table("addressed")):
        log.info(f'{missed:,} of the shop\'s customers have no sound "{header}" of their own.')
    return list(columns)


def _key(db: Connection, name: str, contacts: Contacts | None) -> tuple[str, str, str]:
    """Its header, its cell, and the pattern that it must have."""
    tool, ids = TOOLS[name], db.table("known_customers")
    go_by_email = 2 * len(ids.filter(f"regexp_full_match(user_id, {literal(EMAIL)})")) > len(ids)
    if tool.own_id and not go_by_email:
        return tool.own_id, "user_id", HARMLESS_ID
    if contacts and contacts.email:
        return tool.email, f"lower({contacts.email})", EMAIL
    if go_by_email:
        return tool.email, "user_id", EMAIL
    if tool.phone and contacts and contacts.phone:
        return tool.phone, rf"regexp_replace({contacts.phone}, '[\s().-]', '', 'g')", PHONE
    raise UsageError(
        f"{name.title()} finds customers by their email address. Name a file with the columns "
        "user_id and email in --contacts."
    )


def for_tool(db: Connection, name: str, own: list[str], prefix: str) -> DuckDBPyRelation:
    """`exported` with `addressed`'s `own` columns first. Ours are named so as to replace none."""
    tool, rows = TOOLS[name], db.view("exported")
    cells = [f"addressed.{identifier(title)}" for title in own]
    for column, kind in zip(rows.columns[1:], map(str, rows.types[1:]), strict=True):
        cell = f"exported.{identifier(column)}"
        value = f"strftime({cell}, {literal(tool.date)})" if kind == "DATE" else _text(cell)
        value = f"coalesce({value}, {literal(tool.blank)})" if tool.blank else value
        cells.append(f"{value} as {identifier(f'{prefix}_{column}')}")
    if len(cells) > tool.most_columns:
        raise UsageError(
            f"That makes {len(cells)} columns, and {name.title()} takes {tool.most_columns}. "
            "Lower --top, or name fewer --columns."
        )
    return db.sql(f"select {', '.join(cells)} from exported join addressed using (user_id)")


def _text(cell: str) -> str:
    """On one line, and cut between characters to what the tools keep."""
    line = guarded(rf"regexp_replace({cell}::varchar, '[\x00-\x1f]+', ' ', 'g')")
    fitting = f"{LONGEST_TEXT} // if(strlen({cell}::varchar) = length({cell}::varchar), 1, 4)"
    return f"if(strlen({cell}::varchar) < {LONGEST_TEXT - 5}, {line}, left({line}, {fitting}))"


def write_parts(rows: DuckDBPyRelation, name: str, paths: Iterator[Path]) -> None:
    """As many files as the tool's limit on their size calls for, each with the header."""
    stream, limit = rows.to_arrow_reader(ROWS_AT_ONCE), TOOLS[name].megabytes * 1e6
    header = _as_csv(pa.RecordBatch.from_pylist([], stream.schema), with_header=True)
    (path := next(paths)).write_bytes(header)
    for text in map(_as_csv, stream):
        if len(header) < path.stat().st_size > limit - len(text):
            (path := next(paths)).write_bytes(header)
        with path.open("ab") as file:
            file.write(text)


def _as_csv(rows: pa.RecordBatch, with_header: bool = False) -> bytes:
    csv.write_csv(
        rows, sink := pa.BufferOutputStream(), csv.WriteOptions(include_header=with_header)
    )
    return bytes(sink.getvalue())
