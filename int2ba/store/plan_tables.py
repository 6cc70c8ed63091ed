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
from int2ba.store.plans import StoredPlans, mapped_part, parts_in
from int2ba.store.records import Run, required


def _encoded(texts: pa.Array, places: pa.Array) -> pa.Array:
    """DuckDB reads it as plain text, and no row's text is copied on the way."""
    return pa.DictionaryArray.from_arrays(places, texts)


class RowMaker:
    """Turns one part of some plans into rows as users see them."""

    def __init__(self, folder: RunFolder) -> None:
        self._history, self._due = History.load(folder.history), folder.due

    def jobs(self, plans: Path) -> list[tuple[Path, int]]:
        """Each part, with its first customer. A job maps its own, so that the pages go with it."""
        firsts = (first for first, _ in StoredPlans(plans, len(self._history.customers)))
        return list(zip(parts_in(plans), firsts, strict=True))

    def __call__(self, job: tuple[Path, int]) -> pa.RecordBatch:
        history, (folder, first), part = self._history, job, mapped_part(job[0])
        visit, columns = part.rows(history, _encoded)
        if folder.parent == self._due:
            item = part.item[part.item != NO_ITEM]
            columns["usual_quantity"] = usual_quantities(history.baskets, first + visit, item)
        ids = history.customers.ids.take(first + np.arange(len(part.size)))
        return pa.record_batch({"user_id": _encoded(ids, pa.array(visit)), **columns})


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
