"""The few items worth scoring for a visit: their own, the trending, and likely new ones."""

from typing import NamedTuple

import numpy as np

from int2ba.compute.arrays import Ints, compiled, keep_best
from int2ba.data.baskets import Baskets, Visits
from int2ba.data.lists import ItemLists
from int2ba.features.shop import ShopDay

HALF_LIFE = 60.0


class Quota(NamedTuple):
    """The most candidates of each kind."""

    own: int
    trending: int
    from_categories: int
    retrieved: int
    searched: int  # of the items in most demand, for those to retrieve


WIDE = Quota(150, 50, 30, 40, 1500)  # for training, carts, and rules that change what is wanted
NARROW = Quota(70, 20, 6, 10, 400)  # all but holds the best twenty of those, at half the cost


@compiled
def candidates(
    baskets: Baskets, visits: Visits, shop: ShopDay, retrieved: Ints, quota: Quota
) -> ItemLists:
    """`retrieved` is (visits, n): further items that the caller wants scored."""
    count, demand, category_of = len(visits.first), shop.demand, shop.category
    most = quota.own + quota.trending + quota.from_categories + retrieved.shape[1]
    start = np.zeros(count + 1, np.int64)
    chosen = np.empty(count * most + 1, np.int32)
    chosen_for = np.full(len(demand), -1, np.int32)
    item_weight = np.zeros(len(demand), np.float32)
    category_weight = np.zeros(shop.categories, np.float32)
    own_categories = np.empty(shop.categories + 1, np.int32)
    pool = np.empty(len(demand) + 1, np.int32)
    merit = np.empty(len(pool), np.float32)
    end = 0
    # The lists grow by writing always and counting sometimes, which is faster than a branch.
    for visit in range(count):
        items = categories = 0
        for basket in range(visits.end[visit] - 1, visits.first[visit] - 1, -1):
            ago = shop.today - baskets.day[basket]
            weight = np.float32(1e-6) + np.exp2(np.float32(-ago / HALF_LIFE))
            for line in range(baskets.line_start[basket], baskets.line_start[basket + 1]):
                item = pool[items] = baskets.item[line]
                items += item_weight[item] == 0
                item_weight[item] += weight

        size = 0
        for n in range(items):
            item = pool[size] = pool[n]
            category = own_categories[categories] = category_of[item]
            categories += category_weight[category] == 0
            category_weight[category] += item_weight[item]
            merit[size] = item_weight[item] * np.sqrt(np.sqrt(demand[item] + np.float32(1)))
            size += shop.offered[item]
            item_weight[item] = 0
        end = _add(keep_best(pool[:size], merit[:size], quota.own), visit, chosen_for, chosen, end)
        end = _add(shop.in_demand[: quota.trending], visit, chosen_for, chosen, end)
        end = _add(retrieved[visit], visit, chosen_for, chosen, end)

        size = 0
        for category in own_categories[:categories]:
            for n in range(shop.leader_start[category], shop.leader_start[category + 1]):
                item = pool[size] = shop.leader[n]
                merit[size] = category_weight[category] * shop.leader_merit[n]
                size += (category > 0) & (chosen_for[item] != visit)
            category_weight[category] = 0
        best = keep_best(pool[:size], merit[:size], quota.from_categories)
        end = start[visit + 1] = _add(best, visit, chosen_for, chosen, end)
    return ItemLists(start, chosen[:end])


@compiled
def _add(items: Ints, visit: int, chosen_for: Ints, chosen: Ints, end: int) -> int:
    for item in items:
        chosen[end] = item
        end += chosen_for[item] != visit
        chosen_for[item] = visit
    return end
