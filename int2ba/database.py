"""DuckDB connections with safe settings, and the named steps in `sql/`."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import duckdb

from int2ba.shipped import SHIPPED

Connection = duckdb.DuckDBPyConnection


def connect(path: Path | None = None, *, read_only: bool = False) -> Connection:
    db = duckdb.connect(
        path or ":memory:",
        read_only=read_only,
        config={"autoinstall_known_extensions": False, "storage_compatibility_version": "v1.0.0"},
    )
    db.execute("set enable_progress_bar = false; set TimeZone = 'UTC'")
    return db


@contextmanager
def new_database(path: Path) -> Iterator[Connection]:
    with connect(path) as db:
        yield db
        db.execute("checkpoint")  # closing would do it too, but keeps quiet if the disk is full


def literal(text: object) -> str:
    """For the few statements that take no parameters, such as ATTACH."""
    return "'" + str(text).replace("'", "''") + "'"


def sql_text(name: str) -> str:
    return (SHIPPED / "sql" / f"{name}.sql").read_text("utf-8")


def step(db: Connection, name: str, **parameters: object) -> list[dict[str, Any]]:
    """Run `sql/NAME.sql` with bound parameters. Returns the rows of its last statement."""
    for statement in db.extract_statements(sql_text(name)):
        db.execute(statement, {key: parameters[key] for key in statement.named_parameters})
    columns = [column[0] for column in db.description or []]
    return [dict(zip(columns, row, strict=True)) for row in db.fetchall()]
