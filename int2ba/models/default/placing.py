"""Gives every item a vector: that of its anchor, or else the sum of its *hints*.

Hints come from the anchors that it sold beside, and from the words and attributes that it shares
with them. So an item has a meaning before its first sale.
"""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
from scipy import sparse

from int2ba.compute.arrays import Flags, Floats, Ints, row_numbers
from int2ba.data.catalogue import ATTRIBUTES
from int2ba.data.history import History
from int2ba.data.vocabulary import Vocabulary
from int2ba.models.default.embedding import Sample, counted, unit_length
from int2ba.models.tokens import UNKNOWN, item_rows, named

KINDS = ("item_id", *ATTRIBUTES)
IMAGINED = 3  # sales, or items, that say nothing
OWN_SAY = 2  # of an item's own baskets, against a word or an attribute
MOST_HINTED = 50_000  # items with a hint of their own


class Tokens(NamedTuple):
    vocabulary: Vocabulary
    vector: Floats  # (1 + tokens, width) with zeros for UNKNOWN
    is_anchor: Flags  # (1 + tokens,)

    @classmethod
    def of(cls, names: pa.Array, vectors: Floats, anchors: int) -> "Tokens":
        """The anchors come first, and so win over a hint of the same name."""
        vocabulary = Vocabulary.of(names)
        first = Vocabulary(names).encode(vocabulary.ids)
        table = np.pad(vectors[first], ((1, 0), (0, 0))).astype(np.float32)
        return cls(vocabulary, table, np.append(False, first < anchors))

    def with_hints(self, history: History, sample: Sample) -> "Tokens":
        """The same anchors, with hints from these baskets."""
        anchor, table = self._rows(history)[1], self.vector * self.is_anchor[:, None]
        sold = np.argsort(-sample.demand, stable=True)[: np.count_nonzero(sample.demand)]
        loose, anchored = sold[anchor[sold] == UNKNOWN][:MOST_HINTED], sold[anchor[sold] != UNKNOWN]
        names = [self.vocabulary.ids.filter(self.is_anchor[1:])]
        names.append(named("item_id", history.items.ids.take(loose)))
        vectors = [self.vector[self.is_anchor], OWN_SAY * beside(sample, anchor, table, loose)]
        for kind in (*ATTRIBUTES, "word"):
            labels, item, label = history.catalogue.labelled(kind, anchored)
            counts = counted(label, anchor[item], (len(labels), len(table)))
            items = counts.sum(axis=1)
            mean = (counts @ table / (items + IMAGINED)[:, None])[items > 0]
            names.append(named(kind, labels.filter(items > 0)))
            # Squaring the length lets one telling word outweigh several common ones.
            vectors.append(mean * np.linalg.norm(mean, axis=1, keepdims=True))
        return Tokens.of(pa.concat_arrays(names), np.concatenate(vectors), len(names[0]))

    def placed(self, history: History) -> tuple[Ints, Floats]:
        """Each item's row in some vectors of length one or zero. An anchor's items share a row."""
        (rows, anchor), words = self._rows(history), history.catalogue.words
        loose = np.flatnonzero(anchor == UNKNOWN)
        start, word = words.of(loose)
        word_row = self.vocabulary.encode(named("word", words.spelt.ids)) + 1
        holder = np.append(np.repeat(np.arange(len(loose)), len(KINDS)), row_numbers(start))
        token = np.append(rows[loose], word_row[word])
        hinted = counted(holder, token, (len(loose), len(self.vector))) @ self.vector
        row = (self.is_anchor.cumsum() - 1)[anchor].astype(np.int32)
        row[loose] = self.is_anchor.sum() + np.arange(len(loose))
        return row, np.concatenate([self.vector[self.is_anchor], unit_length(hinted)])

    def _rows(self, history: History) -> tuple[Ints, Ints]:
        """(items, KINDS) their tokens' rows, and (items,) that of their anchor, or UNKNOWN."""
        rows = item_rows(self.vocabulary, history, KINDS)
        own, category = (rows * self.is_anchor[rows]).T[[0, KINDS.index("category")]]
        return rows, np.where(own != UNKNOWN, own, category)


def beside(sample: Sample, row: Ints, vectors: Floats, items: Ints) -> Floats:
    """(items, width) the mean vector of the rest of their baskets, less that of all baskets.

    It shrinks for an item with few sales. `row` has each item's row in `vectors`.
    """
    held = sample.held
    parts = held.data, row[held.indices], held.indptr
    by_row = sparse.csr_array(parts, (held.shape[0], len(vectors)), copy=True)
    count = by_row @ vectors.any(axis=1).astype(np.float32)
    usual = by_row.sum(axis=0) @ vectors / max(count.sum(), 1)
    baskets = (by_row @ vectors - np.outer(count, usual)) / np.maximum(count, 1)[:, None]
    holders = held[:, items].T
    return holders @ baskets / (holders.sum(axis=1) + IMAGINED)[:, None]
