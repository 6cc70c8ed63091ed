"""The tables `next_baskets`, `lists` and `due`, streamed from a run's plans a part at a time."""

from functools import partial
from itertools import chain
from pathlib import Path

import numpy as np
import pyarrow as pa

from int2ba.compute.blocks import Spread, in_threads
from int2ba.data.bought import usual_quantities
from int2ba.data.history import History
from int2ba.database import new_database, step
from int2ba.planning.lists import load_lists
from int2ba.planning.plans import NO_ITEM
from int2ba.store.home import RunFolder
from int2ba.store.plans import StoredPlans
from int2ba.store.records import Run, required


def _encoded(texts: pa.Array, places: pa.Array) -> pa.Array:
    """DuckDB reads it as plain text, and no row's text is copied on the way."""
    return pa.DictionaryArray.from_arrays(places, texts)


class RowMaker:
    """Turns one part of some plans into rows as users see them."""

    def __init__(self, folder: RunFolder) -> None:
        self._history, self._due = History.load(folder.history), folder.due
        self._stored: dict[Path, StoredPlans] = {}

    def jobs(self, plans: Path) -> list[tuple[Path, int]]:
        return [(plans, number) for number in range(len(self._opened(plans)))]

    def __call__(self, job: tuple[Path, int]) -> pa.RecordBatch:
        history, (first, part) = self._history, self._opened(job[0])[job[1]]
        visit, columns = part.rows(history, _encoded)
        if job[0] == self._due:
            item = part.item[part.item != NO_ITEM]
            columns["usual_quantity"] = usual_quantities(history.baskets, first + visit, item)
        ids = history.customers.ids.take(first + np.arange(len(part.size)))
        return pa.record_batch({"user_id": _encoded(ids, pa.array(visit)), **columns})

    def _opened(self, plans: Path) -> StoredPlans:
        if plans not in self._stored:
            self._stored[plans] = StoredPlans(plans, len(self._history.customers))
        return self._stored[plans]


def begin_results(file: Path, folder: RunFolder, run: Run, spread: Spread | None = None) -> None:
    """A new database with those tables."""
    maker, chosen = RowMaker(folder), required(run.chosen)
    made = {"as_of": run.as_of, "source": chosen.source, "version": chosen.model_version}
    with new_database(file) as db:

        def add(plans: Path, name: str, **more: str) -> None:
            batches = (spread or partial(in_threads, maker))(maker.jobs(plans))
            first = next(batches)
            rows = pa.RecordBatchReader.from_batches(first.schema, chain([first], batches))
            db.register("planned", rows)
            step(db, f"publish/{name}", **made, **more)

        add(folder.plans, "next_baskets")
        for name in load_lists(folder.lists):
            add(folder.plans_of(name), "add_list", list=name)
        if required(run.planned).week:
            add(folder.due, "add_due")
