"""Uses the intention network for one day: finds items that serve a visit, and rates candidates."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from int2ba.core.arrays import Floats, Ints, best_first, compiled
from int2ba.core.baskets import Baskets, Visits
from int2ba.core.features.candidates import Candidates
from int2ba.core.features.shop import TRENDING, ShopDay
from int2ba.models.chains import HALVES, IntentionNet, half_of, window

SEARCHED = 1024  # items in most demand
RETRIEVED = 20


class Wishes(NamedTuple):
    state: Floats  # (visits, width)
    first_vector: Ints  # (visits,) where each visit's table of item vectors starts
    usual: Floats  # (visits,) the utility of what sells today, which a utility is measured from
    retrieved: Ints  # (visits, RETRIEVED) beyond the trending items


class ItemVectors:
    """Every item of one catalogue as the recognizer splits it, under each embedding table."""

    @torch.no_grad()
    def __init__(self, net: IntentionNet, rows: Tensor) -> None:
        self.net = net
        embedded = torch.stack([net.embed(rows, half) for half in range(HALVES)])
        self.intention = net.recognizer(embedded).sum(dim=0).argmax(dim=-1).cpu().numpy()
        self._vectors = net.recognizer.split(embedded)
        self._flat = self._vectors.flatten(0, 1).cpu().numpy()

    @torch.no_grad()
    def wishes(self, baskets: Baskets, visits: Visits, shop: ShopDay) -> Wishes:
        other = (half_of(baskets, visits) + 1) % HALVES
        first_vector = other.astype(np.int64) * len(shop.demand)
        seen = window(baskets, visits, shop.today)
        owner = np.append(np.repeat(first_vector, seen.real.shape[1]), first_vector)
        seen = seen._replace(item=seen.item + np.repeat(owner, np.diff(seen.start)))
        state = self.net(seen, self._vectors.flatten(0, 1))

        searched = shop.in_demand[:SEARCHED]
        log_share = np.log(shop.demand[searched] / shop.demand[searched].sum())
        usual = np.zeros(len(other), np.float32)
        retrieved = np.zeros(
            (len(other), np.clip(len(searched) - TRENDING, 0, RETRIEVED)), np.int32
        )
        for half in np.unique(other):
            own = np.flatnonzero(other == half)
            vectors = self._vectors[half].index_select(
                0, torch.from_numpy(searched).to(state.device)
            )
            logits = torch.addmm(
                torch.from_numpy(log_share).to(state.device), state[own], vectors.T
            )
            usual[own] = logits.logsumexp(dim=1).cpu().numpy()
            best = _best_columns(logits.cpu().numpy(), TRENDING, retrieved.shape[1])
            retrieved[own] = searched[best]
        return Wishes(state.cpu().numpy(), first_vector, usual, retrieved)

    def lift(self, wishes: Wishes, chosen: Candidates) -> Floats:
        """(candidates,) how many times likelier each is for this customer than for anyone."""
        return _lift(wishes, chosen, self._flat)


@compiled
def _best_columns(logits: Floats, skipped: int, count: int) -> Ints:
    best = np.empty((len(logits), count), np.int64)
    for row in range(len(logits)):
        best[row] = skipped + best_first(logits[row, skipped:], count)
    return best


@compiled
def _lift(wishes: Wishes, chosen: Candidates, vectors: Floats) -> Floats:
    lift = np.empty(len(chosen.item), np.float32)
    for visit in range(len(wishes.state)):
        state = wishes.state[visit]
        for row in range(chosen.start[visit], chosen.start[visit + 1]):
            vector = vectors[wishes.first_vector[visit] + chosen.item[row]]
            utility = np.float32(0)
            for n in range(len(state)):
                utility += state[n] * vector[n]
            lift[row] = np.exp(min(utility - wishes.usual[visit], np.float32(8)))
    return lift
