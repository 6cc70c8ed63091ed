"""The shop's items and what is known of each, whether or not it has sold."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import pyarrow as pa
import pyarrow.compute as pc

from int2ba.compute.arrays import Ints
from int2ba.data.vocabulary import Vocabulary

ATTRIBUTES = ("category", "department", "brand")


@dataclass(frozen=True)
class Catalogue:
    table: pa.Table  # item_id, name and ATTRIBUTES, by item_id. An item's number is its row.

    @classmethod
    def of(cls, items: Vocabulary, facts: pa.Table | None) -> Self:
        """`facts` has item_id and any of the other columns, for any items."""
        columns = {name: pa.nulls(len(items), pa.large_string()) for name in ("name", *ATTRIBUTES)}
        if facts is not None:
            row = pc.index_in(items.ids, facts["item_id"].cast(pa.large_string()))
            for name in columns.keys() & facts.column_names:
                columns[name] = facts[name].cast(pa.large_string()).take(row).combine_chunks()
        return cls(pa.table({"item_id": items.ids, **columns}))

    def __getitem__(self, column: str) -> pa.ChunkedArray:
        return self.table[column]

    @cached_property
    def items(self) -> Vocabulary:
        return Vocabulary(self["item_id"].combine_chunks())

    @cached_property
    def labels(self) -> dict[str, Vocabulary]:
        return {name: Vocabulary.of(self[name]) for name in ATTRIBUTES}

    @cached_property
    def attributes(self) -> dict[str, Ints]:
        """For each attribute, (items,) codes from 1; 0 where the item has none."""
        return {name: self.labels[name].encode(self[name]) + 1 for name in ATTRIBUTES}
