"""What must not be planned, by id and by label, so that it holds for any night's history."""

import json
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from int2ba.compute.arrays import Flags
from int2ba.compute.storage import map_table, reading, save_table
from int2ba.data.history import History
from int2ba.data.spellings import Spellings
from int2ba.data.vocabulary import Vocabulary
from int2ba.planning.exclusions import LINES, barred_groups, folded, group_numbers

NONE = pa.array([], pa.large_string())
LISTS = ("blocked", "categories", "unavailable", "available")


class Bars(NamedTuple):
    blocked: pa.Array = NONE  # items that the settings block or ignore
    categories: pa.Array = NONE  # or departments, blocked for everyone
    unavailable: pa.Array = NONE  # items, until the item file says otherwise
    available: pa.Array = NONE  # items for which it says so
    exclusions: pa.Table = LINES.empty_table()

    def allowed(self, history: History) -> Flags:
        """(items,) An item that might be in a blocked category counts as in it."""
        named = pc.is_in(history.items.ids, united(self.blocked, self.unavailable))
        groups = barred_groups(history, folded(self.categories))["barred"]
        return ~(np.array(named) | np.isin(group_numbers(history), np.array(groups)).any(axis=1))

    def labels(self) -> pa.Array:
        """The categories that are barred for anyone, in lower case."""
        own = self.exclusions.filter(pc.field("item_id").is_null())["category"]
        return united(folded(self.categories), folded(own))

    def joined(self, other: "Bars") -> "Bars":
        """Sorted and without repeats, so that equal bars compare equal."""
        lines = pa.concat_tables([self.exclusions, other.exclusions])
        ids = {name: united(getattr(self, name), getattr(other, name)) for name in LISTS}
        lines = lines.group_by(LINES.names).aggregate([])
        return Bars(**ids, exclusions=lines.sort_by([(name, "ascending") for name in LINES.names]))

    def respelt(self, history: History) -> "Bars":
        """With the other spellings that this history has for its items and customers."""
        items, lines = Spellings.of_items(history), self.exclusions
        for name, ids in (("user_id", Spellings.of_customers(history)), ("item_id", items)):
            again = lines.join(ids.others(lines[name]), name, "named", "inner")
            again = again.drop_columns(name).rename_columns({"other": name})
            lines = pa.concat_tables([lines, again.select(LINES.names)])
        others = Bars(
            blocked=united(items.others(self.blocked)["other"]),
            unavailable=less(united(items.others(self.unavailable)["other"]), self.available),
            exclusions=lines,
        )
        return self.joined(others)

    def without(self, users: pa.Array) -> "Bars":
        return self._replace(exclusions=self.exclusions.filter(~pc.field("user_id").isin(users)))

    def save(self, folder: Path) -> None:
        lists = {name: getattr(self, name).to_pylist() for name in LISTS}
        (folder / "bars.json").write_text(json.dumps(lists))
        save_table(folder / "exclusions.arrow", self.exclusions)

    @classmethod
    def load(cls, folder: Path) -> Self:
        with reading(folder):
            lists = json.loads((folder / "bars.json").read_bytes())
            ids = {name: pa.array(lists[name], pa.large_string()) for name in LISTS}
            return cls(**ids, exclusions=map_table(folder / "exclusions.arrow"))


def united(*lists: pa.Array | pa.ChunkedArray) -> pa.Array:
    return Vocabulary.of(*lists).ids


def less(ids: pa.Array, others: pa.Array | pa.ChunkedArray) -> pa.Array:
    return ids.filter(pc.invert(pc.is_in(ids, others.cast(ids.type))))
