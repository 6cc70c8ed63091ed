"""Opens a DuckDB file, or the result of the user's own SQL, whose secrets stay out of messages."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import chdir
from dataclasses import replace
from datetime import date
from pathlib import Path
from urllib.parse import unquote
from uuid import uuid4

import duckdb

from int2ba.database import connect, literal, step
from int2ba.errors import DataError, UnreachableError, UsageError
from int2ba.ingest.formats.connections import connection_uri
from int2ba.ingest.formats.copying import copy_result
from int2ba.ingest.formats.nesting import flattened
from int2ba.ingest.formats.tables import Opening, Part, Table
from int2ba.ingest.quoting import without_rows
from int2ba.text import decoded

SINCE, EVER = "${run:since}", date(1900, 1, 1)
PLACEHOLDER = re.compile(r"--[^\n]*|\$\{(conn:)?([\w.-]+)\}|" + re.escape(SINCE))
PASSWORD = re.compile(r"(?i)://[^:/@\s]*:([^@\s]+)@|(?:password|secret|token)\s*[= ]\s*'*([^\s']+)")


def open_databases(parts: Sequence[Part], opening: Opening) -> Iterator[Table]:
    return (_table(part, part.file, opening) for part in parts)


def open_queries(parts: Sequence[Part], opening: Opening) -> Iterator[Table]:
    for part in parts:
        table = _table(part, _result(part.file, opening), replace(opening, table="result"))
        yield replace(table, parts=[part], as_sql="(your query)", kind=str(part.file))


def asks_for_recent_days(file: Path) -> bool:
    return any(found[0] == SINCE for found in PLACEHOLDER.finditer(decoded(file.read_bytes())))


def _table(part: Part, file: Path, opening: Opening) -> Table:
    db, shop = opening.db, f"shop_{uuid4().hex}"
    try:
        db.execute(f"attach {literal(file)} as {shop} (type duckdb, read_only)")
    except duckdb.Error as error:
        kind = UnreachableError if "Could not set lock" in str(error) else DataError
        raise kind(f"{file.name} cannot be opened as a DuckDB file: {error}") from None
    opening.closing.callback(db.execute, f"detach {shop}")
    tables = step(db, "extract/shop_tables", shop=shop)
    if opening.table:
        fitting = [t for t in tables if opening.table in (t["name"], t["label"])]
    else:
        likeness = [opening.header(t["header"]).resemblance() for t in tables]
        fitting = [t for t in tables if t["name"] == opening.schema.table]
        fitting = fitting or [
            t for t, n in zip(tables, likeness, strict=True) if n == max(likeness)
        ]
    if len(fitting) != 1:
        labels = ", ".join(t["label"] for t in fitting or tables) or "there are none"
        raise DataError(
            f"{file.name}: which table holds the {opening.schema.table} ({labels})? "
            f"Set {opening.schema.table_setting} in int2ba.toml."
        )
    [found] = fitting
    rows = db.sql(f"select 0, * from {shop}.{found['path']}")
    named = replace(part, name=f"{part.name} ({found['label']})")
    as_sql = f"read_duckdb({literal(file)}, table_name = {literal(found['name'])})"
    types = list(map(str, rows.types[1:]))
    return flattened(Table([named], found["header"], rows, types, as_sql), opening)


def _result(file: Path, opening: Opening) -> Path:
    """The last statement gives the rows. It runs in a database of its own, away from our tables."""
    secrets: list[str] = []

    def fill(found: re.Match[str]) -> str:
        if found[0] == SINCE:
            return str(opening.since.get(file, EVER))
        if found[2] is None:  # a comment
            return found[0]
        secrets.append(connection_uri(file, found[2]) if found[1] else _variable(file, found[2]))
        return literal(secrets[-1])[1:-1]

    sql = PLACEHOLDER.sub(fill, decoded(file.read_bytes()))
    copy = opening.new_file().with_suffix(".duckdb")
    try:
        with chdir(file.parent), connect(spill=copy) as db:
            rows = db.sql(sql)
            if rows is None:
                raise DataError(f"{file.name} must end with the query that gives the rows.")
            copy_result(db, rows, copy, file.name)
    except duckdb.Error as error:
        unreachable = isinstance(error, duckdb.IOException | duckdb.ConnectionException)
        kind = UnreachableError if unreachable else DataError
        raise kind(f"{file.name} failed: {_hidden(str(error), sql, secrets)}") from None
    return copy


def _variable(file: Path, name: str) -> str:
    if name not in os.environ:
        raise UsageError(f"{file.name} needs the environment variable {name}, which is not set.")
    return os.environ[name]


def _hidden(message: str, sql: str, secrets: list[str]) -> str:
    message = without_rows(message)
    passwords = [a or b for text in (sql, *secrets) for a, b in PASSWORD.findall(text)]
    known = {
        *secrets,
        *(literal(secret)[1:-1] for secret in secrets),
        *passwords,
        *map(unquote, passwords),
    }
    for secret in sorted(filter(None, known), key=len, reverse=True):
        message = message.replace(secret, "***")
    return message[:1000]
