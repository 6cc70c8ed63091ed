"""What each customer must not get, as one list of item and group numbers."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from int2ba.compute.arrays import Ints, offsets
from int2ba.data.history import History
from int2ba.data.lists import ItemLists
from int2ba.data.vocabulary import Vocabulary

GROUPS = ("category", "department")
LINES = pa.schema(dict.fromkeys(("user_id", "item_id", "category"), pa.large_string()))


def folded(labels: pa.Array | pa.ChunkedArray) -> pa.Array:
    """Categories are matched whatever their letter case."""
    return pc.utf8_lower(labels.cast(pa.large_string()))


def group_numbers(history: History) -> Ints:
    """(items, 2) each item's category and department, numbered on from the last item.

    So one list can bar items and whole groups. The first number of each kind stands for "none".
    """
    return np.column_stack([history.catalogue.attributes[name] for name in GROUPS]) + no_groups(
        history
    )


def no_groups(history: History) -> Ints:
    """(2,) the numbers of no category and of no department."""
    return len(history.items) + np.array(
        [0, len(history.catalogue.labels["category"]) + 1], np.int32
    )


def barred_groups(history: History, labels: pa.Array | pa.ChunkedArray) -> pa.Table:
    """Rows of a folded label and a group that it bars: its own, and "none" of the same kind, since
    an item without a category could be in any."""
    labels, parts = Vocabulary.of(labels).ids, []
    nones = no_groups(history)
    for name, none in zip(GROUPS, nones, strict=True):
        own = folded(history.catalogue.labels[name].ids)
        groups = pa.table({"label": own, "barred": none + 1 + np.arange(len(own), dtype=np.int32)})
        groups = groups.filter(pc.is_in(own, labels))
        parts += [groups, groups.set_column(1, "barred", [np.full(len(groups), none)])]
    unseen = labels.filter(pc.invert(pc.is_in(labels, pa.concat_tables(parts)["label"])))
    finest = nones[0 if len(history.catalogue.labels["category"]) else 1]
    parts.append(pa.table({"label": unseen, "barred": np.full(len(unseen), finest)}))
    return pa.concat_tables(parts)


def exclusions_of(history: History, lines: pa.Table) -> tuple[Vocabulary, ItemLists]:
    """From rows of user_id with an item_id, or else a category or department."""
    customers = Vocabulary.of(lines["user_id"])
    rows = pa.table(
        {
            "customer": customers.encode(lines["user_id"]),
            "barred": history.items.encode(lines["item_id"]),
            "label": folded(lines["category"]),
        }
    )
    by_label = rows.filter(lines["item_id"].is_null()).drop_columns("barred")
    matched = by_label.join(barred_groups(history, by_label["label"]), "label", join_type="inner")
    parts = [part.select(["customer", "barred"]) for part in (rows, matched)]
    barred = pa.concat_tables(parts).filter(pc.field("barred") >= 0)
    barred = barred.group_by(barred.column_names).aggregate([])
    barred = barred.sort_by([(name, "ascending") for name in ("customer", "barred")])
    sizes = np.bincount(np.array(barred["customer"]), minlength=len(customers) + 1)
    return customers, ItemLists(offsets(sizes), np.array(barred["barred"], np.int32))
