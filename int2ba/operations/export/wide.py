"""Lays each customer's ranked rows side by side."""

from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray


def wide(long: pa.RecordBatchReader, top: int, names: Sequence[str]) -> pa.RecordBatchReader:
    """One row a customer. The rows come in customer order, so no grouping has to hold them all."""
    nothing = pa.RecordBatch.from_pylist([], long.schema)

    def batches() -> Iterator[pa.RecordBatch]:
        held = nothing
        for batch in filter(len, long):
            [rows] = pa.Table.from_batches([held, batch]).combine_chunks().to_batches()
            last = _starts(rows)[-1]  # this customer's rows may go on in the next batch
            held = rows[last:]
            yield _side_by_side(rows[:last], top, names)
        yield _side_by_side(held, top, names)

    return pa.RecordBatchReader.from_batches(_side_by_side(nothing, top, names).schema, batches())


def _starts(rows: pa.RecordBatch) -> NDArray[np.int64]:
    """The first row of each customer."""
    ends = pc.run_end_encode(rows["user_id"]).run_ends.to_numpy()
    return np.append(0, ends)[:-1]


def _side_by_side(rows: pa.RecordBatch, top: int, names: Sequence[str]) -> pa.RecordBatch:
    starts, numbers = _starts(rows), np.arange(len(rows))
    row_at = np.full((top, len(starts)), -1)
    row_at[rows["rank"].to_numpy() - 1, np.searchsorted(starts, numbers, "right") - 1] = numbers
    columns = {name: rows[name].take(starts) for name in ("user_id", "as_of")}
    for rank, found in enumerate(row_at, 1):
        taken = rows.select(names).take(pa.array(found, mask=found < 0))
        columns |= {f"{name}_{rank}": taken[name] for name in names}
    return pa.record_batch(columns)
