"""Writes the published plans to a file for a mailing tool."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from duckdb import DuckDBPyRelation
from numpy.typing import NDArray

from int2ba.atomic import building
from int2ba.database import connect, step
from int2ba.errors import UsageError
from int2ba.store.home import Home
from int2ba.store.reading import read_results

CELLS_IN_A_GROUP = 1_400_000  # a Parquet row group is held whole; this is about DuckDB's usual size
ROWS_AT_ONCE = 100_000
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
    with (
        read_results(home) as db,
        building(file.absolute()) as path,
        connect(spill=path) as writer,
    ):
        writer.execute("set threads = 1")  # or finished batches pile up, waiting for their turn
        step(db, "export/long", top=top, basket_only=basket_only)
        stream = db.view("exported").to_arrow_reader(ROWS_AT_ONCE)
        if wide:
            stream = _wide(stream, top)
        # Given the reader itself, DuckDB would have Arrow read ahead without limit.
        rows = writer.from_arrow(stream.__arrow_c_stream__())
        if kind == ".parquet":
            rows.write_parquet(str(path), row_group_size=CELLS_IN_A_GROUP // len(rows.columns))
        else:
            marked = 'user_id as "\ufeffuser_id", * exclude user_id'  # or Excel garbles accents
            _as_text(rows).project(marked).write_csv(str(path))


def _wide(long: pa.RecordBatchReader, top: int) -> pa.RecordBatchReader:
    """One row a customer. The rows come in customer order, so no grouping has to hold them all."""
    nothing = pa.RecordBatch.from_pylist([], long.schema)

    def batches() -> Iterator[pa.RecordBatch]:
        held = nothing
        for batch in long:
            [rows] = pa.Table.from_batches([held, batch]).combine_chunks().to_batches()
            last = _starts(rows)[-1]  # this customer's rows may go on in the next batch
            held = rows[last:]
            yield _side_by_side(rows[:last], top)
        yield _side_by_side(held, top)

    return pa.RecordBatchReader.from_batches(_side_by_side(nothing, top).schema, batches())


def _starts(rows: pa.RecordBatch) -> NDArray[np.int64]:
    """The first row of each customer."""
    ends = pc.run_end_encode(rows["user_id"]).run_ends.to_numpy()
    return np.append(0, ends)[:-1]


def _side_by_side(rows: pa.RecordBatch, top: int) -> pa.RecordBatch:
    starts, numbers = _starts(rows), np.arange(len(rows))
    row_at = np.full((top, len(starts)), -1)
    row_at[rows["rank"].to_numpy() - 1, np.searchsorted(starts, numbers, "right") - 1] = numbers
    columns = {name: rows[name].take(starts) for name in ("user_id", "as_of")}
    for rank, found in enumerate(row_at, 1):
        taken = rows.select(WIDE_COLUMNS).take(pa.array(found, mask=found < 0))
        columns |= {f"{name}_{rank}": taken[name] for name in WIDE_COLUMNS}
    return pa.record_batch(columns)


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
