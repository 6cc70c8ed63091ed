"""Who has been buying each item, as of one night.

A customer's taste is the mean vector of what they bought. A regression of each item's buyers on
their tastes then says how much likelier any taste is to want it. It is redone every day from the
history, so it knows last week's new items, however old the vectors are.
"""

from typing import NamedTuple

import numpy as np
import torch

from int2ba.compute.arrays import Floats, Ints, compiled, places_of_largest
from int2ba.data.history import History
from int2ba.features.bags import Bags, everyones_bags, summed
from int2ba.features.meanings import Meanings
from int2ba.features.shop import ShopDay

MOST_ITEMS = 4096  # those in most demand
IMAGINED_BUYERS = 3  # of no particular taste
RIDGE = 0.02  # of the mean square of a column
LATELY = 10  # a power of the bags' weights, which makes them halve in about a week


class Audience(NamedTuple):
    row: Ints  # (items,) in the next two. Items beyond MOST_ITEMS have -1, the spare last row.
    usual: Floats  # (rows, DIM) its product with a taste is the item's lift
    lately: Floats  # the same, from the latest buyers


def audience(history: History, shop: ShopDay, meanings: Meanings) -> Audience:
    """Reads no basket on or after the shop's day."""
    row, known = places_of_largest(shop.demand, MOST_ITEMS)
    bags = history.shared(everyones_bags, shop.today)
    tastes = summed(bags, meanings.row, meanings.vector)
    return Audience(row, *_regressed(bags, tastes, row, known + 1))


def _regressed(bags: Bags, tastes: Floats, row: Ints, rows: int) -> Floats:
    say = 1 / np.sqrt(tastes[:, 0] + 1)  # so that the largest buyers do not drown the rest
    weighted = torch.from_numpy(tastes * say[:, None])
    gram = (weighted.T @ torch.from_numpy(tastes)).double()
    gram.diagonal()[1:] += RIDGE * gram.diagonal()[1:].mean()
    gram.diagonal().add_(1)
    sums, totals = _by_item(bags, weighted.numpy(), say, row, rows)
    lifts = (torch.from_numpy(sums) @ gram.inverse().float()).numpy()
    said, buyers = np.split(totals, 2, axis=-1)
    share = said / (said.sum(axis=1, keepdims=True) + 1e-9)
    trust = buyers / (buyers + IMAGINED_BUYERS)
    trust[:, -1] = 0
    lifts *= trust / (share + 1e-9)
    lifts[..., :1] += 1 - trust
    return lifts


@compiled
def _by_item(
    bags: Bags, tastes: Floats, say: Floats, row: Ints, rows: int
) -> tuple[Floats, Floats]:
    """For usual and latest buyers: (2, rows, DIM) their tastes, and (2, rows, 2) their say and
    number, each summed."""
    sums = np.zeros((2, rows, tastes.shape[1]), np.float32)
    totals = np.zeros((2, rows, 2), np.float32)
    for bag in range(len(tastes)):
        taste = tastes[bag]
        for n in range(bags.start[bag], bags.start[bag + 1]):
            item, weight = row[bags.item[n]], bags.weight[n]
            for kind in range(2):
                if weight < 0.02:
                    break
                total = sums[kind, item]
                for column in range(len(taste)):
                    total[column] += weight * taste[column]
                totals[kind, item, 0] += weight * say[bag]
                totals[kind, item, 1] += weight
                weight = weight**LATELY
    return sums, totals
