"""Learns vectors from what is bought together.

An *anchor* is a category, or else an item, that sells enough to be placed by its own baskets. Its
vector comes from the leading eigenvectors of the anchors' co-occurrence beyond chance.
"""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import torch
from scipy import sparse

from int2ba.compute.arrays import Flags, Floats, Ints
from int2ba.data.history import History
from int2ba.features.meanings import DIM
from int2ba.models.tokens import named

DAYS, HALF_LIFE = 365, 120
MOST_LINES = 2_000_000
MOST_ANCHORS, FEWEST_SALES = 2000, 5
# A category with more of the lines is several things, so its items are placed one by one.
BROAD = 0.05


class Sample(NamedTuple):
    """The baskets that are learned from."""

    held: sparse.csr_array  # (baskets, items) ones
    weight: Floats  # (baskets,) by age
    customer: Ints  # (baskets,)

    @classmethod
    def of(cls, history: History, through: int, days: int = DAYS) -> "Sample":
        step = history.baskets.by_day(through - days + 1, through).lines.sum() // MOST_LINES + 1
        customers = np.arange(0, len(history.customers), step)
        baskets, largest = (
            history.baskets.of_customers(customers),
            history.baskets.largest_ordinary(),
        )
        is_recent = (baskets.day <= through) & (baskets.day > through - days)
        baskets = baskets.only(is_recent & (np.diff(baskets.line_start) <= largest))
        parts = np.ones(len(baskets.item), np.float32), baskets.item, baskets.line_start
        held = sparse.csr_array(parts, (len(baskets.day), len(history.items)))
        weight = 0.5 ** ((through - baskets.day) / HALF_LIFE)
        return cls(held, weight.astype(np.float32), np.repeat(customers, np.diff(baskets.start)))

    def where(self, kept: Flags) -> "Sample":
        return Sample._make(part[kept] for part in self)

    @property
    def demand(self) -> Floats:
        """(items,)"""
        return self.weight @ self.held


class Anchors(NamedTuple):
    tokens: pa.Array
    vector: Floats  # (anchors, DIM - 1) of length one; zero for one that was never in company
    surprise: Floats  # (anchors, anchors) their share of all pairs, less that by chance
    share: Floats  # (anchors,) of all pairs
    of_item: Ints  # (items,) -1 for none


def find_anchors(history: History, sample: Sample) -> Anchors:
    category, demand = history.catalogue.attributes["category"], sample.demand
    is_narrow = np.bincount(category, demand) <= BROAD * demand.sum()
    items = len(category)
    group = np.where((category > 0) & is_narrow[category], items + category - 1, np.arange(items))
    sold = np.bincount(group, sample.held.sum(axis=0))
    best = np.argsort(-np.bincount(group, demand), stable=True)
    chosen = np.sort(best[sold[best] >= FEWEST_SALES][:MOST_ANCHORS])
    number = np.full(len(sold), -1)
    number[chosen] = np.arange(len(chosen))
    labels = history.catalogue.labels["category"]
    tokens = pa.concat_arrays([named("item_id", history.items.ids), named("category", labels.ids)])

    of_item = number[group]
    member = np.flatnonzero(of_item >= 0)
    together = _together(sample, counted(member, of_item[member], (items, len(chosen))))
    total = together.sum(axis=1) + 1e-6
    surprise = together - np.outer(total, total / total.sum())
    np.fill_diagonal(surprise, 0)
    vector = np.zeros((len(chosen), DIM - 1), np.float32)
    if len(chosen):
        scale = 1 / np.sqrt(total + np.median(total))  # the median keeps rare anchors from leading
        values, vectors = torch.linalg.eigh(torch.from_numpy(surprise * np.outer(scale, scale)))
        leading = (vectors * values.clamp(min=0).sqrt()).flip(1)[:, : DIM - 1].numpy()
        vector[:, : leading.shape[1]] = unit_length(leading) * together.any(axis=1, keepdims=True)
    whole = total.sum()
    return Anchors(tokens.take(chosen), vector, surprise / whole, total / whole, of_item)


def _together(sample: Sample, anchor_of: sparse.csr_array) -> Floats:
    """(anchors, anchors) pairs within a basket, each basket counting as one over its size. As far
    as baskets hold one item, pairs within a customer's history stand in."""

    def pairs(rows: sparse.csr_array, weight: Floats | float) -> Floats:
        rows.data = np.minimum(rows.data, 1)
        share = (weight / np.maximum(rows.sum(axis=1), 1)).astype(np.float32)
        return (rows.T @ (sparse.diags_array(share) @ rows)).toarray()

    baskets = sample.held @ anchor_of
    owners, first = np.unique(sample.customer, return_index=True)
    count = len(sample.customer)
    parts = sample.weight, np.arange(count), np.append(first, count)
    customers = sparse.csr_array(parts, (len(owners), count)) @ baskets
    lone = np.count_nonzero(np.diff(sample.held.indptr) == 1) / max(count, 1)
    together = pairs(baskets, sample.weight) + pairs(customers, lone**2)
    np.fill_diagonal(together, 0)
    return together


def counted(row: Ints, column: Ints, shape: tuple[int, int]) -> sparse.csr_array:
    """How often each pair occurs."""
    return sparse.csr_array((np.ones(len(row), np.float32), (row, column)), shape)


def unit_length(vectors: Floats) -> Floats:
    return vectors / (np.linalg.norm(vectors, axis=1, keepdims=True) + np.float32(1e-9))
