"""Bytes as people's programs save them, turned into text."""

import charset_normalizer

USUAL_ENCODINGS = ["utf_8", "utf_16", "cp1252"]


def decoded(content: bytes | bytearray, encoding: str | None = None) -> str:
    allowed = [encoding] if encoding else USUAL_ENCODINGS
    fitting = charset_normalizer.from_bytes(content, cp_isolation=allowed, threshold=10)
    # Nearly any bytes fit cp1252, and its garbling of UTF-8 can look the tidier of the two.
    text = min(fitting, key=lambda reading: reading.encoding == "cp1252", default=None)
    if text is None:
        raise UnicodeError(f"it is not text in {' or '.join(allowed)}")
    return str(text).removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
