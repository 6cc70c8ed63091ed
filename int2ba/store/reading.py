"""Reads the published results without getting in the way of a run or an analyst."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import duckdb

from int2ba.database import Connection
from int2ba.errors import BusyError, DamagedError
from int2ba.store.home import Home

CUT_SHORT = re.compile("Could not read enough bytes|not a valid DuckDB database|Corrupt database")
SIZE = "select max(total_blocks * block_size) from pragma_database_size()"


@contextmanager
def read_results(home: Home) -> Iterator[Connection]:
    home.require_releases()
    with opened(home.results) as db:
        yield db


def opened(file: Path) -> Connection:
    try:
        db = duckdb.connect(file, read_only=True)
        [(size,)] = db.execute(SIZE).fetchall()
    except duckdb.Error as error:
        if not file.exists() or CUT_SHORT.search(str(error)):
            raise DamagedError.at(file) from error
        raise BusyError(
            f"{file} cannot be read. If another program has it open for writing, close that, "
            f"or open the file read-only there. DuckDB says: {error}"
        ) from error
    if file.stat().st_size < size:
        db.close()
        raise DamagedError.at(file)
    return db
