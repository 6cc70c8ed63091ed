"""A shop's rules on what may be planned. `ranking` applies them, for every path and every model."""

import json
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from int2ba.core.arrays import Flags, Ints, offsets, row_numbers
from int2ba.core.history import History
from int2ba.core.scoring import ItemLists
from int2ba.core.storage import map_arrays, map_table, save_arrays, save_table
from int2ba.core.vocabulary import Vocabulary

GROUPS = ("category", "department")
ANY, REPEATS, NEW = range(3)
ONLY = {None: ANY, "repeats": REPEATS, "new": NEW}


def folded(labels: pa.Array | pa.ChunkedArray) -> pa.Array:
    """Categories are matched whatever their letter case."""
    return pc.utf8_lower(labels.cast(pa.large_string()))


@dataclass(frozen=True)
class Rules:
    allowed: Flags  # (items,) neither blocked nor unavailable
    blocked: Flags  # (items,) by the settings, as opposed to the item file
    in_stock: Flags  # (items,) planned even if it seems to have stopped selling
    customers: Vocabulary  # those with exclusions, who need not have bought anything yet
    # For each of them, then for nobody: items, and groups as numbered by `group_numbers`.
    exclusions: ItemLists
    most_per_category: int = 0  # 0 for no cap
    only: int = ANY

    @classmethod
    def none(cls, history: History) -> Self:
        everything = np.ones(len(history.items), np.bool_)
        nobody = Vocabulary(pa.array([], pa.large_string()))
        return cls(everything, ~everything, ~everything, nobody, ItemLists.empty(1))

    def excluded(self, rows: Ints) -> ItemLists:
        """`rows` are places in `customers`, or -1."""
        return self.exclusions.take(rows % (len(self.customers) + 1))

    def without(self, user: str) -> Self:
        gone = self.customers.find(user)
        others = np.flatnonzero(np.arange(len(self.customers) + 1) != gone)
        return replace(
            self, customers=self.customers.without(gone), exclusions=self.exclusions.take(others)
        )

    def save(self, folder: Path) -> None:
        flags = {"allowed": self.allowed, "blocked": self.blocked, "in_stock": self.in_stock}
        save_arrays(folder, flags | self.exclusions._asdict())
        save_table(folder / "customers.arrow", pa.table({"user_id": self.customers.ids}))
        (folder / "lists.json").write_text(
            json.dumps({"most_per_category": self.most_per_category, "only": self.only})
        )

    @classmethod
    def load(cls, folder: Path) -> Self:
        arrays = map_arrays(folder)
        customers = Vocabulary(map_table(folder / "customers.arrow")["user_id"].combine_chunks())
        exclusions = ItemLists(arrays.pop("start"), arrays.pop("item"))
        lists = json.loads((folder / "lists.json").read_bytes())
        allowed = arrays["allowed"]
        blocked = arrays.get("blocked", ~allowed)  # 0.1.0 did not tell the two apart
        return cls(allowed, blocked, arrays["in_stock"], customers, exclusions, **lists)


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


def tightened(rules: Rules, history: History, later: Rules, then: History) -> Rules | None:
    """`rules` with the blocks and exclusions of the `later` ones, which belong to the history
    `then`. None if those add nothing."""
    blocked = rules.blocked | np.array(
        pc.is_in(history.items.ids, then.items.ids.filter(later.blocked))
    )
    own = _exclusion_lines(rules, history)
    customers, exclusions = exclusions_of(
        history, pa.concat_tables([own, _exclusion_lines(later, then)])
    )
    if (blocked == rules.blocked).all() and len(exclusions.item) == len(
        exclusions_of(history, own)[1].item
    ):
        return None
    return replace(
        rules,
        allowed=rules.allowed & ~blocked,
        blocked=blocked,
        customers=customers,
        exclusions=exclusions,
    )


def _exclusion_lines(rules: Rules, history: History) -> pa.Table:
    """The inverse of `exclusions_of`."""
    start, barred = rules.exclusions
    none, is_group = pa.nulls(1, pa.large_string()), barred >= len(history.items)
    categories, departments = (history.labels[name].ids for name in GROUPS)
    labels = pa.concat_arrays([history.items.ids, none, categories, none, departments])
    return pa.table(
        {
            "user_id": rules.customers.ids.take(row_numbers(start)),
            "item_id": labels.take(pa.array(barred, mask=is_group)),
            "category": labels.take(pa.array(barred, mask=~is_group)),
        }
    )
