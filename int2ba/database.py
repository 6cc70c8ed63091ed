"""DuckDB connections with safe settings, and the named steps in `sql/`."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any

import duckdb

from int2ba.shipped import SHIPPED

Connection = duckdb.DuckDBPyConnection

MEMORY, MEMORY_FOR_EACH_THREAD = 2 << 30, 256 << 20  # bytes
UNSPILLED = 6 << 20  # bytes for a million lines
CONFIG: dict[str, Any] = {
    "autoinstall_known_extensions": False,
    "storage_compatibility_version": "v1.0.0",
}


def connect(
    path: Path | None = None, *, read_only: bool = False, spill: Path | None = None
) -> Connection:
    """With `spill`, memory is bounded, and what does not fit goes to a folder beside that path."""
    db = duckdb.connect(path or ":memory:", read_only=read_only, config=CONFIG)
    db.execute("set enable_progress_bar = false; set TimeZone = 'UTC'")
    if spill:
        folder = literal(spill.with_suffix(".spilled"))
        db.execute(f"set memory_limit = '{memory_limit()}'; set temp_directory = {folder}")
    return db


@cache
def memory_limit(more: int = 0) -> str:
    """For work on a shop's rows. By itself, DuckDB would take most of the machine."""
    with connect() as db:
        [allowed] = step(db, "allowance")
    usual = max(MEMORY, allowed["threads"] * MEMORY_FOR_EACH_THREAD)
    return f"{min(allowed['bytes'], usual + more)}B"


def make_room(db: Connection, rows: int) -> None:
    """For so many lines in temporary tables, of which a small part can never be spilled."""
    db.execute(f"set memory_limit = '{memory_limit(UNSPILLED * (rows // 1_000_000))}'")


def drop_cache(db: Connection) -> None:
    """DuckDB keeps what it has read until it reaches its limit. Work outside it needs the room."""
    with suppress(duckdb.OutOfMemoryException):  # it has dropped what it could
        db.execute(f"set memory_limit = '{MEMORY // 16}B'")
    make_room(db, 0)


@contextmanager
def new_database(path: Path) -> Iterator[Connection]:
    with connect(path, spill=path) as db:
        yield db
        db.execute("checkpoint")  # closing would do it too, but keeps quiet if the disk is full


def literal(text: object) -> str:
    """For the few statements that take no parameters, such as ATTACH."""
    return "'" + str(text).replace("'", "''") + "'"


def identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def sql_text(name: str) -> str:
    return (SHIPPED / "sql" / f"{name}.sql").read_text("utf-8")


def step(db: Connection, name: str, **parameters: object) -> list[dict[str, Any]]:
    """Run `sql/NAME.sql` with bound parameters. Returns the rows of its last statement."""
    for statement in db.extract_statements(sql_text(name)):
        db.execute(statement, {key: parameters[key] for key in statement.named_parameters})
    columns = [column[0] for column in db.description or []]
    return [dict(zip(columns, row, strict=True)) for row in db.fetchall()]
