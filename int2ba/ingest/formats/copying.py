"""Copies the result of a user's query to a file, unless it is past the limit on rows.

Counting first would run every query twice, and LIMIT would copy on one thread. So a first attempt
gives up once the result proves large, and only then is it counted and copied again.
"""

import json
import shutil
from contextlib import suppress
from pathlib import Path

import duckdb
from duckdb import DuckDBPyRelation

from int2ba.database import Connection, literal, step
from int2ba.errors import DataError
from int2ba.ingest import staging

UNCOUNTED_ROWS = 20_000_000  # a few seconds' work; more than most shops have
UNCOUNTED_SPILL = 1 << 30  # bytes; a sort gives no row until it has seen them all


def copy_result(db: Connection, rows: DuckDBPyRelation, copy: Path, name: str) -> None:
    """Makes the table `result` in the database `copy`."""
    db.execute(f"attach {literal(copy)} as int2ba_copy")
    db.register("int2ba_rows", rows)
    room = shutil.disk_usage(copy.parent).free // 2
    try:
        db.execute(f"set max_temp_directory_size = '{min(room, UNCOUNTED_SPILL)}B'")
        step(db, "extract/copy_small_result", rows=UNCOUNTED_ROWS)
    except duckdb.SequenceException, duckdb.OutOfMemoryException:
        db.execute(f"set max_temp_directory_size = '{room}B'")
        if staging.is_too_long(_unordered(db, rows)):
            raise DataError(
                f"{name} gives more than {staging.MAX_ROWS:,} rows, the limit. "
                "Does one of its joins lack a condition?"
            ) from None
        db.execute("create table int2ba_copy.main.result as from int2ba_rows")
    db.execute("checkpoint int2ba_copy")


def _unordered(db: Connection, rows: DuckDBPyRelation) -> DuckDBPyRelation:
    """Without its last ORDER BY, which DuckDB would carry out even for a count."""
    with suppress(KeyError, duckdb.Error):  # not every query can be taken apart
        [(text,)] = db.execute("select json_serialize_sql(?)", [rows.sql_query()]).fetchall()
        tree = json.loads(text)
        query = tree["statements"][0]["node"]
        query["modifiers"] = [m for m in query["modifiers"] if m["type"] != "ORDER_MODIFIER"]
        [(text,)] = db.execute("select json_deserialize_sql(?)", [json.dumps(tree)]).fetchall()
        return db.sql(text)
    return rows
