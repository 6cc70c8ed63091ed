"""Bytes as people's programs save them, turned into text."""

import io

import chardet

USUAL_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "cp1252")


def encoding_of(content: bytes) -> str:
    found = chardet.detect(content, max_bytes=len(content) + 1, include_encodings=USUAL_ENCODINGS)
    if found["encoding"] is None:
        raise UnicodeError("it is not text in UTF-8, UTF-16 or cp1252")
    return found["encoding"]


def decoded(content: bytes) -> str:
    return io.TextIOWrapper(io.BytesIO(content), encoding_of(content)).read()
