"""A night's plans on disk, in parts, so that neither writing nor reading holds them all."""

from collections.abc import Iterable, Iterator
from itertools import count, islice, starmap
from pathlib import Path

import numpy as np
import pyarrow as pa

from int2ba.compute.arrays import offsets
from int2ba.compute.storage import map_arrays, reading, save_arrays
from int2ba.data.bought import usual_quantities
from int2ba.data.history import History
from int2ba.planning.plans import NO_ITEM, Plans

BLOCKS_IN_A_PART = 32


def save_plans(
    folder: Path, blocks: Iterable[Plans], blocks_in_a_part: int = BLOCKS_IN_A_PART
) -> None:
    """`blocks` cover the customers in order."""
    folder.mkdir()
    remaining = iter(blocks)
    for number in count():
        part = list(islice(remaining, blocks_in_a_part))
        if not part:
            return
        save_arrays(folder / f"{number:06}", Plans.joined(part)._asdict())


class StoredPlans:
    def __init__(self, folder: Path, customers: int) -> None:
        with reading(folder):
            self._parts = [Plans(**map_arrays(part)) for part in sorted(folder.glob("[0-9]*"))]
            self._first = offsets(np.array([len(part.size) for part in self._parts], np.int64))
            if self._first[-1] != customers:
                raise ValueError("a part is missing")

    def __iter__(self) -> Iterator[tuple[int, Plans]]:
        """Each part, after the number of its first customer."""
        return zip(self._first[:-1].tolist(), self._parts, strict=True)

    def of(self, customers: np.ndarray) -> Plans:
        """The plans of one or more customers, who must be in ascending order."""
        cuts = np.searchsorted(customers, self._first)
        found = [
            part.take(customers[low:high] - first)
            for (first, part), low, high in zip(self, cuts[:-1], cuts[1:], strict=True)
            if high > low
        ]
        return Plans.joined(found)


def plan_rows(plans: Path, known: History, with_quantities: bool = False) -> pa.RecordBatchReader:
    """Every customer's plan as users see it, streamed a part at a time."""

    def batch(first: int, part: Plans) -> pa.RecordBatch:
        visit, columns = part.rows(known)
        if with_quantities:
            item = part.item[part.item != NO_ITEM]
            columns["usual_quantity"] = usual_quantities(known.baskets, first + visit, item)
        return pa.record_batch({"user_id": known.customers.ids.take(first + visit), **columns})

    parts = list(StoredPlans(plans, len(known.customers)))
    schema = batch(0, parts[0][1].take(slice(1))).schema
    return pa.RecordBatchReader.from_batches(schema, starmap(batch, parts))
