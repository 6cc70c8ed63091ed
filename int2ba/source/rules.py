"""Turns the rules in the settings, the item file and the exclusions file into arrays."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from int2ba import settings
from int2ba.core.exclusions import GROUPS, exclusions_of, folded
from int2ba.core.history import History
from int2ba.core.rules import ONLY, Rules
from int2ba.database import Connection, step
from int2ba.errors import DataError
from int2ba.ids import item_id


def rules_for(db: Connection, history: History, chosen: settings.Rules) -> tuple[Rules, list[str]]:
    """Also warns of each blocked item or category that matches nothing: it may be misspelt."""
    items, categories = (
        pa.array([item_id(text) for text in texts], pa.large_string())
        for texts in (chosen.blocked_items, chosen.blocked_categories)
    )
    excluded = db.table("exclusion_lines").to_arrow_table()
    bars_groups = len(categories) or excluded["item_id"].null_count
    if bars_groups and not any(len(history.labels[group]) for group in GROUPS):
        raise DataError(
            "The rules bar categories, but no item has a category or department, so they cannot "
            "be kept. Name the item file with --items or source.items."
        )
    listed = db.table("items").to_arrow_table()
    blocked = np.array(pc.is_in(history.items.ids, items))
    for group in GROUPS:
        blocked |= np.array(pc.is_in(folded(history.catalogue[group]), folded(categories)))
    row = pc.index_in(history.items.ids, listed["item_id"].cast(pa.large_string()))
    available = listed["available"].take(row)
    rules = Rules(
        ~blocked & np.array(available.fill_null(True)),
        blocked,
        np.array(available.fill_null(False)) | chosen.plan_stopped_items,
        *exclusions_of(history, excluded),
        most_per_category=chosen.max_per_category or 0,
        only=ONLY[chosen.only],
    )
    unmatched = step(
        db, "extract/unmatched_rules", items=items.to_pylist(), categories=categories.to_pylist()
    )
    return rules, [
        f'{row["rule"]} names "{row["label"]}", which matches nothing.' for row in unmatched
    ]
