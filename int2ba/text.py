"""Bytes as people's programs save them, turned into text."""

import io
import shutil
from pathlib import Path
from typing import IO

import charset_normalizer

USUAL_ENCODINGS = ["utf_8", "utf_16", "cp1252"]


def encoding_of(content: bytes) -> str:
    fitting = charset_normalizer.from_bytes(content, cp_isolation=USUAL_ENCODINGS, threshold=10)
    # Nearly any bytes fit cp1252, and its garbling of UTF-8 can look the tidier of the two.
    text = min(fitting, key=lambda reading: reading.encoding == "cp1252", default=None)
    if text is None:
        raise UnicodeError(f"it is not text in {' or '.join(USUAL_ENCODINGS)}")
    return text.encoding


def decoded(content: bytes) -> str:
    return io.TextIOWrapper(io.BytesIO(content), encoding_of(content)).read().removeprefix("\ufeff")


def copy_as_utf8(stream: IO[bytes], encoding: str, target: Path) -> None:
    """A piece at a time, with plain line feeds."""
    with io.TextIOWrapper(stream, encoding) as text, target.open("w", encoding="utf-8") as copy:
        copy.write(text.read(1).removeprefix("\ufeff"))
        shutil.copyfileobj(text, copy, 1 << 20)
