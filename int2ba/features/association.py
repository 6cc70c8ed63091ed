"""Which of the best sellers go to the same customers, item by item.

This is EASE (Steck, WWW 2019): a ridge regression of each item's buyers on the other items'. It
tells apart what vectors cannot, such as two colours of one bag.
"""

from typing import NamedTuple, Self

import numpy as np
import torch

from int2ba.compute.arrays import Floats, Ints, compiled, places_of_largest
from int2ba.data.history import History
from int2ba.data.lists import ItemLists
from int2ba.features.bags import Bags, everyones_bags
from int2ba.features.records import Records, record, records

FEATURES = {
    "associated": "30 × the weights from their bag's items to it, summed, if over zero",
    "associated_lift": "3 × that sum, over the item's share of a usual bag as heavy as theirs",
    "neighbours": "30 × the cubed cosines of its buyers and those of their bag's items, summed",
}
ROW = record(FEATURES)
MOST_ITEMS = 1000
DAYS = 28  # whose sales choose those items
RIDGE, IMAGINED = 20, 2  # buyers of one item alone, in the regression and in the cosine


class Associations(NamedTuple):
    row: Ints  # (items,) in the next two; -1 beyond MOST_ITEMS
    weight: Floats  # (rows, rows, 2) to each item from each other: EASE's, and the cubed cosine
    share: Floats  # (rows,) of all bags' weight

    @classmethod
    def of(cls, history: History, today: int) -> Self:
        """Reads no basket on or after `today`."""
        row, known = places_of_largest(history.sales.weighted(today, np.ones(DAYS)), MOST_ITEMS)
        gram, total = _together(history.shared(everyones_bags, today), row, known)
        scale = 1 / np.sqrt(gram.diagonal() + IMAGINED)
        gram[np.diag_indices_from(gram)] += RIDGE
        inverse = torch.cholesky_inverse(torch.linalg.cholesky(torch.from_numpy(gram))).numpy()
        weight = _weights(gram, scale, np.ascontiguousarray(inverse.T))  # it is symmetric
        return cls(row, weight, total / (total.sum() + np.float32(1e-9)))

    def describe(self, bags: Bags, chosen: ItemLists, out: Floats) -> None:
        """Fills (candidates, FEATURES) zeros."""
        _fill(self, bags, chosen, records(out, ROW))


def day_of_fit(history: History, today: int) -> int:
    """Tonight's plans get a fresh fit. The many past days of training and the gate share one a
    week, which is up to six days old."""
    return today if today > history.sales.open_day[-1] else today - today % 7


@compiled
def _known(bags: Bags, bag: int, row: Ints, rows: np.ndarray, weights: Floats) -> int:
    """Puts the bag's items that have a row in `rows` and `weights`, and counts them."""
    count = 0
    for n in range(bags.start[bag], bags.start[bag + 1]):
        rows[count], weights[count] = row[bags.item[n]], bags.weight[n]
        count += row[bags.item[n]] >= 0
    return count


@compiled
def _together(bags: Bags, row: Ints, size: int) -> tuple[Floats, Floats]:
    """The Gram matrix, in which a large bag has less say, and each item's summed weight."""
    gram, total = np.zeros((size, size), np.float32), np.zeros(size, np.float32)
    rows, weights = np.empty(size + 1, np.uint32), np.empty(size + 1, np.float32)
    for bag in range(len(bags.start) - 1):
        count = _known(bags, bag, row, rows, weights)
        say = np.float32(1 / np.sqrt((weights[:count] ** 2).sum() + 1))
        for one in range(count):
            total[rows[one]] += weights[one]
            sums, weight = gram[rows[one]], say * weights[one]
            sums[rows[one]] += weight * weights[one] / 2
            for other in range(one):
                sums[rows[other]] += weight * weights[other]
    return gram + gram.T, total


@compiled
def _weights(gram: Floats, scale: Floats, inverse: Floats) -> Floats:
    weight = np.empty((len(gram), len(gram), 2), np.float32)
    for to in range(len(gram)):
        regressed = np.float32(-1) / inverse[to, to]
        for other in range(len(gram)):
            cosine = gram[to, other] * scale[to] * scale[other]
            weight[to, other, 0] = inverse[to, other] * regressed
            weight[to, other, 1] = cosine * cosine * cosine
        weight[to, to] = 0
    return weight


@compiled
def _fill(found: Associations, bags: Bags, chosen: ItemLists, out: Records) -> None:
    size = len(found.share)
    rows, weights = np.empty(size + 1, np.uint32), np.empty(size + 1, np.float32)
    for bag in range(len(bags.start) - 1):
        count = _known(bags, bag, found.row, rows, weights)
        heavy = weights[:count].sum() + 0.1
        for n in range(chosen.start[bag], chosen.start[bag + 1]):
            row, columns = found.row[chosen.item[n]], out[n]
            if row < 0:
                continue
            towards, total, near = found.weight[row], 0.0, 0.0
            for place in range(count):
                total += weights[place] * towards[rows[place], 0]
                near += weights[place] * towards[rows[place], 1]
            columns.associated, columns.neighbours = 30 * max(total, 0), 30 * near
            columns.associated_lift = 3 * max(total, 0) / (heavy * found.share[row] + 1e-3)
