"""TIFU-KNN (Hu et al., SIGIR 2020): time-decayed item frequencies, mixed with the neighbours'."""

import numpy as np
from scipy import sparse

from int2ba.compute.arrays import (
    Flags,
    Floats,
    Ints,
    best_first,
    compiled,
    offsets,
    row_numbers,
    spans,
)
from int2ba.data.baskets import Baskets, Visits
from int2ba.data.history import History
from int2ba.data.queries import Queries
from int2ba.models.interface import Model, Scorer, Scores

MOST_NEIGHBOURS_SEARCHED = 50_000
LISTED = 120


class TifuKnn(Model):
    name = "tifu-knn"
    neighbours = 300
    groups = 7
    decay_in_group = 0.9
    decay_of_groups = 0.7
    own_share = 0.7

    def vectors(self, baskets: Baskets, visits: Visits, items: int) -> sparse.csr_array:
        """(visits, items). Baskets are averaged within equal groups, and the groups averaged."""
        start, basket = spans(visits.first, visits.end)
        visit = row_numbers(start)
        count, back = np.diff(start)[visit], visits.end[visit] - 1 - basket
        groups = np.minimum(self.groups, count)
        group = back * groups // count  # 0 is the latest
        first, end = (-(-edge * count // groups) for edge in (group, group + 1))
        weight = self.decay_in_group ** (back - first) * self.decay_of_groups**group
        weight = (weight / (end - first) / groups).astype(np.float32)
        line_start, lines = baskets.lines(basket)
        owner = row_numbers(line_start)
        where = visit[owner], baskets.item[lines]
        return sparse.csr_array((weight[owner], where), shape=(len(visits.first), items))

    def scorer(self, history: History, today: int, offered: Flags) -> Scorer:
        stored, items = history.baskets, len(offered)
        seen = np.bincount(
            row_numbers(stored.start)[stored.day < today], minlength=len(stored.start) - 1
        )
        active = np.flatnonzero(seen)
        active = active[
            np.argsort(-stored.day[stored.start[active] + seen[active] - 1], stable=True)
        ]
        active = active[:MOST_NEIGHBOURS_SEARCHED]
        first = stored.start[active]
        others = self.vectors(stored, Visits(active, first, first + seen[active]), items)
        by_item, lengths = others.T.tocsr(), others.multiply(others).sum(axis=1)
        on_offer = others @ sparse.diags_array(offered.astype(np.float32))
        count = min(self.neighbours, len(active) - 1)

        def score(queries: Queries) -> Scores:
            visits, among = queries.visits, queries.among
            own = self.vectors(queries.baskets, visits, items)
            mixed = self.own_share * own
            if count > 0:
                distance = lengths - 2 * (own @ by_item).toarray()  # squared, less a constant
                distance[visits.customer[:, None] == active] = np.inf
                nearest = np.argpartition(distance, count - 1, axis=1)[:, :count]
                share = np.full(nearest.size, (1 - self.own_share) / count, np.float32)
                start = offsets(np.full(len(nearest), count))
                shares = sparse.csr_array((share, nearest.ravel(), start), distance.shape)
                mixed += shares @ (others if among else on_offer)
            mixed.sort_indices()
            start, item = mixed.indptr, mixed.indices
            wanted = among.contain(row_numbers(start), item) if among else offered[item]
            return _best(start, item, mixed.data * wanted)

        return score


@compiled
def _best(start: Ints, item: Ints, value: Floats) -> Scores:
    kept, ends = np.empty((len(start) - 1) * LISTED, np.int64), np.zeros(len(start), np.int64)
    for visit in range(len(start) - 1):
        best = start[visit] + best_first(value[start[visit] : start[visit + 1]], LISTED)
        ends[visit + 1] = ends[visit] + len(best)
        kept[ends[visit] : ends[visit + 1]] = best
    kept = kept[: ends[-1]]
    return Scores(ends, item[kept].astype(np.int32), np.log(value[kept] + np.float32(1e-9)))
