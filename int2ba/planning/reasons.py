"""Short, true reasons for planned items. They state facts from the history, whatever the model."""

from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from int2ba.compute.arrays import Floats, Ints, compiled
from int2ba.data.baskets import Baskets, Visits
from int2ba.data.history import History
from int2ba.planning.so_far import LEAST_SURPRISE, SoFar

REPEAT, RISING, CATEGORY, SELLING, UNSOLD, INTENTION, VISITS = range(7)
RECENT_DAYS = 28
RISING_TIMES = 2  # over its share of the recent days' baskets
RISING_BASKETS = 5
FACT_BITS = 20

Pick = Callable[[pa.Array, pa.Array], pa.Array]  # texts, and each row's place in them -> a column


class ShopFacts(NamedTuple):
    today: int
    category: Ints  # (items,)
    rising: Ints  # (items,) baskets on one day if that is news, else 0
    rising_ago: Ints  # (items,) that day
    recent: Ints  # (items,) baskets in the last RECENT_DAYS; -1 if it has never sold


def shop_facts(
    history: History, today: int, recent_share: Floats, so_far: SoFar | None = None
) -> ShopFacts:
    sales, days = history.sales, history.sales.open_days(today)
    trend_day = days.trend_day
    last = sales.weighted(trend_day + 1, np.ones(1)).astype(np.int32)
    expected = recent_share * sales.visitors[sales.open_day == trend_day].sum()
    rising = last * (last >= np.maximum(RISING_BASKETS, RISING_TIMES * expected))
    rising *= days.trend_is_fresh
    recent = sales.weighted(today, np.ones(RECENT_DAYS)).astype(np.int32)
    recent[~history.has_sold] = -1
    ago = np.full_like(rising, today - trend_day)
    if so_far:
        is_news = (so_far.sold >= RISING_BASKETS) & (so_far.lift > LEAST_SURPRISE)
        rising[is_news], ago[is_news] = so_far.sold[is_news], 0
    return ShopFacts(today, history.catalogue.attributes["category"], rising, ago, recent)


@compiled
def _packed(kind: int, count: int, every: int, ago: int) -> int:
    most = (1 << FACT_BITS) - 1
    return ((kind << FACT_BITS | min(count, most)) << FACT_BITS | every) << FACT_BITS | ago


@compiled
def facts(baskets: Baskets, visits: Visits, shop: ShopFacts, planned: Ints) -> Ints:
    """(visits, k) planned items -> their reasons, each packed in one number."""
    packed = np.zeros(planned.shape, np.int64)
    # Only the planned items' entries are read, and each visit clears those first.
    item_times = np.empty(len(shop.category), np.int32)
    first_day, last_day = np.empty_like(item_times), np.empty_like(item_times)
    category_times = np.empty(len(shop.category) + 1, np.int32)
    counted_in = np.empty_like(category_times)
    for visit in range(len(planned)):
        for item in planned[visit]:
            item_times[item] = category_times[shop.category[item]] = 0
            counted_in[shop.category[item]] = -1
        for basket in range(visits.first[visit], visits.end[visit]):
            for item in baskets.item[baskets.line_start[basket] : baskets.line_start[basket + 1]]:
                if item_times[item] == 0:
                    first_day[item] = baskets.day[basket]
                item_times[item] += 1
                last_day[item] = baskets.day[basket]
                category_times[shop.category[item]] += counted_in[shop.category[item]] != basket
                counted_in[shop.category[item]] = basket
        for place, item in enumerate(planned[visit]):
            times, category = item_times[item], shop.category[item]
            if times > 0:
                every = round((last_day[item] - first_day[item]) / (times - 1)) if times > 2 else 0
                reason = _packed(REPEAT, times, every, shop.today - last_day[item])
            elif shop.rising[item] > 0:
                reason = _packed(RISING, shop.rising[item], 0, shop.rising_ago[item])
            elif category > 0 and category_times[category] > 0:
                reason = _packed(CATEGORY, category_times[category], 0, 0)
            elif shop.recent[item] < 0:
                reason = _packed(UNSOLD, 0, 0, 0)
            else:
                reason = _packed(SELLING, shop.recent[item], 0, 0)
            packed[visit, place] = reason
    return packed


def personal_facts(
    baskets: Baskets, visits: Visits, shop: ShopFacts, intention: Ints, item: Ints
) -> Ints:
    """(visits,) why each customer should hear of their item: a fact about them, never the shop."""
    shop, planned = shop._replace(rising=np.zeros_like(shop.rising)), item[:, None].copy()
    groups = np.unique(np.append(0, intention), return_inverse=True)[1][1:].astype(np.int32)
    own, kindred = (
        facts(baskets, visits, known, planned)[:, 0]
        for known in (shop, shop._replace(category=groups))
    )
    unit, count = 1 << 3 * FACT_BITS, (visits.end - visits.first).astype(np.int64)
    came = VISITS * unit + (count << 2 * FACT_BITS) + shop.today - baskets.day[visits.end - 1]
    other = np.where(kindred // unit == CATEGORY, kindred + (INTENTION - CATEGORY) * unit, came)
    return np.where(np.isin(own // unit, (REPEAT, CATEGORY)), own, other)


def worded(packed: Ints, pick: Pick = pa.Array.take) -> pa.Array:
    """Many rows share a reason, so only the distinct ones are put into words."""
    encoded = pa.array(packed).dictionary_encode()
    texts = [_sentence(reason) for reason in encoded.dictionary.to_pylist()]
    return pick(pa.array(texts, pa.string()), encoded.indices)


@lru_cache(maxsize=1 << 18)
def _sentence(reason: int) -> str:
    kind, count, every, ago = ((reason >> FACT_BITS * n) % (1 << FACT_BITS) for n in (3, 2, 1, 0))
    times = {1: "once", 2: "twice"}.get(count) or f"{count} times"
    when = {0: "today", 1: "yesterday"}.get(ago) or f"{ago} days ago"
    if kind == REPEAT:
        rhythm = {0: "", 1: ", about every day"}.get(every, f", about every {every} days")
        return f"bought {times}{rhythm}, {'last ' if count > 1 else ''}{when}"
    if kind == RISING:
        return f"selling fast: in {count} baskets {when}"
    if kind == CATEGORY:
        return f"new to them, from a category they bought {times}"
    if kind == INTENTION:
        return f"new to them, but they bought for the same purpose {times}"
    if kind == VISITS:
        return f"new to them; they came {times}, {'last ' if count > 1 else ''}{when}"
    if kind == UNSOLD:
        return "new in the shop"
    if count == 0:
        return f"sold here before, though not in the last {RECENT_DAYS} days"
    return f"in {count} basket{'s' * (count > 1)} in the last {RECENT_DAYS} days"
