"""Copies a text file as DuckDB wants it: unpacked, in UTF-8, with plain line feeds."""

import io
import shutil
import zipfile
from collections.abc import Iterator
from itertools import dropwhile, islice
from pathlib import Path
from typing import IO

import pyarrow as pa

from int2ba.errors import DataError
from int2ba.ingest.formats.tables import Opening
from int2ba.text import encoding_of

MAX_TEXT_BYTES = 2 * 1024**3
MAX_LINE_BYTES = 2 * 1024**2
PACKED = (".gz", ".bz2", ".zst", ".lz4", ".zip")


def utf8_copy(file: Path, opening: Opening, *, has_lines: bool = True) -> Path:
    copy = opening.new_file()
    try:
        pieces = _pieces(file, has_lines)
        telling = [*islice(dropwhile(bytes.isascii, pieces), 2)]  # the second ends its last letter
        for _ in pieces:  # a file past a limit is refused before any of it is written
            pass
        encoding = opening.encoding or encoding_of(b"".join(telling))
        with (
            io.TextIOWrapper(_unpacked(file), encoding) as text,
            copy.open("w", encoding="utf-8") as out,
        ):
            out.write(text.read(1).removeprefix("\ufeff"))
            shutil.copyfileobj(text, out, 1 << 20)
    except UnicodeError as error:
        raise DataError(
            f"{file.name}: {error}. If it is a text file, name its encoding in source.encoding in "
            "int2ba.toml."
        ) from None
    return copy


def _unpacked(file: Path) -> IO[bytes]:
    if file.suffix.lower() != ".zip":
        return pa.input_stream(file)  # unpacks by suffix
    with zipfile.ZipFile(file) as archive:
        names = [n for n in archive.namelist() if not n.endswith("/") and "__MACOSX" not in n]
        if len(names) != 1:
            raise DataError(
                f"{file.name} holds {len(names)} files. Unpack it, and name the folder."
            )
        return archive.open(names[0])


def _pieces(file: Path, has_lines: bool) -> Iterator[bytes]:
    size = 0
    try:
        with _unpacked(file) as stream:
            while piece := stream.read(MAX_LINE_BYTES):
                size += len(piece)
                if size > MAX_TEXT_BYTES:
                    raise DataError(
                        f"{file.name} holds more than 2 GiB of text, the limit for one file. Split "
                        "it by month, or export Parquet."
                    )
                if (
                    has_lines
                    and len(piece) == MAX_LINE_BYTES
                    and b"\n" not in piece
                    and b"\r" not in piece
                ):
                    raise DataError(f"{file.name} has a line longer than the limit of 2 MiB.")
                yield piece
    except (OSError, zipfile.BadZipFile) as error:
        raise DataError(f"{file.name} cannot be read: {error}") from None
