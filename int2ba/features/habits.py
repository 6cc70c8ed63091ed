"""What a customer's own baskets say about a visit, and about each candidate for it.

One pass over the customer's lines, oldest first, tallies their items, categories and departments.
"""

from typing import Any

import numpy as np

from int2ba.compute.arrays import Floats, compiled
from int2ba.data.baskets import Baskets, Visits
from int2ba.data.lists import ItemLists
from int2ba.features.layout import CUSTOMER, FEATURES, GUESS_SCALE, ITEM, records
from int2ba.features.shop import SCALE, ShopDay

Record = Any
Real = Any  # a float of either width

_GROUP = (
    "times",
    "days_30",
    "small",
    "days_since",
    "days_since_first",
    "baskets_since",
    "lines",
    "items",
    "weight",
    "price",
)
GROUP = np.dtype([(name, np.float32) for name in _GROUP])
ITEM_COLUMNS, CUSTOMER_COLUMNS = len(ITEM), len(CUSTOMER)


def habits(baskets: Baskets, visits: Visits, shop: ShopDay, chosen: ItemLists) -> Floats:
    """(candidates, FEATURES), with INTENTION left at zero."""
    matrix = np.zeros((len(chosen.item), len(FEATURES)), np.float32)
    _fill(baskets, visits, shop, chosen, matrix, records(matrix, FEATURES))
    return matrix


@compiled
def _fill(
    baskets: Baskets,
    visits: Visits,
    shop: ShopDay,
    chosen: ItemLists,
    matrix: Floats,
    rows: Record,
) -> None:
    row_of = np.full(len(shop.demand), -1, np.int32)
    bought_by = np.full(len(shop.demand), -1, np.int32)
    categories, departments = np.zeros(shop.categories, GROUP), np.zeros(shop.departments, GROUP)
    blank = np.zeros(1, GROUP)[0]
    for visit in range(len(visits.first)):
        first, end = visits.first[visit], visits.end[visit]
        low, high = chosen.start[visit], chosen.start[visit + 1]
        for n in range(low, high):
            item = chosen.item[n]
            row_of[item] = n
            categories[shop.category[item]] = departments[shop.department[item]] = blank
            for column in range(ITEM_COLUMNS):
                matrix[n, column] = shop.items[item, column]
            rows[n].guess = GUESS_SCALE * (rows[n].share_2 + rows[n].share_28) / (3 * SCALE)
        if first == end or low == high:
            continue

        recent = weights = weekdays = smalls = popular = promoted = dear = 0.0
        distinct = 0
        for basket in range(first, end):
            ago, back = np.float32(max(shop.today - baskets.day[basket], 0.5)), end - basket
            lines = range(baskets.line_start[basket], baskets.line_start[basket + 1])
            days_7, days_30, days_90 = _halved(ago / 7), _halved(ago / 30), _halved(ago / 90)
            baskets_70 = _halved((back - 1) * -np.log2(0.7))
            baskets_95 = _halved((back - 1) * -np.log2(0.95))
            small = days_90 / np.float32(len(lines))
            weekday = days_90 * (ago >= 1 and int(ago) % 7 == 0)
            recent, weights = recent + days_30, weights + days_90
            smalls, weekdays = smalls + small, weekdays + weekday
            for line in lines:
                item = baskets.item[line]
                new = bought_by[item] != visit
                bought_by[item] = visit
                distinct += new
                popular += shop.appeal[item, 0]
                promoted += shop.appeal[item, 1]
                dear += shop.appeal[item, 2]
                category = categories[shop.category[item]]
                _tally(category, ago, days_30, days_90, small)
                category.items += new
                category.baskets_since = back
                category.price += shop.appeal[item, 2] ** 2
                _tally(departments[shop.department[item]], ago, days_30, days_90, small)
                if row_of[item] < low:
                    continue
                row = rows[row_of[item]]
                if new:
                    row.days_since_first, row.share_since_first = ago, back
                else:
                    row.last_gap = row.days_since - ago
                    log_gap = np.log(row.last_gap)
                    row.overdue += log_gap
                    row.gap_spread += log_gap**2
                row.times += 1
                row.days_7 += days_7
                row.days_30 += days_30
                row.days_90 += days_90
                row.baskets_70 += baskets_70
                row.baskets_95 += baskets_95
                row.share_of_small += small
                row.share_on_weekday += weekday
                row.days_since, row.baskets_since = ago, back
                row.last_quantity = min(baskets.quantity[line], 1000)
                row.stocked_up += row.last_quantity
                row.last_company = len(lines)
                row.price_over_paid = baskets.price[line]

        count, bought = end - first, baskets.line_start[end] - baskets.line_start[first]
        customer = rows[low]
        customer.baskets, customer.recent_baskets, customer.mean_size = (
            count,
            recent,
            bought / count,
        )
        customer.last_size = baskets.line_start[end] - baskets.line_start[end - 1]
        customer.small_visits = 10 * smalls / (weights + 1e-6)
        customer.days_away = shop.today - baskets.day[end - 1]
        customer.visit_gap = (baskets.day[end - 1] - baskets.day[first]) / max(count - 1, 1)
        customer.weekday_visits = 7 * weekdays / (weights + 1)
        customer.repeat_rate = 10 * (bought - distinct) / bought
        customer.taste_for_popular, customer.taste_for_dear = popular / bought, dear / bought
        customer.taste_for_promoted = promoted / bought
        for n in range(low, high):
            for column in range(ITEM_COLUMNS, ITEM_COLUMNS + CUSTOMER_COLUMNS):
                matrix[n, column] = matrix[low, column]
            item, row = chosen.item[n], rows[n]
            if row.times > 0:
                _finish_habit(row, count, weights, weekdays, shop.price[item])
            if shop.category[item] > 0:
                _finish_category(row, categories[shop.category[item]], count, weights)
            if shop.department[item] > 0:
                _finish_department(row, departments[shop.department[item]], count)


