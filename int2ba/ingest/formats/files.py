"""Finds a source's files, and opens those of one kind together."""

import glob
import re
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from os.path import commonpath
from pathlib import Path

import duckdb

from int2ba.database import literal
from int2ba.errors import DataError
from int2ba.ingest.formats.ages import age
from int2ba.ingest.formats.databases import open_databases, open_queries
from int2ba.ingest.formats.delimited import csv_fault, open_csv
from int2ba.ingest.formats.json_files import open_json
from int2ba.ingest.formats.parquet import open_parquet
from int2ba.ingest.formats.tables import Opening, Part, Table
from int2ba.ingest.formats.unpacking import PACKED
from int2ba.ingest.formats.workbooks import open_workbooks
from int2ba.ingest.quoting import without_rows

Opener = Callable[[Sequence[Part], Opening], Iterator[Table]]

OPENERS: dict[str, Opener] = {
    **dict.fromkeys((".parquet", ".pq", ".parq"), open_parquet),
    **dict.fromkeys((".xlsx", ".xlsm", ".xls", ".ods"), open_workbooks),
    **dict.fromkeys((".duckdb", ".ddb", ".db"), open_databases),
    **dict.fromkeys((".json", ".jsonl", ".ndjson"), open_json),
    ".sql": open_queries,
}
# Hidden files, the marks and drafts of Spark, and the lock that Excel keeps beside a workbook.
NOT_DATA = re.compile(
    r"\..*|~\$.*|_(SUCCESS|temporary|started|committed|(common_)?metadata|spark|_MACOSX).*"
    r"|(?i:readme.*|licen[cs]e(\.txt)?|thumbs\.db|desktop\.ini|.*\.(md|pdf|toml|crc))"
)
# Their folders keep deleted and rewritten rows too, which only their own readers leave out.
TABLE_FORMATS = {"_delta_log": "delta", "metadata/version-hint.text": "iceberg"}


def find_files(pattern: Path, others: Collection[Path] = ()) -> list[Part]:
    """The files that a path, folder or glob names, oldest first.

    `others` are files and folders with another use, which a folder or glob does not bring in.
    """
    if pattern.is_file():
        return [Part(pattern, pattern.name)]
    if pattern.is_dir():
        files = set(_within(pattern, others))
    else:
        found = map(Path, glob.glob(str(pattern), recursive=True))  # noqa: PTH207
        files = {file for path in found for file in _sifted(path, others)}
    if not files:
        raise DataError(f"No file matches {pattern}.")
    folder = commonpath([file.parent for file in files])
    return [Part(file, str(file)[len(folder) :].lstrip("/")) for file in sorted(files, key=age)]


def _sifted(path: Path, others: Collection[Path]) -> Iterator[Path]:
    if path in others or NOT_DATA.fullmatch(path.name):
        return
    if path.is_dir():
        yield from _within(path, others)
    elif path.is_file():
        yield path


def _within(folder: Path, others: Collection[Path]) -> Iterator[Path]:
    for mark, extension in TABLE_FORMATS.items():
        if (folder / mark).exists():
            raise DataError(
                f"{folder} is a table that keeps its old rows too. Name a .sql file that holds: "
                f"install {extension}; from {extension}_scan({literal(folder)})"
            )
    for path in folder.iterdir():
        yield from _sifted(path, others)


def _opener(file: Path) -> Opener:
    name = file.name.lower()
    return OPENERS.get(Path(Path(name).stem if name.endswith(PACKED) else name).suffix, open_csv)


def is_query(file: Path) -> bool:
    return _opener(file) is open_queries


def open_tables(parts: Sequence[Part], opening: Opening) -> list[Table]:
    kinds: dict[Opener, list[Part]] = {}
    for part in parts:
        kinds.setdefault(_opener(part.file), []).append(part)
    tables: list[Table] = []
    for opener, same in kinds.items():
        with naming_faults(same):
            tables += opener(same, opening)
    return tables


@contextmanager
def naming_faults(parts: Sequence[Part], copies: Sequence[Path] = ()) -> Iterator[None]:
    """Turns DuckDB's complaint about one of these files into ours."""
    try:
        yield
    except duckdb.IOException, duckdb.OutOfMemoryException, duckdb.TransactionException:
        raise  # the machine is at fault, not the file
    except duckdb.Error as error:
        message, read = str(error), copies or [part.file for part in parts]
        named = (part for part, path in zip(parts, read, strict=True) if str(path) in message)
        cause = csv_fault(message) or without_rows(message).splitlines()[0][:500]
        raise DataError(f"{next(named, parts[-1]).name} cannot be read. {cause}") from None
