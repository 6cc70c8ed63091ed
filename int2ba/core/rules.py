"""A shop's rules on what may be planned. `ranking` applies them, for every path and every model."""

import json
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from int2ba.core.arrays import Flags, Ints
from int2ba.core.exclusions import exclusion_lines, exclusions_of
from int2ba.core.history import History
from int2ba.core.scoring import ItemLists
from int2ba.core.storage import map_arrays, map_table, save_arrays, save_table
from int2ba.core.vocabulary import Vocabulary

ANY, REPEATS, NEW = range(3)
ONLY = {None: ANY, "repeats": REPEATS, "new": NEW}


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


def tightened(rules: Rules, history: History, later: Rules, then: History) -> Rules | None:
    """`rules` with the blocks and exclusions of the `later` ones, which belong to the history
    `then`. None if those add nothing."""
    blocked_later = then.items.ids.filter(later.blocked)
    blocked = rules.blocked | np.array(pc.is_in(history.items.ids, blocked_later))
    own = exclusion_lines(history, rules.customers, rules.exclusions)
    added = exclusion_lines(then, later.customers, later.exclusions)
    _, before = exclusions_of(history, own)
    customers, after = exclusions_of(history, pa.concat_tables([own, added]))
    if (blocked == rules.blocked).all() and len(after.item) == len(before.item):
        return None
    allowed = rules.allowed & ~blocked
    return replace(rules, allowed=allowed, blocked=blocked, customers=customers, exclusions=after)
