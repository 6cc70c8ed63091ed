"""Everything that the shop knew on one night: its customers, items, baskets and sales."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from threading import Lock
from typing import Any, Self

import numpy as np
import pyarrow as pa

from int2ba.compute.arrays import Flags, Ints
from int2ba.compute.storage import map_arrays, map_table, reading, save_table
from int2ba.data.baskets import Baskets
from int2ba.data.catalogue import Catalogue
from int2ba.data.daily import sales_of
from int2ba.data.sales import Sales
from int2ba.data.vocabulary import Vocabulary
from int2ba.errors import DataError

MAX_BASKETS = 2_000_000_000  # they are numbered in 32 bits
BASKETS = "baskets"
REMEMBERED = 12


@dataclass
class History:
    customers: Vocabulary
    catalogue: Catalogue
    baskets: Baskets
    sales: Sales

    @classmethod
    def of(cls, customers: Vocabulary, catalogue: Catalogue, baskets: Baskets) -> Self:
        return cls(customers, catalogue, baskets, sales_of(baskets, len(catalogue.items)))

    @classmethod
    def around(cls, folder: Path, customers: Vocabulary, catalogue: Catalogue) -> Self:
        """Saves the rest beside the folder's BASKETS, and maps it all from there."""
        baskets = Baskets(**map_arrays(folder / BASKETS))
        if len(baskets.day) > MAX_BASKETS:
            raise DataError(f"The source has over {MAX_BASKETS:,} baskets, the limit.")
        save_table(folder / "customers.arrow", pa.table({"user_id": customers.ids}))
        save_table(folder / "catalogue.arrow", catalogue.table)
        sales_of(baskets, len(catalogue.items), folder / "sales")
        return cls.load(folder)

    @classmethod
    def from_tables(cls, purchases: pa.Table, items: pa.Table | None = None) -> Self:
        """From one row for each user_id, day and item_id, in any order.

        `quantity` and `price` (of one unit) are optional, as is each column of `items`.
        """
        customers = Vocabulary.of(purchases["user_id"])
        tables = [purchases] if items is None else [purchases, items]
        catalogue = Catalogue.of(Vocabulary.of(*(table["item_id"] for table in tables)), items)
        customer = customers.encode(purchases["user_id"])
        item = catalogue.items.encode(purchases["item_id"])
        day = np.array(purchases["day"].cast(pa.date32()).cast(pa.int32()))
        order = np.lexsort((item, (customer.astype(np.int64) << 32) + day))

        def numbers(name: str, default: float) -> np.ndarray:
            if name not in purchases.column_names:
                return np.full(len(order), default, np.float32)
            return np.array(purchases[name].cast(pa.float64()).fill_null(default), "f4")[order]

        lines = (
            customer[order],
            day[order],
            item[order],
            numbers("quantity", 1),
            numbers("price", 0),
        )
        return cls.of(customers, catalogue, Baskets.from_lines(len(customers), *lines))

    @property
    def items(self) -> Vocabulary:
        return self.catalogue.items

    @cached_property
    def has_sold(self) -> Flags:
        """(items,) on any day, in any basket."""
        sold = np.diff(self.sales.start) > 0
        if self.sales.basket_start[-1] < len(self.baskets.item):  # the sales leave some out
            for _, shard in self.baskets.by_shard():
                sold[shard.item] = True
        return sold

    def shared[Made](self, make: Callable[["History", int], Made], day: int) -> Made:
        """`make(self, day)`. The latest few are kept, for other models and neighbouring days."""
        lock, found = self._slots(make, day)
        with lock:  # the next day's thread often wants the same
            if not found:
                found.append(make(self, day))
        made: Made = found[0]
        return made

    @cached_property
    def _slots(self) -> Callable[..., Any]:
        return lru_cache(REMEMBERED)(lambda *key: (Lock(), []))

    def only(self, kept: Flags) -> "History":
        """The same customers and catalogue, with only the baskets where `kept`."""
        return History.of(self.customers, self.catalogue, self.baskets.only(kept))

    def save(self, folder: Path, customers: Ints | None = None) -> None:
        """With only these customers, in ascending order."""
        chosen = np.arange(len(self.customers)) if customers is None else customers
        folder.mkdir(parents=True)
        Baskets.joined(self.baskets.shards_of(chosen), folder / BASKETS)
        self.around(folder, Vocabulary(self.customers.ids.take(chosen)), self.catalogue)

    @classmethod
    def load(cls, folder: Path) -> Self:
        """Maps the files, so processes share one copy and read only what they use."""
        with reading(folder):
            return cls(
                Vocabulary(map_table(folder / "customers.arrow")["user_id"].chunk(0)),
                Catalogue(map_table(folder / "catalogue.arrow")),
                Baskets(**map_arrays(folder / BASKETS)),
                Sales(**map_arrays(folder / "sales")),
            )
