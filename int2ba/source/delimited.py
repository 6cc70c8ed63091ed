"""Opens CSV files, with the header found under any title and every cell kept as text."""

import csv
import glob
import os
import zipfile
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import IO

import pyarrow as pa

from int2ba.errors import DataError
from int2ba.source.export import Export, Opening
from int2ba.text import copy_as_utf8, encoding_of

MAX_TEXT_BYTES = 2 * 1024**3
MAX_LINE_BYTES = 2 * 1024**2
HEADER_SEARCH_LINES = 50
SEPARATORS = ",;\t|"
# DuckDB silently drops all that follows a quote that is never closed. Inside one, this blank row is
# an error.
LAST_LINE = '\n"\N{NO-BREAK SPACE}"\n'


def open_csv(file: Path, opening: Opening) -> Iterator[Export]:
    text = opening.scratch / "export.csv"
    try:
        sample = _look_through(file)
        copy_as_utf8(_unpacked(file), opening.encoding or encoding_of(sample), text)
    except UnicodeError as error:
        raise DataError(
            f"{file.name}: {error}. If it is a CSV file, name its encoding in source.encoding in "
            "int2ba.toml."
        ) from None
    yield open_text(file.name, text, opening)


def open_text(name: str, text: Path, opening: Opening) -> Export:
    """`text` is our own copy, in UTF-8 with plain line feeds."""
    skip, separator, header = _find_header(name, text, opening)
    with text.open("r+b") as file:
        title = b"".join(islice(file, skip))
        file.seek(0)
        file.write(title.replace(b'"', b" "))  # DuckDB skips rows, and quotes would join lines
        file.seek(0, os.SEEK_END)
        file.write(LAST_LINE.encode())
    rows = opening.db.read_csv(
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
    return Export(name, header, rows, counts_quickly=False)


def _unpacked(file: Path) -> IO[bytes]:
    if file.suffix.lower() != ".zip":
        return pa.input_stream(file)  # unpacks by suffix
    with zipfile.ZipFile(file) as archive:
        names = [n for n in archive.namelist() if not n.endswith("/") and "__MACOSX" not in n]
        if len(names) != 1:
            raise DataError(
                f"{file.name} holds {len(names)} files. Unpack it, and name them by a glob."
            )
        return archive.open(names[0])


def _look_through(file: Path) -> bytes:
    """Checks the limits a piece at a time. Returns the first piece that can show the encoding."""
    size, sample = 0, b""
    try:
        with _unpacked(file) as stream:
            while size <= MAX_TEXT_BYTES and (piece := stream.read(MAX_LINE_BYTES)):
                size += len(piece)
                if sample.isascii():
                    sample = piece
                    # End it between two characters, in UTF-8 and UTF-16 alike.
                    while sample[-1] > 127 and len(sample) < MAX_LINE_BYTES + 1000:
                        sample += stream.read(2) or b"\n\n"
                if len(piece) == MAX_LINE_BYTES and b"\n" not in piece and b"\r" not in piece:
                    raise DataError(f"{file.name} has a line longer than the limit of 2 MiB.")
    except (OSError, zipfile.BadZipFile) as error:
        raise DataError(f"{file.name} cannot be read: {error}") from None
    if size > MAX_TEXT_BYTES:
        raise DataError(
            f"{file.name} holds more than 2 GiB of text, the limit for one file. Split it by "
            "month, or export Parquet."
        )
    return sample


def _find_header(name: str, text: Path, opening: Opening) -> tuple[int, str, list[str]]:
    """The first line, under any title, that holds the most column names."""
    with text.open(encoding="utf-8") as file:
        lines = list(islice(file, HEADER_SEARCH_LINES))
    readings = [
        (number, separator, next(csv.reader([line], delimiter=separator, skipinitialspace=True)))
        for number, line in enumerate(lines)
        if line.strip() and len(line) < csv.field_size_limit()
        for separator in SEPARATORS
    ]
    if not readings:
        raise DataError(f"{name} has no header and no rows.")
    skip, separator, header = max(
        readings, key=lambda r: (opening.resemblance(r[2]), -r[0], len(r[2]))
    )
    return skip, separator, [cell.strip() for cell in header]
