"""Which of a customer's items may be due: those that they have come back for, and not given up."""

import numpy as np

from int2ba.compute.arrays import Flags, Floats, Ints, compiled, keep_best
from int2ba.data.bought import bought_before
from int2ba.data.history import History
from int2ba.data.lists import ItemLists
from int2ba.data.queries import Queries

FEWEST_TIMES = 2
# An item is given up after so many of their mean gaps, but within these bounds of open days.
GAPS, SOONEST, LATEST = 4, 60, 400
FOR_EACH_ROW = 2  # candidates
SILENT_DAYS = 3


def on_the_shelf(history: History, today: int) -> Flags:
    """(items,) false for one that its own pace shows to be missing. It is of no use to a reminder,
    and a shop's past may hold no such case to learn from."""
    return ~history.sales.on_sale(history.sales.open_days(today), SILENT_DAYS)[1]


def may_be_due(queries: Queries, offered: Flags, open_days: Ints, rows: int) -> ItemLists:
    """For lists of so many `rows`. `open_days` are those before the queries' day, at least."""
    own = bought_before(queries.baskets, queries.visits, len(offered), FEWEST_TIMES)
    today = np.repeat(np.searchsorted(open_days, queries.day), own.lists.sizes)
    first, last = (np.searchsorted(open_days, day) for day in (own.first_day, own.last_day))
    patience = np.clip(GAPS * (last - first) / (own.times - 1), SOONEST, LATEST)
    kept = offered[own.lists.item] & (today - last <= patience)
    merit = own.times / (today - first + 30) / np.sqrt(today - last + 14)
    return _best(own.lists.keep(kept), merit[kept].astype(np.float32), FOR_EACH_ROW * rows)


@compiled
def _best(lists: ItemLists, merit: Floats, most: int) -> ItemLists:
    start, item = np.zeros_like(lists.start), np.empty_like(lists.item)
    for row in range(len(start) - 1):
        first, end = lists.start[row], lists.start[row + 1]
        best = keep_best(lists.item[first:end], merit[first:end], most)
        start[row + 1] = start[row] + len(best)
        item[start[row] : start[row + 1]] = best
    return ItemLists(start, item[: start[-1]])
