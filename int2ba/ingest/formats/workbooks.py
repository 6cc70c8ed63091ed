"""Opens the sheets of a spreadsheet, by way of CSV so that they are read by the same rules."""

import csv
import zipfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook

from int2ba.errors import DataError
from int2ba.ingest.formats.delimited import open_texts
from int2ba.ingest.formats.tables import Opening, Part, Table

MAX_UNPACKED_BYTES = 1024**3
EXACT_BELOW = 1e15  # a spreadsheet keeps 15 digits


def open_workbooks(parts: Sequence[Part], opening: Opening) -> Iterator[Table]:
    return open_texts((text for part in parts for text in _texts(part, opening)), opening)


def _texts(book: Part, opening: Opening) -> Iterator[tuple[Part, Path]]:
    sheets = _sheets(book.file, opening.table)
    if not sheets:
        opening.passed_over[book.name] = "it has no header and no rows"
    for number, (title, sheet) in enumerate(sheets.items()):
        text = opening.new_file()
        with text.open("w", encoding="utf-8", newline="") as out:
            csv.writer(out, lineterminator="\n").writerows(
                map(_as_text, row) for row in _rows(sheet)
            )
        yield Part(book.file, f"{book.name} ({title})", number, title), text


def _sheets(file: Path, only: str | None) -> dict[str, CalamineSheet]:
    try:
        if zipfile.is_zipfile(file):
            with zipfile.ZipFile(file) as archive:
                if sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED_BYTES:
                    raise DataError(
                        f"{file.name} unpacks to more than 1 GiB, the limit. Save it as CSV."
                    )
        with CalamineWorkbook.from_path(file) as book:
            names = [only] if only else book.sheet_names
            merges = file.suffix.lower() != ".ods"  # the reader has none for that format
            sheets = {
                name: book.get_sheet_by_name(name, load_merged_cells=merges) for name in names
            }
    except (CalamineError, zipfile.BadZipFile) as error:
        raise DataError(f"{file.name} cannot be read as a spreadsheet: {error}") from None
    return {name: sheet for name, sheet in sheets.items() if sheet.height}


def _rows(sheet: CalamineSheet) -> list[list[Any]]:
    """A cell merged downwards, such as an order's customer, belongs to each of its rows."""
    rows = sheet.to_python(skip_empty_area=False)
    for (top, left), (bottom, _) in sheet.merged_cell_ranges or []:
        for row in rows[top + 1 : bottom + 1]:
            if left < len(row):
                row[left] = rows[top][left]
    return rows


def _as_text(cell: object) -> str:
    if not isinstance(cell, float | int) or isinstance(cell, bool):
        return str(cell)
    if abs(cell) >= EXACT_BELOW:
        return f"{cell:E}"
    text = f"{cell:.15g}"
    # A number cell is never in doubt, so do not let 1.234 look as if it could be a thousand.
    return f"{text}0" if len(text.partition(".")[2]) == 3 else text
