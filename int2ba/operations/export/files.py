"""Writes rows as Parquet, or as CSV in which text stays text."""

from pathlib import Path

from duckdb import DuckDBPyRelation

from int2ba.database import identifier

CELLS_IN_A_GROUP = 1_400_000  # a Parquet row group is held whole; this is about DuckDB's usual size
FORMULA = r"(^|[;\t\r\n])([\s\x22]*[-=+@\x{ff1d}\x{ff0b}\x{ff0d}\x{ff20}])"


def write(rows: DuckDBPyRelation, path: Path) -> None:
    if path.suffix.lower() == ".parquet":
        rows.write_parquet(str(path), row_group_size=CELLS_IN_A_GROUP // len(rows.columns))
        return
    names = ["\ufeff" + rows.columns[0], *rows.columns[1:]]  # or Excel garbles accents
    cells = (
        guarded(cell) if "VARCHAR" in kind else cell
        for cell, kind in zip(map(identifier, rows.columns), map(str, rows.types), strict=True)
    )
    named = (f"{cell} as {identifier(name)}" for cell, name in zip(cells, names, strict=True))
    rows.project(", ".join(named)).write_csv(str(path))


def guarded(cell: str) -> str:
    """A spreadsheet runs a cell that begins like a formula, unless an apostrophe comes first.

    Where the list separator is a semicolon, it also begins a cell after one.
    """
    return rf"regexp_replace({cell}::varchar, '{FORMULA}', '\1''\2', 'g')"
