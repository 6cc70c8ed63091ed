"""Finds a source's files, and opens each by its kind."""

import glob
from collections.abc import Callable, Iterator
from pathlib import Path

import pyarrow.parquet as pq

from int2ba.errors import DataError
from int2ba.source.databases import open_database, open_query
from int2ba.source.delimited import open_csv
from int2ba.source.export import Export, Opening
from int2ba.source.workbooks import open_workbook


def _open_parquet(file: Path, opening: Opening) -> Iterator[Export]:
    rows = opening.db.read_parquet(glob.escape(str(file)), hive_partitioning=False)
    # DuckDB gives every zoned time in UTC. The zone that pandas saved is in Arrow's schema.
    zones = {
        column.name: zone
        for column in pq.read_schema(file)
        if (zone := getattr(column.type, "tz", None)) not in (None, "UTC", "+00:00")
    }
    yield Export(file.name, rows.columns, rows, zones=zones)


OPENERS: dict[str, Callable[[Path, Opening], Iterator[Export]]] = {
    **dict.fromkeys((".parquet", ".pq", ".parq"), _open_parquet),
    **dict.fromkeys((".xlsx", ".xlsm", ".xls", ".ods"), open_workbook),
    **dict.fromkeys((".duckdb", ".ddb", ".db"), open_database),
    ".sql": open_query,
}


def find_files(pattern: Path) -> list[Path]:
    """The files that a path or glob names, oldest first."""
    found = [pattern] if pattern.is_file() else map(Path, glob.glob(str(pattern), recursive=True))  # noqa: PTH207
    # Excel keeps a ~$ file beside a workbook that is open.
    files = [path for path in found if path.is_file() and not path.name.startswith("~$")]
    if not files:
        hint = f' For a folder, give a glob such as "{pattern}/*.csv".' if pattern.is_dir() else ""
        raise DataError(f"No file matches {pattern}.{hint}")
    return sorted(files, key=lambda file: (file.stat().st_mtime_ns, file))


def open_file(file: Path, opening: Opening) -> Iterator[Export]:
    """Each export must be read before the next is asked for."""
    return OPENERS.get(file.suffix.lower(), open_csv)(file, opening)
