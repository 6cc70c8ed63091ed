"""The shop on the night before one day: what sells, at what price, and what is on the rise."""

from typing import Any, NamedTuple

import numpy as np

from int2ba.compute.arrays import Flags, Floats, Ints, compiled, descending
from int2ba.data.history import History
from int2ba.data.sales import (
    BASKETS,
    COLUMNS,
    LOG_GAP,
    LOG_PRICE,
    PRICED,
    QUANTITY,
    REPEATS,
    SMALL,
    Sales,
)
from int2ba.features.layout import ITEM, records

WINDOW = 28
SCALE = 4000.0  # of an item's share of the baskets
PER_CATEGORY = 5


class ShopDay(NamedTuple):
    today: int
    category: Ints  # (items,) 0 for none
    department: Ints  # (items,)
    categories: int
    departments: int
    items: Floats  # (items, ITEM)
    appeal: Floats  # (items, 3) how popular, promoted and dear each is
    price: Floats  # (items,) the latest; 0 when unknown
    demand: Floats  # (items,) rough share of today's baskets; 0 if it may not be planned
    in_demand: Ints  # the items that may be planned, best first
    leader_start: Ints  # (categories + 1,)
    leader: Ints  # each category's items in most demand
    leader_merit: Floats


def shop_day(history: History, today: int, eligible: Flags | None = None) -> ShopDay:
    """Reads no sale on or after `today`."""
    category, department = (
        history.catalogue.attributes["category"],
        history.catalogue.attributes["department"],
    )
    matrix = np.zeros((len(category), len(ITEM)), np.float32)
    items = records(matrix, ITEM)
    days = history.sales.open_days(today)
    price = _describe_items(history.sales, today, days.trend_day, days.before_trend, items)

    def category_total(values: Floats) -> Floats:
        return np.bincount(category, values).astype(np.float32)[category]

    demand = items.share_1 + items.share_7 + items.share_28 + items.share_ever / 4
    items.share_of_category = 10 * demand / (category_total(demand) + 1e-3)
    items.category_rise = (category_total(items.share_3) + 1) / (category_total(items.share_28) + 1)
    promoted = (items.peak + 1) / (items.share_ever + 5)
    if eligible is not None:
        demand *= eligible
    in_demand = descending(demand)[: np.count_nonzero(demand)]
    categories = int(category.max()) + 1
    leader_start, leader = _leaders(in_demand, category, categories)
    return ShopDay(
        today,
        category,
        department,
        categories,
        int(department.max()) + 1,
        matrix,
        np.column_stack([np.sqrt(items.share_ever), promoted, np.sqrt(items.price)]),
        price,
        demand,
        in_demand,
        leader_start,
        leader,
        np.sqrt(items.share_of_category[leader] * demand[leader]),
    )


@compiled
def _leaders(in_demand: Ints, category: Ints, categories: int) -> tuple[Ints, Ints]:
    start = np.zeros(categories + 1, np.int64)
    start[1:] = np.minimum(
        np.bincount(category[in_demand], minlength=categories), PER_CATEGORY
    ).cumsum()
    leader, place = np.empty(start[-1], np.int32), start[:-1].copy()
    for item in in_demand:
        if place[category[item]] < start[category[item] + 1]:
            leader[place[category[item]]] = item
            place[category[item]] += 1
    return start, leader


@compiled
def _describe_items(sales: Sales, today: int, trend_day: int, open_ago: Ints, items: Any) -> Floats:
    """Fills `items`, and returns the latest prices. Recent windows count open days, and end on
    the trend day."""
    visitors, everyone = np.zeros(WINDOW, np.float32), 0.0  # by open days before the trend day
    on_weekday = 0
    for n, day in enumerate(sales.open_day):
        everyone += sales.visitors[n] * (day < today)
        if day <= trend_day and open_ago[trend_day - day] < WINDOW:
            visitors[open_ago[trend_day - day]] += sales.visitors[n]
            on_weekday += sales.visitors[n] * ((today - day) % 7 == 0)
    per_basket = SCALE / np.maximum(np.cumsum(visitors), 1)
    per_weekday_basket = SCALE / max(on_weekday, 1)

    price = np.zeros(len(items), np.float32)
    ever, recent = np.empty(COLUMNS, np.float64), np.empty(COLUMNS, np.float64)
    for item in range(len(items)):
        first, end = sales.start[item], sales.start[item + 1]
        while end > first and sales.day[end - 1] >= today:
            end -= 1
        if end == first:
            continue
        out = items[item]
        ever[:], recent[:] = 0, 0
        for row in range(first, end):
            for column in range(COLUMNS):
                ever[column] += sales.totals[row, column]
        out.share_ever = SCALE * ever[BASKETS] / everyone

        for row in range(end - 1, first - 1, -1):
            if sales.day[row] > trend_day:
                continue
            ago, sold = open_ago[trend_day - sales.day[row]], sales.totals[row, BASKETS]
            if ago >= WINDOW:
                break
            out.share_1 += sold * per_basket[0] * (ago < 1)
            out.share_2 += sold * per_basket[1] * (ago < 2)
            out.share_3 += sold * per_basket[2] * (ago < 3)
            out.share_7 += sold * per_basket[6] * (ago < 7)
            out.share_14 += sold * per_basket[13] * (ago < 14)
            out.share_28 += sold * per_basket[27]
            out.share_weekday += sold * per_weekday_basket * ((today - sales.day[row]) % 7 == 0)
            out.small_baskets_2 += 5 * sales.totals[row, SMALL] * per_basket[1] * (ago < 2)
            share = SCALE * sold / visitors[ago]
            out.peak = max(out.peak, share)
            out.streak += out.streak == ago and sold > 1 and share > 2 * out.share_ever
            if ago < 3:
                for column in range(COLUMNS):
                    recent[column] += sales.totals[row, column]

        # Rates start from a few imagined baskets, so that one sale does not make an extreme.
        out.small_baskets_ever = 10 * (ever[SMALL] + 0.3) / (ever[BASKETS] + 3)
        out.rebuy_rate_3 = 10 * (recent[REPEATS] + 0.2) / (recent[BASKETS] + 1)
        out.rebuy_rate_ever = 10 * (ever[REPEATS] + 0.2) / (ever[BASKETS] + 2)
        out.rebuy_gap = np.exp((ever[LOG_GAP] + np.log(30)) / (ever[REPEATS] + 1))
        out.usual_quantity = ever[QUANTITY] / ever[BASKETS]
        out.age = min(today - sales.day[first], 60)
        out.days_unsold = open_ago[max(trend_day - sales.day[end - 1], 0)]
        out.rise_1 = (out.share_1 + 4) / (out.share_7 + 4)
        out.rise_3 = (out.share_3 + 2) / (out.share_ever + 2)
        out.price_last = out.price_3 = 1
        if ever[PRICED] > 0:
            while sales.totals[end - 1, PRICED] == 0:
                end -= 1
            usual = ever[LOG_PRICE] / ever[PRICED]
            latest = sales.totals[end - 1, LOG_PRICE] / sales.totals[end - 1, PRICED]
            out.price, price[item] = np.exp(usual), np.exp(latest)
            out.price_last = np.exp(4 * min(latest - usual, 0.5))
            if recent[PRICED] > 0:
                out.price_3 = np.exp(4 * min(recent[LOG_PRICE] / recent[PRICED] - usual, 0.5))
    return price
