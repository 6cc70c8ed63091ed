"""The few items worth scoring for a visit: their own, the trending, and likely new ones."""

import numpy as np

from int2ba.core.arrays import Floats, Ints, compiled
from int2ba.core.baskets import Baskets, Visits
from int2ba.core.features.shop import TRENDING, ShopDay
from int2ba.core.scoring import ItemLists

OWN = 150
FROM_CATEGORIES = 30
HALF_LIFE = 60.0


@compiled
def candidates(baskets: Baskets, visits: Visits, shop: ShopDay, retrieved: Ints) -> ItemLists:
    """`retrieved` is (visits, n): further items that the caller wants scored."""
    count = len(visits.first)
    most = OWN + TRENDING + FROM_CATEGORIES + retrieved.shape[1]
    start = np.zeros(count + 1, np.int64)
    chosen = np.empty(count * most, np.int32)
    chosen_for = np.full(len(shop.demand), -1, np.int32)
    item_weight = np.zeros(len(shop.demand), np.float32)
    category_weight = np.zeros(shop.categories, np.float32)
    own = np.empty(len(shop.demand), np.int32)
    own_categories = np.empty(shop.categories, np.int32)
    pool = np.empty(max(len(shop.demand), 1), np.int32)
    merit = np.empty(len(pool), np.float32)
    end = 0
    for visit in range(count):
        items = categories = 0
        for basket in range(visits.end[visit] - 1, visits.first[visit] - 1, -1):
            weight = 1e-6 + 0.5 ** ((shop.today - baskets.day[basket]) / HALF_LIFE)
            for line in range(baskets.line_start[basket], baskets.line_start[basket + 1]):
                item = baskets.item[line]
                category = shop.category[item]
                if item_weight[item] == 0:
                    own[items] = item
                    items += 1
                item_weight[item] += weight
                if category_weight[category] == 0:
                    own_categories[categories] = category
                    categories += 1
                category_weight[category] += weight

        size = 0
        for item in own[:items]:
            if shop.demand[item] > 0:
                pool[size] = item
                merit[size] = item_weight[item] * np.sqrt(np.sqrt(shop.demand[item] + 1))
                size += 1
            item_weight[item] = 0
        end = _add(_best(pool[:size], merit[:size], OWN), visit, chosen_for, chosen, end)
        end = _add(shop.in_demand[:TRENDING], visit, chosen_for, chosen, end)
        end = _add(retrieved[visit], visit, chosen_for, chosen, end)

        size = 0
        for category in own_categories[:categories]:
            for n in range(shop.leader_start[category], shop.leader_start[category + 1]):
                if category > 0 and chosen_for[shop.leader[n]] != visit:
                    pool[size] = shop.leader[n]
                    merit[size] = category_weight[category] * shop.leader_merit[n]
                    size += 1
            category_weight[category] = 0
        end = _add(
            _best(pool[:size], merit[:size], FROM_CATEGORIES), visit, chosen_for, chosen, end
        )
        start[visit + 1] = end
    return ItemLists(start, chosen[:end])


@compiled
def _best(items: Ints, merit: Floats, limit: int) -> Ints:
    if len(items) <= limit:
        return items
    least = np.partition(merit, len(merit) - limit)[len(merit) - limit]
    return np.append(items[merit > least], items[merit == least])[:limit]


@compiled
def _add(items: Ints, visit: int, chosen_for: Ints, chosen: Ints, end: int) -> int:
    for item in items:
        if chosen_for[item] != visit:
            chosen_for[item] = visit
            chosen[end] = item
            end += 1
    return end
