"""What each customer must not get, as one list of item and group numbers."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from int2ba.core.arrays import Ints, offsets, row_numbers
from int2ba.core.history import History
from int2ba.core.scoring import ItemLists
from int2ba.core.vocabulary import Vocabulary

GROUPS = ("category", "department")


def folded(labels: pa.Array | pa.ChunkedArray) -> pa.Array:
    """Categories are matched whatever their letter case."""
    return pc.utf8_lower(labels.cast(pa.large_string()))


def group_numbers(history: History) -> Ints:
    """(items, 2) each item's category and department, numbered on from the last item.

    So one list can bar items and whole groups. The first number of each kind stands for "none".
    """
    category = history.attributes["category"] + len(history.items)
    return np.column_stack(
        [category, history.attributes["department"] + category.max() + 1]
    ).astype(np.int32)


def exclusions_of(history: History, lines: pa.Table) -> tuple[Vocabulary, ItemLists]:
    """From rows of user_id with an item_id, or else a category or department."""
    customers = Vocabulary.of(lines["user_id"])
    by_item = lines["item_id"].is_valid()
    rows = pa.table(
        {"customer": customers.encode(lines["user_id"]), "label": folded(lines["category"])}
    )
    parts = [
        rows.select(["customer"]).append_column("barred", [history.items.encode(lines["item_id"])])
    ]
    for name, numbers in zip(GROUPS, group_numbers(history).T, strict=True):
        groups = pa.table({"label": folded(history.catalogue[name]), "barred": numbers})
        groups = groups.group_by(["label", "barred"]).aggregate([])
        matched = rows.filter(pc.invert(by_item)).join(groups, "label", join_type="inner")
        parts.append(matched.select(["customer", "barred"]))
    barred = pa.concat_tables(parts).filter(pc.field("barred") >= 0)
    barred = barred.group_by(barred.column_names).aggregate([])
    barred = barred.sort_by([(name, "ascending") for name in ("customer", "barred")])
    sizes = np.bincount(np.array(barred["customer"]), minlength=len(customers) + 1)
    return customers, ItemLists(offsets(sizes), np.array(barred["barred"], np.int32))


def exclusion_lines(history: History, customers: Vocabulary, exclusions: ItemLists) -> pa.Table:
    """The inverse of `exclusions_of`."""
    start, barred = exclusions
    none, is_group = pa.nulls(1, pa.large_string()), barred >= len(history.items)
    categories, departments = (history.labels[name].ids for name in GROUPS)
    labels = pa.concat_arrays([history.items.ids, none, categories, none, departments])
    return pa.table(
        {
            "user_id": customers.ids.take(row_numbers(start)),
            "item_id": labels.take(pa.array(barred, mask=is_group)),
            "category": labels.take(pa.array(barred, mask=~is_group)),
        }
    )
