"""Uses the intention network for one day: finds items that serve a visit, and rates candidates."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from int2ba.compute.arrays import Floats, Ints, compiled, keep_best
from int2ba.data.lists import ItemLists
from int2ba.data.queries import Queries
from int2ba.features.shop import ShopDay
from int2ba.models.default.candidates import Quota
from int2ba.models.default.chains import IntentionNet, window

SEARCHED = 256  # items in most demand


class IntentionState(NamedTuple):
    chains: Floats  # (queries, width)
    usual: Floats  # (queries,) the utility of what sells today, which a utility is measured from
    retrieved: Ints  # (queries, n) beyond the trending items


class ItemVectors:
    """Every item of one catalogue, as the recognizer splits it among the intentions."""

    @torch.no_grad()
    def __init__(self, net: IntentionNet, rows: Tensor) -> None:
        self._net = net
        embedded = net.embed(rows)
        main = net.recognizer.filter(embedded).argmax(dim=1)
        self.intention = main.where(embedded.any(dim=1), -1).cpu().numpy()
        self._vectors = net.recognizer.split(embedded)
        self._on_cpu = self._vectors.cpu().numpy()

    @torch.inference_mode()
    def state(self, queries: Queries, shop: ShopDay, quota: Quota) -> IntentionState:
        state = self._net(window(queries), self._vectors)
        searched = shop.in_demand[:SEARCHED]
        demand = torch.from_numpy(shop.demand[searched]).to(state.device)
        vectors = self._vectors.index_select(0, torch.from_numpy(searched).to(state.device))
        logits = torch.addmm((demand / demand.sum()).log(), state, vectors.T)
        odds, usual = logits.softmax(dim=1), logits.logsumexp(dim=1)
        skipped = quota.trending
        retrieved = _likeliest(searched[skipped:], odds.cpu().numpy(), skipped, quota.retrieved)
        return IntentionState(state.cpu().numpy(), usual.cpu().numpy(), retrieved)

    def lift(self, state: IntentionState, chosen: ItemLists) -> Floats:
        """(candidates,) how many times likelier each is for this customer than for anyone."""
        return _lift(state, chosen, self._on_cpu)


@compiled
def _likeliest(items: Ints, odds: Floats, skipped: int, most: int) -> Ints:
    best, pool = np.empty((len(odds), min(most, len(items))), np.int32), items.copy()
    for row in range(len(odds)):
        for n in range(len(items)):
            pool[n] = items[n]
        best[row] = keep_best(pool, odds[row, skipped:], most)
    return best


@compiled
def _lift(state: IntentionState, chosen: ItemLists, vectors: Floats) -> Floats:
    lift = np.empty(len(chosen.item), np.float32)
    for visit in range(len(state.chains)):
        wanted = state.chains[visit]
        for row in range(chosen.start[visit], chosen.start[visit + 1]):
            vector = vectors[chosen.item[row]]
            utility = np.float32(0)
            for n in range(len(wanted)):
                utility += wanted[n] * vector[n]
            lift[row] = np.exp(min(utility - state.usual[visit], np.float32(8)))
    return lift
