"""Opens CSV files, with the header found under any title and every cell kept as text."""

import csv
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from int2ba.database import literal
from int2ba.ingest.formats.tables import Opening, Part, Table, path_list, pattern_for
from int2ba.ingest.formats.unpacking import MAX_LINE_BYTES, utf8_copy

HEADER_SEARCH_LINES = 50
SEPARATORS = ",;\t|"
# DuckDB silently drops all that follows a quote that is never closed. Inside one, a last row of
# this quoted cell is an error.
LAST_CELL = "(end of the file)"


class Dialect(NamedTuple):
    title_lines: int
    separator: str
    quote: str
    names: tuple[str, ...]


def open_csv(parts: Sequence[Part], opening: Opening) -> Iterator[Table]:
    return open_texts(((part, utf8_copy(part.file, opening)) for part in parts), opening)


def open_texts(texts: Iterable[tuple[Part, Path]], opening: Opening) -> Iterator[Table]:
    """Each text is our own copy, in UTF-8 with plain line feeds."""
    alike: dict[Dialect, dict[Part, Path]] = {}
    headers: dict[str, Dialect] = {}
    for part, text in texts:
        if dialect := _dialect(text, opening, headers):
            _prepare(text, dialect)
            alike.setdefault(dialect, {})[part] = text
        else:
            opening.passed_over[part.name] = "it has no header and no rows"
    for dialect, copies in alike.items():
        yield _table(dialect, copies, opening)


def _dialect(text: Path, opening: Opening, headers: dict[str, Dialect]) -> Dialect | None:
    """The header is the first line, under any title, that holds the most column names.

    `headers` remembers those of earlier files, since a search costs more than reading a small file.
    """
    with text.open(encoding="utf-8") as file:
        lines = list(islice(file, HEADER_SEARCH_LINES))
    for number, line in enumerate(lines):
        if line in headers:
            return headers[line]._replace(title_lines=number)
    readings = [
        (number, separator, opening.header([cell.strip() for cell in cells]))
        for number, line in enumerate(lines)
        if line.strip()
        for separator in SEPARATORS
        for cells in csv.reader(
            [line[: csv.field_size_limit()]], delimiter=separator, skipinitialspace=True
        )
    ]
    if not readings:
        return None
    number, separator, header = max(
        readings, key=lambda r: (r[2].resemblance(), -r[0], len(r[2].names))
    )
    quoted = header.layout.quoted or separator != "\t" or '"' in lines[number]
    dialect = Dialect(number, separator, '"' if quoted else "", tuple(header.names))
    if header.resemblance() > 1:
        headers[lines[number]] = dialect
    return dialect


def _prepare(text: Path, dialect: Dialect) -> None:
    with text.open("r+b") as file:
        title = b"".join(islice(file, dialect.title_lines))
        file.seek(0)
        file.write(title.replace(b'"', b" "))  # DuckDB skips rows, and quotes would join lines
        file.seek(0, os.SEEK_END)
        file.write(f'\n"{LAST_CELL}"\n'.encode() if dialect.quote else b"")


def _table(dialect: Dialect, copies: dict[Part, Path], opening: Opening) -> Table:
    parts, texts = list(copies), list(copies.values())
    shape = f"skip = {dialect.title_lines}, delim = {literal(dialect.separator)}"
    columns = ", ".join(f"column{n}: 'varchar'" for n in range(len(dialect.names)))
    # A "Total" line is often short, and DuckDB cannot pad in parallel when values hold line breaks.
    rows = opening.db.sql(
        f"""select file_index::integer, * from read_csv(
            {path_list(texts)}, {shape}, header = true, columns = {{{columns}}},
            quote = {literal(dialect.quote)}, escape = {literal(dialect.quote)},
            auto_detect = false, hive_partitioning = false, null_padding = true, parallel = false,
            max_line_size = {MAX_LINE_BYTES}, buffer_size = {2 * MAX_LINE_BYTES}
        ) where column0 is distinct from {literal(LAST_CELL)}"""
    )
    is_sheet = parts[0].sheet is not None
    saved = literal(parts[0].file.with_suffix(".csv")) if is_sheet else pattern_for(parts)
    as_sql = f"read_csv({saved}, {shape}, header = true, all_varchar = true)"
    types = ["VARCHAR"] * len(dialect.names)
    kind = "" if is_sheet else str(dialect)
    return Table(
        parts, dialect.names, rows, types, as_sql, counts_quickly=False, copies=texts, kind=kind
    )


def csv_fault(message: str) -> str | None:
    """What DuckDB's message says of a broken line, which it also quotes."""
    line = re.search(r"CSV Error on (Line: \d+)", message)
    if not line:
        return None
    if cells := re.search(r"Expected Number of Columns: (\d+) Found", message):
        return f"{line[1]} has more cells than the header's {cells[1]}."
    return f'{line[1]} has a quote (") that is not closed, or is longer than the limit of 2 MiB.'
