"""Opens a DuckDB file, or the result of the user's own SQL, whose secrets stay out of messages."""

import os
import re
from collections.abc import Iterator
from contextlib import chdir
from dataclasses import replace
from pathlib import Path
from urllib.parse import unquote

import duckdb

from int2ba.database import connect, literal, step
from int2ba.errors import DataError, UnreachableError, UsageError
from int2ba.source.export import Export, Opening
from int2ba.text import decoded

PLACEHOLDER = re.compile(r"--[^\n]*|\$\{(conn:)?([\w.-]+)\}")
PASSWORD = re.compile(r"(?i)://[^:/@\s]*:([^@\s]+)@|(?:password|secret|token)\s*[= ]\s*'*([^\s']+)")


def open_database(file: Path, opening: Opening, name: str | None = None) -> Iterator[Export]:
    db = opening.db
    try:
        db.execute(f"attach {literal(file)} as shop (type duckdb, read_only)")
    except duckdb.Error as error:
        kind = UnreachableError if "Could not set lock" in str(error) else DataError
        raise kind(f"{file.name} cannot be opened as a DuckDB file: {error}") from None
    tables = step(db, "extract/shop_tables")
    if opening.table:
        fitting = [t for t in tables if opening.table in (t["name"], t["label"])]
    else:
        best = max((opening.resemblance(t["header"]) for t in tables), default=0)
        fitting = [t for t in tables if t["name"] == opening.layout.table]
        fitting = fitting or [t for t in tables if opening.resemblance(t["header"]) == best]
    if len(fitting) != 1:
        labels = ", ".join(t["label"] for t in fitting or tables) or "there are none"
        raise DataError(
            f"{file.name}: which table holds the {opening.layout.table} ({labels})? "
            f"Set {opening.layout.table_setting} in int2ba.toml."
        )
    [table] = fitting
    yield Export(
        name or f"{file.name} ({table['label']})", table["header"], db.sql(f"from {table['path']}")
    )
    db.execute("detach shop")


def open_query(file: Path, opening: Opening) -> Iterator[Export]:
    """The last statement gives the rows. It runs in a database of its own, away from our tables."""
    secrets: list[str] = []

    def fill(found: re.Match[str]) -> str:
        if found[2] is None:  # a comment
            return found[0]
        secrets.append(_connection(file, found[2]) if found[1] else _variable(file, found[2]))
        return literal(secrets[-1])[1:-1]

    sql, copy = PLACEHOLDER.sub(fill, decoded(file.read_bytes())), opening.scratch / "query.duckdb"
    try:
        with chdir(file.parent), connect(spill=copy) as db:
            rows = db.sql(sql)
            if rows is None:
                raise DataError(f"{file.name} must end with the query that gives the rows.")
            db.execute(f"attach {literal(copy)} as int2ba_copy")
            db.register("int2ba_rows", rows)
            db.execute("create table int2ba_copy.main.result as from int2ba_rows")
            db.execute("checkpoint int2ba_copy")
    except duckdb.Error as error:
        unreachable = isinstance(error, duckdb.IOException | duckdb.ConnectionException)
        kind = UnreachableError if unreachable else DataError
        raise kind(f"{file.name} failed: {_hidden(str(error), sql, secrets)}") from None
    yield from open_database(copy, replace(opening, table="result"), file.name)
    copy.unlink()


def _variable(file: Path, name: str) -> str:
    if name not in os.environ:
        raise UsageError(f"{file.name} needs the environment variable {name}, which is not set.")
    return os.environ[name]


def _connection(file: Path, name: str) -> str:
    try:
        from airflow.sdk import Connection

        return str(Connection.get(name).get_uri())
    except Exception as error:  # only its kind is shown: its text might quote the connection
        raise UsageError(
            f'{file.name} needs the Airflow connection "{name}", which was not found '
            f"({type(error).__name__}). Outside Airflow, set AIRFLOW_CONN_{name.upper()}."
        ) from None


def _hidden(message: str, sql: str, secrets: list[str]) -> str:
    message = re.split(r"\n+LINE \d+:", message)[0]  # it quotes the statement, cut off anywhere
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
