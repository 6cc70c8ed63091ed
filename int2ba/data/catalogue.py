"""The shop's items and what is known of each, whether or not it has sold."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from int2ba.compute.arrays import Ints, offsets, row_numbers
from int2ba.data.lists import ItemLists
from int2ba.data.vocabulary import Vocabulary

ATTRIBUTES = ("category", "department", "brand")
MOST_WORDS = 12  # of a name


class Words(NamedTuple):
    """The words in the items' names, in lower case, leaving out numbers and the likes of "of"."""

    spelt: Vocabulary
    name: Ints  # (items,) each one's row in `of_name`
    of_name: ItemLists  # for each distinct name, then for none: places in `spelt`

    def of(self, items: Ints) -> ItemLists:
        return self.of_name.take(self.name[items])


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
    def words(self) -> Words:
        names = self["name"].combine_chunks().dictionary_encode()
        count = len(names.dictionary)
        split = pc.split_pattern_regex(
            pc.utf8_lower(names.dictionary), r"[^\pL\pM\pN]+", max_splits=MOST_WORDS
        )
        word, name = split.flatten(), split.value_parent_indices()
        is_word = pc.and_(pc.utf8_is_alpha(word), pc.greater(pc.binary_length(word), 2))
        word, name = word.filter(is_word), np.array(name.filter(is_word))
        spelt, start = Vocabulary.of(word), offsets(np.bincount(name, minlength=count + 1))
        of_name = ItemLists(start, spelt.encode(word))
        return Words(spelt, np.array(names.indices.fill_null(count)), of_name)

    def labelled(self, kind: str, items: Ints) -> tuple[pa.Array, Ints, Ints]:
        """The labels of an attribute or of "word", then pairs of one of `items` and its label."""
        if kind == "word":
            start, word = self.words.of(items)
            return self.words.spelt.ids, items[row_numbers(start)], word
        label = self.attributes[kind][items] - 1
        return self.labels[kind].ids, items[label >= 0], label[label >= 0]

    @cached_property
    def attributes(self) -> dict[str, Ints]:
        """For each attribute, (items,) codes from 1; 0 where the item has none."""
        return {name: self.labels[name].encode(self[name]) + 1 for name in ATTRIBUTES}
