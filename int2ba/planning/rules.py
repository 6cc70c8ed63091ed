"""A shop's rules in one history's numbers. `ranking` applies them, for every path and model."""

import json
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from int2ba.compute.arrays import Flags, Ints
from int2ba.compute.storage import map_arrays, map_table, reading, save_arrays, save_table
from int2ba.data.history import History
from int2ba.data.lists import ItemLists
from int2ba.data.vocabulary import Vocabulary
from int2ba.planning.bars import NONE, Bars
from int2ba.planning.exclusions import exclusions_of

ANY, REPEATS, NEW = range(3)
ONLY = {None: ANY, "repeats": REPEATS, "new": NEW}


@dataclass(frozen=True)
class Rules:
    allowed: Flags  # (items,) barred for nobody but those below
    in_stock: Flags  # (items,) planned even if it seems to have stopped selling
    customers: Vocabulary  # those with exclusions, who need not have bought anything yet
    # For each of them, then for nobody: items, and groups as numbered by `group_numbers`.
    exclusions: ItemLists
    most_per_category: int = 0  # 0 for no cap
    only: int = ANY

    @classmethod
    def of(
        cls, history: History, bars: Bars, in_stock: Flags, most: int = 0, only: int = ANY
    ) -> Self:
        exclusions = exclusions_of(history, bars.exclusions)
        return cls(bars.allowed(history), in_stock, *exclusions, most, only)

    @classmethod
    def none(cls, history: History) -> Self:
        everything = np.ones(len(history.items), np.bool_)
        return cls(everything, ~everything, Vocabulary(NONE), ItemLists.empty(1))

    def excluded(self, rows: Ints) -> ItemLists:
        """`rows` are places in `customers`, or -1."""
        return self.exclusions.take(rows % (len(self.customers) + 1))

    def without(self, users: pa.Array) -> Self:
        others = ~np.array(pc.is_in(self.customers.ids, users))
        customers = Vocabulary(self.customers.ids.filter(others))
        exclusions = self.exclusions.take(np.flatnonzero(np.append(others, True)))
        return replace(self, customers=customers, exclusions=exclusions)

    def save(self, folder: Path) -> None:
        flags = {"allowed": self.allowed, "in_stock": self.in_stock}
        save_arrays(folder, flags | self.exclusions._asdict())
        save_table(folder / "customers.arrow", pa.table({"user_id": self.customers.ids}))
        (folder / "lists.json").write_text(
            json.dumps({"most_per_category": self.most_per_category, "only": self.only})
        )

    @classmethod
    def load(cls, folder: Path) -> Self:
        with reading(folder):
            arrays, users = map_arrays(folder), map_table(folder / "customers.arrow")["user_id"]
            return cls(
                arrays["allowed"],
                arrays["in_stock"],
                Vocabulary(users.combine_chunks()),
                ItemLists(arrays["start"], arrays["item"]),
                **json.loads((folder / "lists.json").read_bytes()),
            )
