"""A shop's rules on what may be planned. `ranking` applies them, for every path and every model."""

import json
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from int2ba.core.arrays import Flags, Ints, offsets
from int2ba.core.history import History
from int2ba.core.scoring import ItemLists
from int2ba.core.storage import map_arrays, map_table, save_arrays, save_table
from int2ba.core.vocabulary import Vocabulary

ANY, REPEATS, NEW = range(3)
ONLY = {None: ANY, "repeats": REPEATS, "new": NEW}


def folded(labels: pa.Array | pa.ChunkedArray) -> pa.Array:
    """Categories are matched whatever their letter case."""
    return pc.utf8_lower(labels.cast(pa.large_string()))


@dataclass(frozen=True)
class Rules:
    allowed: Flags  # (items,) neither blocked nor unavailable
    in_stock: Flags  # (items,) planned even if it seems to have stopped selling
    customers: Vocabulary  # those with exclusions, who need not have bought anything yet
    # For each of them, then for nobody: items, and groups as numbered by `group_numbers`.
    exclusions: ItemLists
    most_per_category: int = 0  # 0 for no cap
    only: int = ANY

    @classmethod
    def none(cls, history: History) -> Self:
        everything = np.ones(len(history.items), np.bool_)
        return cls(
            everything, ~everything, Vocabulary(pa.array([], pa.large_string())), ItemLists.empty(1)
        )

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
        save_arrays(
            folder,
            {"allowed": self.allowed, "in_stock": self.in_stock, **self.exclusions._asdict()},
        )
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
        return cls(arrays["allowed"], arrays["in_stock"], customers, exclusions, **lists)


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
    for name, numbers in zip(("category", "department"), group_numbers(history).T, strict=True):
        groups = pa.table({"label": folded(history.catalogue[name]), "barred": numbers})
        groups = groups.group_by(["label", "barred"]).aggregate([])
        matched = rows.filter(pc.invert(by_item)).join(groups, "label", join_type="inner")
        parts.append(matched.select(["customer", "barred"]))
    barred = pa.concat_tables(parts).filter(pc.field("barred") >= 0).sort_by("customer")
    sizes = np.bincount(np.array(barred["customer"]), minlength=len(customers) + 1)
    return customers, ItemLists(offsets(sizes), np.array(barred["barred"], np.int32))
