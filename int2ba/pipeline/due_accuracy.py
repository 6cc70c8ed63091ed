"""Scores what was due, a week later. Only three runs are kept, so each hands a sample of the rows
that still await their week on to the next."""

from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from int2ba.atomic import building
from int2ba.compute.storage import map_table, save_table
from int2ba.data.days import day_date
from int2ba.data.history import History
from int2ba.data.queries import WEEK
from int2ba.data.targets import Targets
from int2ba.errors import DamagedError
from int2ba.planning.plans import NO_ITEM, RANKS
from int2ba.store.home import RunFolder
from int2ba.store.plans import StoredPlans
from int2ba.store.stage_results import DueAccuracy
from int2ba.training.holdout import thinned

MOST_CUSTOMERS = 5000
LIKELIEST = 10  # one row in so many


def score_due(earlier: RunFolder | None, folder: RunFolder, today: int) -> list[DueAccuracy]:
    """Each week that has ended. The rest, with tonight's, go in the run's folder."""
    history = History.load(folder.history)
    rows = _sample(history, StoredPlans(folder.due, len(history.customers)), today)
    with suppress(DamagedError):  # or missing: those weeks go unscored
        if earlier:
            handed_on = map_table(earlier.awaited).filter(pc.field("day") < today)
            rows = pa.concat_tables([handed_on, rows])
    with building(folder.awaited) as path:
        save_table(path, rows.filter(pc.field("day") > today - WEEK))
    ended = (day for day in rows["day"].unique().to_pylist() if day <= today - WEEK)
    return [_scored(history, rows.filter(pc.field("day") == day), day) for day in ended]


def _sample(history: History, due: StoredPlans, today: int) -> pa.Table:
    customers = thinned(np.arange(len(history.customers)), MOST_CUSTOMERS)
    plans = due.sample(customers).take(slice(None), RANKS)
    listed = plans.item != NO_ITEM
    return pa.table(
        {
            "day": np.full(listed.sum(), today),
            "user_id": history.customers.ids.take(customers[np.nonzero(listed)[0]]),
            "item_id": history.items.ids.take(plans.item[listed]),
            "probability": plans.probability[listed],
        }
    )


def _scored(history: History, rows: pa.Table, day: int) -> DueAccuracy:
    """A customer who has since left the history bought nothing."""
    customer, chance = history.customers.encode(rows["user_id"]), np.array(rows["probability"])
    customers, row = np.unique(customer, return_inverse=True)
    bought = Targets.within(history.baskets, customers.clip(0), day, WEEK).bought
    hit = bought.contain(row, history.items.encode(rows["item_id"])) & (customer >= 0)
    likeliest = np.argsort(-chance, stable=True)[: -(-len(hit) // LIKELIEST)]
    return DueAccuracy(
        day=day_date(day),
        due_expected=round(float(chance.sum()), 2),
        due_bought=int(hit.sum()),
        due_precision=float(hit[likeliest].mean()),
    )
