"""The shop on the night before one day: what is offered, what sells, and at what price."""

from typing import NamedTuple

import numpy as np

from int2ba.compute.arrays import Flags, Floats, Ints, compiled, descending
from int2ba.data.history import History
from int2ba.features import customer, exposure, trend
from int2ba.features.records import Records

PER_CATEGORY = 5
# Sooner, last year's season would come into view day by day, beyond what a head has learned from.
DAYS_WITH_LAST_YEAR = 420


class ShopDay(NamedTuple):
    today: int
    has_last_year: bool  # whether the history holds all of this season last year
    category: Ints  # (items,) 0 for none
    department: Ints  # (items,)
    categories: int
    departments: int
    trend_row: Ints  # (items,) each one's row in the next three
    trends: Records  # (rows,) trend.FEATURES
    appeal: Records  # (rows,) customer.APPEAL
    shares: Floats  # (rows, exposure.PERIODS)
    price: Floats  # (items,) the latest; 0 when unknown
    offered: Flags  # (items,) whether it may be planned
    demand: Floats  # (items,) in step with its share of today's baskets; 0 if it has not sold
    in_demand: Ints  # the offered items that have sold, best first
    leader_start: Ints  # (categories + 1,)
    leader: Ints  # each category's first few of those
    leader_merit: Floats


def shop_day(history: History, today: int, offered: Flags | None = None) -> ShopDay:
    """Reads no sale on or after `today`. By default, what has sold by then is `offered`."""
    attributes = history.catalogue.attributes
    category, department = attributes["category"], attributes["department"]
    trends, shares = history.shared(_sales_of, today)
    demand = trends.demand.take(trends.row)
    offered = trends.row < len(trends.sold) if offered is None else offered
    selling = trends.sold[offered[trends.sold]]
    in_demand = selling.take(descending(demand[selling])).astype(np.int32)
    categories = int(category.max()) + 1
    leader_start, leader = _leaders(in_demand, category, categories)
    return ShopDay(
        today=today,
        has_last_year=bool(today - history.sales.open_day[0] >= DAYS_WITH_LAST_YEAR),
        category=category,
        department=department,
        categories=categories,
        departments=int(department.max()) + 1,
        trend_row=trends.row,
        trends=trends.features,
        appeal=customer.appeal(trends.features),
        shares=shares,
        price=trends.price.take(trends.row),
        offered=offered,
        demand=demand,
        in_demand=in_demand,
        leader_start=leader_start,
        leader=leader,
        leader_merit=np.sqrt(
            trends.features.share_of_category[trends.row[leader]] * demand[leader]
        ),
    )


def _sales_of(history: History, today: int) -> tuple[trend.Trends, Floats]:
    trends = trend.trends(history, today)
    return trends, exposure.shares(history.sales, trends.sold, len(trends.features), today)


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
