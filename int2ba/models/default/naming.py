"""Names intentions from the shop's own labels, and carries numbers and names to a new training."""

from typing import NamedTuple

import numpy as np
import pyarrow.compute as pc
from scipy import sparse

from int2ba.compute.arrays import Flags, Floats, Ints
from int2ba.data.history import History

LABELS = 3  # in a name
FAINT = 0.05  # a label that tells less than this share of what the best tells is left out
ENOUGH = 0.5  # of an intention's lines that a kind of label must tell of
SAME = 0.3  # of two intentions' lines that they must share, for the later to be the earlier
# How well each kind of label reads. It multiplies how much the labels tell.
READABLE = {"department": 1, "category": 0.6, "word": 0.15, "brand": 0.1, "item": 0.05}


class Titles(NamedTuple):
    numbers: list[int]
    names: list[str]
    taken: int  # the highest number so far, since none is used twice

    def carried(
        self, history: History, demand: Floats, was: Ints, now: Ints, count: int
    ) -> "Titles":
        """For `count` new intentions. `was` and `now` have each item's old and new one, from 1."""
        from scipy.optimize import linear_sum_assignment  # late: the endpoint fits nothing

        lines = sparse.coo_array((demand, (now, was)), (count + 1, len(self.names) + 1)).toarray()
        shared = lines[1:, 1:]
        larger = np.maximum.outer(shared.sum(axis=1), shared.sum(axis=0))
        numbers, names, taken = [0] * count, [""] * count, self.taken
        for new, old in zip(*linear_sum_assignment(shared, maximize=True), strict=True):
            if shared[new, old] > SAME * larger[new, old]:
                numbers[new], names[new] = self.numbers[old], self.names[old]
        for new in np.argsort(-lines[1:].sum(axis=1), stable=True):
            if not numbers[new]:
                numbers[new] = taken = taken + 1
                free = (
                    name for name in _names(history, demand, now == new + 1) if name not in names
                )
                names[new] = next(free, f"Intention {taken}")
        return Titles(numbers, names, taken)


def _names(history: History, demand: Floats, is_member: Flags) -> list[str]:
    """One from each kind of label that tells, the best first. Bare codes come last."""
    catalogue, items = history.catalogue, np.flatnonzero(demand)
    own = pc.coalesce(catalogue["name"], catalogue["item_id"]).combine_chunks()
    lines, found = demand[is_member].sum(), []
    for kind, readable in READABLE.items():
        labels, item, label = (
            (own, items, items) if kind == "item" else catalogue.labelled(kind, items)
        )
        inside = np.bincount(label, demand[item] * is_member[item], len(labels))
        expected = np.bincount(label, demand[item], len(labels)) * lines / demand.sum()
        telling = inside * np.log((inside + 1e-9) / (expected + 1e-9))
        best = np.argsort(-telling, stable=True)[:LABELS]
        if inside[telling > 0].sum() > ENOUGH * lines:
            name = ", ".join(
                dict.fromkeys(labels.take(best[telling[best] > FAINT * telling.max()]).to_pylist())
            )
            found.append((not any(map(str.isalpha, name)), -readable * telling[best].sum(), name))
    return [name for *_, name in sorted(found)]
