"""Who should hear of some items: their likeliest buyers this week, within the rules."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa

from int2ba.compute.arrays import Ints
from int2ba.errors import UsageError
from int2ba.ids import item_id
from int2ba.operations.export import MAILED_ROWS, side_by_side
from int2ba.operations.export.delivery import Delivery
from int2ba.planning.audience import likeliest_buyers, rows_of
from int2ba.planning.lists import list_named
from int2ba.planning.rules import ONLY, REPEATS, Rules
from int2ba.store.control import in_control
from int2ba.store.records import required
from int2ba.store.release import Release

log = logging.getLogger(__name__)

MAX_ITEMS, MAX_ROWS = 1000, 20_000_000


def audience(
    release: Release, ids: Sequence[str], top: int, only: str | None, name: str | None
) -> pa.Table:
    """By item, the likeliest first."""
    customers = release.history.customers
    if not 0 < len(ids) <= MAX_ITEMS or top < 1:
        raise UsageError(f"Name from 1 to {MAX_ITEMS:,} items, and a top of at least 1.")
    if len(ids) * min(top, len(customers)) > MAX_ROWS:
        raise UsageError(f"That would make over {MAX_ROWS:,} rows, the limit. Ask for fewer.")
    rules = _rules(release, only, list_named(name, release.lists))
    items, planner = _allowed(release, rules, ids), release.week_planner(rules)
    reached = np.flatnonzero(~in_control(release.control, customers.ids))
    return rows_of(planner, likeliest_buyers(planner, reached, items, top))


def send_audience(release: Release, rows: pa.Table, delivery: Delivery) -> list[Path]:
    """For a mail tool, each customer's likeliest items stand side by side."""
    stream = rows.to_reader()
    if delivery.tool:
        most = min(len(rows["item_id"].unique()), MAILED_ROWS)
        rows = rows.sort_by([("user_id", "ascending"), ("probability", "descending")])
        owner = release.history.customers.encode(rows["user_id"])
        rank = np.arange(len(rows)) - np.searchsorted(owner, owner) + 1
        rows = rows.append_column("as_of", pa.repeat(required(release.run.as_of), len(rows)))
        rows = rows.append_column("rank", [rank]).filter(rank <= most)
        stream = side_by_side(rows.to_reader(), most, delivery)
    return delivery.send(stream, release.history.customers.ids, "audience")


def _rules(release: Release, only: str | None, name: str | None) -> Rules:
    """Each item's audience stands alone, so no cap on a category applies."""
    if only not in ONLY:
        raise UsageError(f'`only` is "new" or "repeats", not "{only}".')
    rules = release.rules(name)
    wanted = {rules.only, ONLY[only], REPEATS * release.is_due(name)} - {ONLY[None]}
    if len(wanted) > 1:
        raise UsageError(f"The rules allow nobody under --only {only}.")
    return replace(rules, most_per_category=0, only=max(wanted, default=ONLY[None]))


def _allowed(release: Release, rules: Rules, ids: Sequence[str]) -> Ints:
    found = {text: release.history.items.find(item_id(text)) for text in ids}
    for text in (text for text, item in found.items() if item < 0):
        raise UsageError(
            f'The catalogue has no item "{text[:100]}". Give its id, not its name. If it is new, '
            "list it in the item file, and run again."
        )
    barred = [text for text, item in found.items() if not rules.allowed[item]]
    why = f"The rules or the stock bar {', '.join(barred[:10])}{' and more' * (len(barred) > 10)}"
    if len(barred) == len(found):
        raise UsageError(f"{why}, so there is no audience.")
    if barred:
        log.warning(f"{why}. Those get no audience.")
    return np.unique([item for item in found.values() if rules.allowed[item]])
