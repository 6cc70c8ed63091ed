"""Writes the published plans to a file for a mailing tool."""

import codecs
import shutil
from pathlib import Path

from duckdb import DuckDBPyRelation

from int2ba.atomic import building
from int2ba.database import sql_text
from int2ba.errors import UsageError
from int2ba.store.home import Home
from int2ba.store.reading import read_results

WIDE_COLUMNS = ("item_id", "item_name", "probability", "reason")
FORMULA = r"(^|[;\t\r\n])([\s\x22]*[-=+@\x{ff1d}\x{ff0b}\x{ff0d}\x{ff20}])"


def export(
    home: Home, file: Path, top: int, basket_only: bool, wide: bool, overwrite: bool = False
) -> None:
    kind = file.suffix.lower()
    if kind not in (".csv", ".parquet"):
        raise UsageError(f"{file} must end in .csv or .parquet.")
    if file.is_dir() or (file.exists() and not overwrite):
        raise UsageError(
            f"{file} exists. Choose another name, or add --overwrite to replace a file."
        )
    with read_results(home) as db, building(file.absolute()) as path:
        rows = db.sql(sql_text("export/long"), params={"top": top, "basket_only": basket_only})
        if wide:
            columns = (
                f"any_value({column}) filter (rank = {rank}) as {column}_{rank}"
                for rank in range(1, top + 1)
                for column in WIDE_COLUMNS
            )
            rows = rows.aggregate(f"user_id, as_of, {', '.join(columns)}", "user_id, as_of").order(
                "user_id"
            )
        if kind == ".parquet":
            rows.write_parquet(str(path))
            return
        plain = path.with_suffix(".plain")
        _as_text(rows).write_csv(str(plain))
        with plain.open("rb") as source, path.open("wb") as target:
            target.write(codecs.BOM_UTF8)  # without it, Excel garbles accents
            shutil.copyfileobj(source, target)


def _as_text(rows: DuckDBPyRelation) -> DuckDBPyRelation:
    """A spreadsheet runs a cell that begins like a formula, unless an apostrophe comes first.

    Where the list separator is a semicolon, it also begins a cell after one.
    """
    columns = zip(rows.columns, map(str, rows.types), strict=True)
    guard = rf"regexp_replace(NAME, '{FORMULA}', '\1''\2', 'g') as NAME"
    return rows.project(
        ", ".join(
            guard.replace("NAME", name) if kind == "VARCHAR" else name for name, kind in columns
        )
    )
