"""Opens CSV and Parquet files as DuckDB relations, with the header found and ids kept as text."""

import csv
import glob
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import charset_normalizer
import duckdb
import pyarrow as pa

from int2ba.database import Connection
from int2ba.errors import DataError

MAX_TEXT_BYTES = 2 * 1024**3
MAX_LINE_BYTES = 2 * 1024**2
HEADER_SEARCH_LINES = 50
SEPARATORS = ",;\t|"
PARQUET_SUFFIXES = {".parquet", ".pq", ".parq"}

Resemblance = Callable[[Sequence[str]], int]


@dataclass(frozen=True)
class Export:
    name: str
    header: list[str]
    rows: duckdb.DuckDBPyRelation


def find_files(pattern: Path) -> list[Path]:
    """The files that a path or glob names, oldest first."""
    found = [pattern] if pattern.is_file() else glob.glob(str(pattern), recursive=True)  # noqa: PTH207
    files = [Path(path) for path in found if Path(path).is_file()]
    if not files:
        hint = f' For a folder, give a glob such as "{pattern}/*.csv".' if pattern.is_dir() else ""
        raise DataError(f"No file matches {pattern}.{hint}")
    return sorted(files, key=lambda file: (file.stat().st_mtime_ns, file))


def open_file(
    db: Connection, file: Path, encoding: str | None, resemblance: Resemblance, scratch: Path
) -> Export:
    if file.suffix.lower() in PARQUET_SUFFIXES:
        rows = db.read_parquet(glob.escape(str(file)), hive_partitioning=False)
        return Export(file.name, rows.columns, rows)
    text = scratch / "export.csv"
    text.write_text(_decoded(file, encoding).replace("\r\n", "\n").replace("\r", "\n"), "utf-8")
    skip, separator, header = _find_header(file.name, text, resemblance)
    rows = db.read_csv(
        glob.escape(str(text)),
        auto_detect=False,
        header=True,
        skiprows=skip,
        sep=separator,
        quotechar='"',
        escapechar='"',
        columns={f"column{n}": "varchar" for n in range(len(header))},
        null_padding=True,  # a "Total" line is often short
        parallel=False,  # DuckDB cannot pad in parallel when values hold line breaks
        max_line_size=MAX_LINE_BYTES,
        hive_partitioning=False,
    )
    return Export(file.name, header, rows)


def _decoded(file: Path, encoding: str | None) -> str:
    content = bytearray()
    try:
        with pa.input_stream(file) as stream:  # unpacks by suffix
            while len(content) <= MAX_TEXT_BYTES and (chunk := stream.read(1 << 24)):
                content += chunk
    except OSError as error:
        raise DataError(f"{file.name} cannot be read: {error}") from None
    if len(content) > MAX_TEXT_BYTES:
        raise DataError(
            f"{file.name} holds more than {MAX_TEXT_BYTES / 1024**3:g} GiB of text, the limit for "
            "one file. Split it by month, or export Parquet."
        )
    allowed = [encoding] if encoding else ["utf_8", "utf_16", "cp1252"]
    text = charset_normalizer.from_bytes(content, cp_isolation=allowed, threshold=10).best()
    if text is None:
        raise DataError(
            f"{file.name} is not text in {' or '.join(allowed)}. If it is a CSV file, name its "
            "encoding in source.encoding in int2ba.toml."
        )
    return str(text).removeprefix("\ufeff")


def _find_header(name: str, text: Path, resemblance: Resemblance) -> tuple[int, str, list[str]]:
    """The first line, under any title, that holds the most column names."""
    with text.open(encoding="utf-8") as file:
        lines = list(islice(iter(lambda: file.readline(MAX_LINE_BYTES), ""), HEADER_SEARCH_LINES))
    readings = [
        (
            number,
            separator,
            [cell.strip() for cell in next(csv.reader([line], delimiter=separator))],
        )
        for number, line in enumerate(lines)
        if line.strip() and len(line) < csv.field_size_limit()
        for separator in SEPARATORS
    ]
    if not readings:
        raise DataError(f"{name} has no header and no rows.")
    best = max(
        readings, key=lambda reading: (resemblance(reading[2]), -reading[0], len(reading[2]))
    )
    return best
