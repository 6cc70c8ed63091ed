"""Reads the published results without getting in the way of a run or an analyst."""

from collections.abc import Iterator
from contextlib import contextmanager

import duckdb

from int2ba.database import Connection
from int2ba.errors import DamagedError, Int2BaError
from int2ba.store.home import Home


@contextmanager
def read_results(home: Home) -> Iterator[Connection]:
    home.require_releases()
    if not home.results.exists():
        raise DamagedError(f"{home.results} is missing. `int2ba run` publishes it again.")
    try:
        db = duckdb.connect(home.results, read_only=True)
    except (duckdb.IOException, duckdb.ConnectionException) as error:
        raise Int2BaError(
            f"{home.results} cannot be read. If another program has it open for writing, close "
            f"that, or open the file read-only there. If it is damaged, `int2ba run` replaces it. "
            f"DuckDB says: {error}"
        ) from None
    with db:
        yield db
