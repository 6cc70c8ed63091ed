"""What a message may quote from a shop's file. Messages are logged, stored and mailed, and a cell
in the wrong place can hold anyone's name or address."""

import re
from collections.abc import Sequence

MOST_NAMES, LONGEST = 90, 40
# A lower-case word, a spreadsheet's error, a dash, or what could be a date.
_HARMLESS = re.compile(
    r"[a-z]{1,12}|#[A-Z/0]+[!?]|\W{1,3}|\d{1,4}([-./ ]\d{1,4}){0,2}(?<![\d\W]{11})"
)


def masked(cell: str) -> str:
    """A cell that is not plainly harmless shows only its shape: 12 High St becomes 99 Xxxx Xx."""
    if _HARMLESS.fullmatch(cell):
        return cell
    return "".join(
        "9" if c.isdigit() else "X" if c.isupper() else "x" if c.isalpha() else c
        for c in cell[:LONGEST]
    )


def is_header(cells: Sequence[str], known_names: int) -> bool:
    """Whether a row that was taken for the header holds names, and not a purchase."""
    return known_names >= 3 or not any(re.search(r"^[{\[]|\S@\S|^\W*\d|\d{4}", c) for c in cells)


def quoted(names: Sequence[str]) -> str:
    return ", ".join(f'"{name[:LONGEST]}"' for name in names[:MOST_NAMES] if name)


def without_rows(message: str) -> str:
    """DuckDB's message, less the row, the value or the statement that it quotes."""
    first = re.split(r"\n+(?:Original Line|LINE \d+):", message)[0]
    if re.match(r"Conversion Error|.*(Could not parse|Malformed JSON|JSON transform)", first):
        return re.sub(r"""["'].*""", lambda cell: masked(cell[0]), first.splitlines()[0])
    return first
