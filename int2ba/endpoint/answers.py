"""Answers one request from a published run. The endpoint and the Python API both call this."""

from typing import Any

import numpy as np

from int2ba.core.arrays import Ints
from int2ba.core.baskets import Baskets, Visits
from int2ba.core.days import day_date, day_number
from int2ba.core.planning import RANKS
from int2ba.core.scoring import ItemLists
from int2ba.endpoint.request import Request
from int2ba.errors import UsageError
from int2ba.ids import customer_id
from int2ba.models.registry import FALLBACK
from int2ba.store.release import Release

DAYS_AHEAD = 31  # how far past as_of a basket in `history` may be dated


def answer(release: Release, request: Request) -> dict[str, Any]:
    run, history = release.run, release.history
    user = customer_id(request.user_id)
    customer = history.customers.find(user)
    source, version = run.source, run.model_version

    if (
        customer >= 0
        and request.k <= RANKS
        and not (request.cart or request.history or request.exclude)
    ):
        plans = release.plans.of(np.array([customer])).take(slice(None), request.k)
    else:
        baskets = _baskets_of(release, customer, request)
        planner = release.planner
        if not len(baskets.day):
            planner, source, version = release.stranger_planner, FALLBACK, FALLBACK
        visit = Visits(np.array([customer]), baskets.start[:1], baskets.start[1:])
        cart, rules = _known_items(release, request.cart), release.rules
        own = rules.excluded(np.array([rules.customers.find(user)])).item
        barred = np.concatenate([own, cart, _known_items(release, request.exclude)])
        carts, excluded = (ItemLists(np.array([0, len(items)]), items) for items in (cart, barred))
        plans = planner.plan(baskets, visit, request.k, excluded, carts if len(cart) else None)
    return {
        "user_id": request.user_id,
        "as_of": str(run.as_of),
        "model_version": version,
        "source": source,
        "items": plans.records(history),
    }


def _known_items(release: Release, ids: list[str]) -> Ints:
    """An item that has never sold here cannot be planned, and says nothing about the rest."""
    positions = release.item_positions
    return np.array(sorted({positions[item] for item in ids if item in positions}), np.int32)


def _baskets_of(release: Release, customer: int, request: Request) -> Baskets:
    """The customer's stored baskets joined with the request's, as a history of one customer."""
    stored, today = release.history.baskets, release.run.day
    own = np.arange(*stored.start[[customer, customer + 1]]) if customer >= 0 else np.arange(0)
    _, lines = stored.lines(own)
    days, items = [np.repeat(stored.day[own], stored.sizes(own))], [stored.item[lines]]
    for basket in request.history:
        if not 0 < day_number(basket.date) <= today + DAYS_AHEAD:
            raise UsageError(
                f"Bad request: history: {basket.date} is not between 1970 and "
                f"{day_date(today + DAYS_AHEAD)}; the plans are for {release.run.as_of}"
            )
        items.append(_known_items(release, basket.items))
        days.append(np.full(len(items[-1]), min(day_number(basket.date), today), np.int32))
    day, item = np.concatenate(days), np.concatenate(items)
    added = len(item) - len(lines)
    quantity = np.append(stored.quantity[lines], np.ones(added))
    price = np.append(stored.price[lines], np.zeros(added))
    _, kept = np.unique((day.astype(np.int64) << 32) + item, return_index=True)
    owner = np.zeros(len(kept), np.int64)
    return Baskets.from_lines(1, owner, day[kept], item[kept], quantity[kept], price[kept])
