"""Uses the intention network for one day: finds items that serve a visit, and rates candidates."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from int2ba.compute.arrays import Floats, Ints, compiled, keep_best
from int2ba.data.baskets import Baskets, Visits
from int2ba.data.lists import ItemLists
from int2ba.features.shop import ShopDay
from int2ba.models.default.candidates import Quota
from int2ba.models.default.chains import IntentionNet, window

SEARCHED = 256  # items in most demand


class IntentionState(NamedTuple):
    state: Floats  # (visits, width)
    usual: Floats  # (visits,) the utility of what sells today, which a utility is measured from
    retrieved: Ints  # (visits, n) beyond the trending items


class ItemVectors:
    """Every item of one catalogue, as the recognizer splits it among the intentions."""

    @torch.no_grad()
    def __init__(self, net: IntentionNet, rows: Tensor) -> None:
        self._net = net
        embedded = net.embed(rows)
        main = net.recognizer.filter(embedded).cpu().numpy().argmax(axis=1)
        self.intention = np.where(embedded.abs().sum(dim=1).cpu().numpy() > 0, main, -1)
        self._vectors = net.recognizer.split(embedded)
        self._on_cpu = self._vectors.cpu().numpy()

    @torch.inference_mode()
    def wishes(
        self, baskets: Baskets, visits: Visits, shop: ShopDay, quota: Quota
    ) -> IntentionState:
        state = self._net(window(baskets, visits, shop.today), self._vectors)
        searched = shop.in_demand[:SEARCHED]
        demand = torch.from_numpy(shop.demand[searched]).to(state.device)
        vectors = self._vectors.index_select(0, torch.from_numpy(searched).to(state.device))
        logits = torch.addmm((demand / demand.sum()).log(), state, vectors.T)
        odds, usual = logits.softmax(dim=1), logits.logsumexp(dim=1)
        skipped = quota.trending
        retrieved = _likeliest(searched[skipped:], odds.cpu().numpy(), skipped, quota.retrieved)
        return IntentionState(state.cpu().numpy(), usual.cpu().numpy(), retrieved)

    def lift(self, wishes: IntentionState, chosen: ItemLists) -> Floats:
        """(candidates,) how many times likelier each is for this customer than for anyone."""
        return _lift(wishes, chosen, self._on_cpu)


@compiled
def _likeliest(items: Ints, odds: Floats, skipped: int, most: int) -> Ints:
    best, pool = np.empty((len(odds), min(most, len(items))), np.int32), items.copy()
    for row in range(len(odds)):
        for n in range(len(items)):
            pool[n] = items[n]
        best[row] = keep_best(pool, odds[row, skipped:], most)
    return best


@compiled
def _lift(wishes: IntentionState, chosen: ItemLists, vectors: Floats) -> Floats:
    lift = np.empty(len(chosen.item), np.float32)
    for visit in range(len(wishes.state)):
        state = wishes.state[visit]
        for row in range(chosen.start[visit], chosen.start[visit + 1]):
            vector = vectors[chosen.item[row]]
            utility = np.float32(0)
            for n in range(len(state)):
                utility += state[n] * vector[n]
            lift[row] = np.exp(min(utility - wishes.usual[visit], np.float32(8)))
    return lift