@compiled
def _halved(times: Real) -> Real:
    return np.exp2(np.float32(-min(times, 60)))  # any smaller, and floats turn slow


@compiled
def _tally(group: Record, ago: Real, days_30: Real, days_90: Real, small: Real) -> None:
    """Adds one line. A basket counts once, however many of its lines are in the group."""
    group.lines += np.float32(1)
    group.weight += days_90
    first = np.float32(group.days_since != ago)
    group.days_since = ago
    group.days_since_first = max(group.days_since_first, ago)
    group.times += first
    group.days_30 += first * days_30
    group.small += first * small


@compiled
def _finish_habit(row: Record, count: int, weights: float, weekdays: float, price: float) -> None:
    """Turns the sums into rates. Until now some columns held what their rates are made from."""
    baskets_since_first, paid = row.share_since_first, row.price_over_paid
    row.guess += GUESS_SCALE * row.days_90 / (weights + 4)
    row.share = 30 * row.times / count
    row.share_since_first = 10 * row.times / baskets_since_first
    row.share_of_small *= 100 / (weights + 0.5)
    row.share_on_weekday *= 20 / (weekdays + 1)
    row.price_over_paid = min(price / paid, 2) ** 2 if paid > 0 else 1
    row.stocked_up = 3 * row.last_quantity * row.times / (row.stocked_up + 1e-6)
    if row.times > 1:
        row.mean_gap = (row.days_since_first - row.days_since) / (row.times - 1)
        row.due = row.days_since / row.mean_gap
        mean = row.overdue / (row.times - 1)
        variance = max(row.gap_spread / (row.times - 1) - mean**2, 0)
        row.gap_spread = np.sqrt(variance + 0.5 / row.times)
        row.overdue = np.exp(1 + np.tanh((np.log(row.days_since) - mean) / row.gap_spread / 2))


@compiled
def _finish_category(row: Record, group: Record, count: int, weights: float) -> None:
    if group.times == 0:
        return
    row.category_times, row.category_share = group.times, 30 * group.times / count
    row.category_days_30, row.category_days_since = group.days_30, group.days_since
    row.category_baskets_since = group.baskets_since
    row.category_variety = group.items / group.lines
    row.category_small = 100 * group.small / (weights + 0.5)
    row.part_of_category = 5 * row.days_90 / (group.weight + 1e-6)
    row.price_in_category = min(row.price * group.lines / (group.price + 1e-6), 5)
    row.latest_in_category = row.days_since == group.days_since
    if group.times > 1:
        gap = (group.days_since_first - group.days_since) / (group.times - 1)
        row.category_due = group.days_since / gap


@compiled
def _finish_department(row: Record, group: Record, count: int) -> None:
    row.department_share, row.department_days_30 = 30 * group.times / count, group.days_30
    row.department_days_since = group.days_since
    row.part_of_department = 5 * row.days_90 / (group.weight + 1e-6)
