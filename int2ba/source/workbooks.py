"""Opens the sheets of a spreadsheet, by way of CSV so that they are read by the same rules."""

import csv
import zipfile
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook

from int2ba.errors import DataError
from int2ba.source.delimited import HEADER_SEARCH_LINES, open_text
from int2ba.source.export import Export, Opening

MAX_UNPACKED_BYTES = 1024**3
EXACT_BELOW = 1e15  # a spreadsheet keeps 15 digits


def open_workbook(file: Path, opening: Opening) -> Iterator[Export]:
    """Every sheet that looks as much like the wanted table as the best one does."""
    try:
        if zipfile.is_zipfile(file):
            with zipfile.ZipFile(file) as archive:
                if sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED_BYTES:
                    raise DataError(
                        f"{file.name} unpacks to more than 1 GiB, the limit. Save it as CSV."
                    )
        with CalamineWorkbook.from_path(file) as book:
            names = [opening.table] if opening.table else book.sheet_names
            merges = file.suffix.lower() != ".ods"  # the reader has none for that format
            sheets = {
                name: book.get_sheet_by_name(name, load_merged_cells=merges) for name in names
            }
    except (CalamineError, zipfile.BadZipFile) as error:
        raise DataError(f"{file.name} cannot be read as a spreadsheet: {error}") from None
    sheets = {name: sheet for name, sheet in sheets.items() if sheet.height}
    if not sheets:
        raise DataError(f"{file.name} has no header and no rows.")
    likeness = {
        name: max(
            opening.resemblance([str(cell) for cell in row])
            for row in islice(sheet.iter_rows(), HEADER_SEARCH_LINES)
        )
        for name, sheet in sheets.items()
    }
    text = opening.scratch / "export.csv"
    for name, sheet in sheets.items():
        if likeness[name] == max(likeness.values()):
            with text.open("w", encoding="utf-8", newline="") as out:
                csv.writer(out, lineterminator="\n").writerows(
                    map(_as_text, row) for row in _rows(sheet)
                )
            yield open_text(f"{file.name} ({name})", text, opening)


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
