"""What `refresh` has learned since the night. As one file, it is seen whole or not at all."""

import json
import logging
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from int2ba.compute.arrays import Ints, offsets
from int2ba.compute.storage import map_table, reading, save_table
from int2ba.data.history import History
from int2ba.data.lists import ItemLists
from int2ba.data.vocabulary import Vocabulary
from int2ba.errors import DamagedError
from int2ba.planning.bars import NONE, Bars
from int2ba.planning.rules import Rules
from int2ba.planning.so_far import SoFar

log = logging.getLogger(__name__)

LINES = pa.schema({"user_id": pa.large_string(), "item": pa.int32()})


@dataclass(frozen=True)
class Fresh:
    at: datetime
    stock: Bars  # only `unavailable` and `available`
    lines: pa.Table  # today's LINES, distinct and in order
    lifts: dict[int, float]  # by item

    @property
    def stamp(self) -> str:
        return self.at.isoformat(timespec="milliseconds")

    def bars(self, nights: Bars) -> Bars:
        return nights._replace(unavailable=self.stock.unavailable, available=self.stock.available)

    def rules(self, history: History, bars: Bars, nights: Rules) -> Rules:
        in_stock = nights.in_stock | np.array(pc.is_in(history.items.ids, self.stock.available))
        return replace(nights, allowed=self.bars(bars).allowed(history), in_stock=in_stock)

    def so_far(self, items: int) -> SoFar | None:
        lift = np.zeros(items, np.float32)
        lift[list(self.lifts)] = list(self.lifts.values())
        customers, bought = self._baskets
        sold = np.bincount(bought.item, minlength=items)
        return SoFar(len(customers), sold, lift) if len(self.lines) else None

    def bought_by(self, user: str) -> Ints:
        customers, (start, item) = self._baskets
        place = customers.find(user)
        return item[start[place] : start[place + 1]] if place >= 0 else item[:0]

    @cached_property
    def _baskets(self) -> tuple[Vocabulary, ItemLists]:
        return baskets_in(self.lines)

    def without(self, users: pa.Array) -> Self:
        return replace(self, lines=self.lines.filter(~pc.field("user_id").isin(users)))

    def save(self, path: Path) -> None:
        rest = {
            "at": self.at.isoformat(),
            "unavailable": self.stock.unavailable.to_pylist(),
            "available": self.stock.available.to_pylist(),
            "lifts": list(self.lifts.items()),
        }
        save_table(path, self.lines.replace_schema_metadata({"fresh": json.dumps(rest)}))

    @classmethod
    def load(cls, path: Path) -> Self | None:
        """The next refresh replaces a damaged one, so that stops nothing."""
        if not path.exists():
            return None
        try:
            with reading(path):
                lines = map_table(path)
                rest = json.loads(lines.schema.metadata[b"fresh"])
                stock = {
                    key: pa.array(rest[key], NONE.type) for key in ("unavailable", "available")
                }
                at = datetime.fromisoformat(rest["at"])
                return cls(at, Bars(**stock), lines, dict(rest["lifts"]))
        except DamagedError:
            log.warning(f"{path} is damaged, so the night's stock holds. Run `int2ba refresh`.")
            return None


def baskets_in(lines: pa.Table) -> tuple[Vocabulary, ItemLists]:
    customers = Vocabulary.of(lines["user_id"])
    sizes = np.bincount(customers.encode(lines["user_id"]), minlength=len(customers))
    return customers, ItemLists(offsets(sizes), np.array(lines["item"], np.int32))
