"""What a cart says about the rest of the basket: what goes with it, and what it replaces."""

import numpy as np

from int2ba.compute.arrays import Floats, Ints, compiled, keep_best
from int2ba.data.baskets import Baskets, Visits
from int2ba.data.history import History
from int2ba.data.lists import ItemLists
from int2ba.data.sales import BASKETS, Sales
from int2ba.features.records import Records, record, records
from int2ba.features.shop import ShopDay

FEATURES = {
    "cart_size": "the number of items in the cart",
    "cart_familiar": "how much each of their past baskets resembles the cart (a cosine), summed",
    "together": "100 × the item's share of the latest baskets with a cart item, summed over those",
    "strongest": "100 × the largest of those shares",
    "category_together": "together, summed over its category (or those with none) outside the cart",
    "own_together": "20 × its share of their own baskets, weighted by how they resemble the cart",
    "category_in_cart": "how many cart items are of its category",
    "department_in_cart": "how many cart items are of its department",
    "twin_in_cart": "how many are of its category and within 3% of its price, as flavours are",
}
ROW = record(FEATURES)
COMPANIONS = 30
ITEMS_FOLLOWED = 24  # of a cart
BASKETS_READ = 100  # the latest that held a cart's item
LARGEST_READ = 100  # lines; a wholesale order says little about what goes together


def beside_carts(
    history: History,
    baskets: Baskets,
    visits: Visits,
    shop: ShopDay,
    chosen: ItemLists,
    carts: ItemLists,
) -> tuple[ItemLists, Floats]:
    """The candidates with each cart's companions added and its own items removed, and their
    (candidates, FEATURES)."""
    most = len(chosen.item) + COMPANIONS * len(visits.first)
    matrix = np.zeros((most, len(FEATURES)), np.float32)
    rows = records(matrix, ROW)
    found = _fill(history.baskets, history.sales, baskets, visits, shop, chosen, carts, rows)
    return found, matrix[: len(found.item)]


@compiled
def _fill(
    everyone: Baskets,
    sales: Sales,
    baskets: Baskets,
    visits: Visits,
    shop: ShopDay,
    chosen: ItemLists,
    carts: ItemLists,
    rows: Records,
) -> ItemLists:
    items = len(shop.offered)
    found = ItemLists(np.zeros(len(chosen.start), np.int64), np.empty(len(rows), np.int32))
    in_cart, row_of = np.zeros(items, np.bool_), np.full(items, -1, np.int32)
    together, strongest = np.zeros(items, np.float32), np.zeros(items, np.float32)
    counts, met = np.zeros(items, np.float32), np.empty(items + 1, np.int32)
    resembling = np.zeros(len(rows), np.float32)
    end = 0
    for visit in range(len(visits.first)):
        cart, low = carts.item[carts.start[visit] : carts.start[visit + 1]], end
        in_cart[cart] = True
        followed = cart[:: len(cart) // ITEMS_FOLLOWED + 1]
        meetings = 0
        for item in followed:
            meetings = _follow(
                everyone, sales, shop.today, item, counts, together, strongest, met, meetings
            )
        companions = met[:meetings]
        pool, merit, size = companions.copy(), np.empty(meetings, np.float32), 0
        for item in companions:
            pool[size], merit[size] = item, together[item]
            size += shop.offered[item] & ~in_cart[item]
        best = keep_best(pool[:size], merit[:size], COMPANIONS)
        own = chosen.item[chosen.start[visit] : chosen.start[visit + 1]]
        for item in np.append(own, best):
            if row_of[item] < low and not in_cart[item]:
                row_of[item], found.item[end] = end, item
                end += 1
        found.start[visit + 1] = end

        by_category = np.zeros(shop.categories, np.float32)
        for item in companions:
            by_category[shop.category[item]] += together[item] * (not in_cart[item])
        overlaps = 0.0
        for basket in range(visits.first[visit], visits.end[visit]):
            lines = baskets.item[baskets.line_start[basket] : baskets.line_start[basket + 1]]
            shared = 0
            for item in lines:
                shared += in_cart[item]
            if shared == 0:
                continue
            overlap = shared / np.sqrt(len(lines) * len(cart))
            overlaps += overlap
            for item in lines:
                if row_of[item] >= low:
                    resembling[row_of[item]] += overlap
        for n in range(low, end):
            item, row = found.item[n], rows[n]
            row.cart_size, row.cart_familiar = len(cart), overlaps
            row.own_together = resembling[n] * (20 / (overlaps + 0.5))
            row.together, row.strongest = 100 * together[item], 100 * strongest[item]
            row.category_together = 100 * by_category[shop.category[item]]
            for other in cart:
                row.department_in_cart += 0 < shop.department[other] == shop.department[item]
                if 0 < shop.category[other] == shop.category[item]:
                    row.category_in_cart += 1
                    row.twin_in_cart += (
                        abs(shop.price[other] - shop.price[item]) < 0.03 * shop.price[item]
                    )
        in_cart[cart], together[companions], strongest[companions] = False, 0, 0
    return ItemLists(found.start, found.item[:end])


@compiled
def _follow(
    everyone: Baskets,
    sales: Sales,
    today: int,
    item: int,
    counts: Floats,
    together: Floats,
    strongest: Floats,
    met: Ints,
    meetings: int,
) -> int:
    """Adds each item's share of the latest baskets before today that held `item`."""
    holders = sales.basket[sales.basket_start[item] : sales.basket_start[item + 1]]
    end = len(holders)
    for row in range(sales.start[item + 1] - 1, sales.start[item] - 1, -1):
        if sales.day[row] < today:
            break
        end -= int(sales.totals[row, BASKETS])
    latest = holders[max(0, end - BASKETS_READ) : end]
    counted = np.empty(BASKETS_READ * LARGEST_READ + 1, np.int32)
    share = np.float32(1 / (len(latest) + 5))
    # All lines are fetched before any is counted, so that the waits on memory overlap.
    firsts, lasts = everyone.line_start[latest], everyone.line_start[latest + 1]
    lines = distinct = 0
    for n, first in enumerate(firsts):
        for line in range(first, lasts[n] if lasts[n] - first <= LARGEST_READ else first):
            counted[lines] = everyone.item[line]
            lines += 1
    for n in range(lines):
        other = counted[distinct] = counted[n]
        distinct += counts[other] == 0
        counts[other] += share
    for other in counted[:distinct]:
        met[meetings] = other
        meetings += together[other] == 0
        together[other] += counts[other]
        strongest[other], counts[other] = max(strongest[other], counts[other]), 0
    return meetings
