"""Everything that the shop knew on one night: its customers, items, baskets and sales."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from int2ba.core.arrays import Flags, Ints
from int2ba.core.baskets import Baskets
from int2ba.core.sales import Sales
from int2ba.core.storage import map_arrays, map_table, reading, save_arrays, save_table
from int2ba.core.vocabulary import Vocabulary
from int2ba.errors import DataError

ATTRIBUTES = ("category", "department", "brand")
MAX_BASKETS = 2_000_000_000  # they are numbered in 32 bits


@dataclass
class History:
    customers: Vocabulary
    catalogue: pa.Table  # item_id, name and ATTRIBUTES of each item that ever sold, by item_id
    baskets: Baskets
    sales: Sales

    @classmethod
    def of(
        cls, customers: Vocabulary, sold: Vocabulary, baskets: Baskets, items: pa.Table | None
    ) -> Self:
        if len(baskets.day) > MAX_BASKETS:
            raise DataError(f"The source has over {MAX_BASKETS:,} baskets, the limit.")
        return cls(
            customers, _catalogue(sold, items), baskets, Sales.from_baskets(baskets, len(sold))
        )

    @classmethod
    def from_tables(cls, purchases: pa.Table, items: pa.Table | None = None) -> Self:
        """From one row for each user_id, day and item_id, in any order.

        `quantity` and `price` (of one unit) are optional, as is each column of `items`.
        """
        customers = Vocabulary.of(purchases["user_id"])
        sold = Vocabulary.of(purchases["item_id"])
        customer, item = customers.encode(purchases["user_id"]), sold.encode(purchases["item_id"])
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
        return cls.of(customers, sold, Baskets.from_lines(len(customers), *lines), items)

    @cached_property
    def items(self) -> Vocabulary:
        return Vocabulary(self.catalogue["item_id"].combine_chunks())

    @cached_property
    def labels(self) -> dict[str, Vocabulary]:
        return {name: Vocabulary.of(self.catalogue[name]) for name in ATTRIBUTES}

    @cached_property
    def attributes(self) -> dict[str, Ints]:
        """For each attribute, (items,) codes from 1; 0 where the item has none."""
        return {name: self.labels[name].encode(self.catalogue[name]) + 1 for name in ATTRIBUTES}

    def only(self, kept: Flags) -> "History":
        """The same customers and catalogue, with only the baskets where `kept`."""
        baskets = self.baskets.only(kept)
        return History(
            self.customers, self.catalogue, baskets, Sales.from_baskets(baskets, len(self.items))
        )

    def save(self, folder: Path) -> None:
        folder.mkdir(parents=True)
        save_table(folder / "customers.arrow", pa.table({"user_id": self.customers.ids}))
        save_table(folder / "catalogue.arrow", self.catalogue)
        save_arrays(folder / "baskets", self.baskets._asdict())
        save_arrays(folder / "sales", self.sales._asdict())

    @classmethod
    def load(cls, folder: Path) -> Self:
        """Maps the files, so processes share one copy and read only what they use."""
        with reading(folder):
            return cls(
                Vocabulary(map_table(folder / "customers.arrow")["user_id"].chunk(0)),
                map_table(folder / "catalogue.arrow"),
                Baskets(**map_arrays(folder / "baskets")),
                Sales(**map_arrays(folder / "sales")),
            )


def _catalogue(sold: Vocabulary, items: pa.Table | None) -> pa.Table:
    columns = {name: pa.nulls(len(sold), pa.large_string()) for name in ("name", *ATTRIBUTES)}
    if items is not None:
        row = pc.index_in(sold.ids, items["item_id"].cast(pa.large_string()))
        for name in columns.keys() & items.column_names:
            columns[name] = items[name].cast(pa.large_string()).take(row).combine_chunks()
    return pa.table({"item_id": sold.ids, **columns})
