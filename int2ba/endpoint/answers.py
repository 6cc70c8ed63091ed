"""Answers requests from a published run. The endpoint and the Python API both call this."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from int2ba.compute.arrays import Ints
from int2ba.data.baskets import Baskets, Visits
from int2ba.data.days import day_date, day_number
from int2ba.data.lists import ItemLists
from int2ba.data.queries import Queries
from int2ba.endpoint.request import Request
from int2ba.errors import UsageError
from int2ba.ids import customer_id
from int2ba.models.registry import FALLBACK
from int2ba.planning.lists import list_named
from int2ba.planning.plans import RANKS, Plans
from int2ba.store.control import in_control
from int2ba.store.release import Release

DAYS_AHEAD = 31  # how far past as_of a basket in `history` may be dated


class Way(NamedTuple):
    """How a plan is made. Questions with the same way are planned together."""

    stored: bool
    stranger: bool  # so that the fallback plans
    with_cart: bool
    own_baskets: bool  # in place of the history's
    with_include: bool
    named_list: str | None


class Question(NamedTuple):
    """A request in the release's own numbers."""

    request: Request
    way: Way
    customer: int  # -1 if the history lacks them
    cart: Ints
    ruled: int  # their place among those with exclusions, or -1
    exclude: Ints
    include: Ints
    bought: list[tuple[int, int]]  # the day and item of each purchase that the request adds


def question(release: Release, request: Request) -> Question:
    today, customer, ruled = release.run.day, -1, -1
    name, bought = list_named(request.named_list, release.lists), []
    if request.user_id is not None:
        user = customer_id(request.user_id)
        customer = release.history.customers.find(user)
        ruled = release.rules(name).customers.find(user)
        bought = [(today, int(n)) for n in release.fresh.bought_by(user)] if release.fresh else []
    for basket in request.history:
        if not 0 < day_number(basket.date) <= today + DAYS_AHEAD:
            raise UsageError(
                f"Bad request: history: {basket.date} is not between 1970 and "
                f"{day_date(today + DAYS_AHEAD)}; the plans are for {release.run.as_of}"
            )
        day = min(day_number(basket.date), today)
        bought += [(day, item) for item in _known_items(release, basket.items).tolist()]
    cart = _known_items(release, request.cart)
    with_include = request.include is not None
    include = _known_items(release, request.include or [])
    differs = len(cart) or bought or request.exclude or with_include or release.fresh
    stored = customer >= 0 and request.k <= RANKS and not differs
    exclude, own_baskets = _known_items(release, request.exclude), customer < 0 or bool(bought)
    stranger = customer < 0 and not bought and not (len(cart) and release.model.plans_for_guests)
    stranger = stranger and not release.is_due(name)
    way = Way(stored, stranger, len(cart) > 0, own_baskets, with_include, name)
    return Question(request, way, customer, cart, ruled, exclude, include, bought)


def answers(release: Release, questions: Sequence[Question]) -> list[dict[str, Any]]:
    run, by_way = release.run, defaultdict(list)
    for number in sorted(range(len(questions)), key=lambda n: questions[n].customer):
        by_way[questions[number].way].append(number)
    replies, refreshed_at = {}, release.fresh and release.fresh.stamp
    aside = _in_control(release, [q.request.user_id for q in questions])
    for way, numbers in by_way.items():
        plans = _plans(release, way, [questions[number] for number in numbers])
        for number, items in zip(numbers, plans.records(release.history), strict=True):
            request = questions[number].request
            replies[number] = {
                "user_id": request.user_id,
                "as_of": str(run.as_of),
                "model_version": FALLBACK if way.stranger else release.chosen.model_version,
                "source": FALLBACK if way.stranger else release.chosen.source,
                "in_control": aside[number],
                "refreshed_at": refreshed_at,
                "items": items[: request.k],
            }
    return [replies[number] for number in range(len(questions))]


def _plans(release: Release, way: Way, questions: list[Question]) -> Plans:
    customers, k = np.array([q.customer for q in questions]), max(q.request.k for q in questions)
    if way.stored:
        return release.plans[way.named_list].of(customers).take(slice(None), k)
    if way.own_baskets:
        baskets = _baskets_of(release.history.baskets, questions)
        visits = Visits(customers, baskets.start[:-1], baskets.start[1:])
    else:
        baskets = release.history.baskets
        visits = baskets.next_visits(customers)
    carts = ItemLists.of([q.cart for q in questions]) if way.with_cart else None
    start, ruled = release.rules(way.named_list).excluded(np.array([q.ruled for q in questions]))
    excluded = ItemLists.of(
        [np.append(ruled[start[n] : start[n + 1]], q.exclude) for n, q in enumerate(questions)]
    )
    day = np.full(len(questions), release.run.day)
    among = ItemLists.of([q.include for q in questions]) if way.with_include else None
    planner = release.planner(way.named_list, way.stranger)
    return planner.plan(Queries(baskets, visits, day, carts, among, excluded), k)


def _in_control(release: Release, users: list[str | None]) -> list[bool]:
    """A guest is in no group."""
    if not release.control:
        return [False] * len(users)
    ids = pa.array([customer_id(user or "") for user in users])
    return (in_control(release.control, ids) & [user is not None for user in users]).tolist()


def _known_items(release: Release, ids: list[str]) -> Ints:
    """An item that the catalogue lacks cannot be planned, and says nothing about the rest."""
    positions = release.item_positions
    return np.array(sorted({positions[item] for item in ids if item in positions}), np.int32)


def _baskets_of(stored: Baskets, questions: list[Question]) -> Baskets:
    """A history with one customer for each question: their stored baskets and the request's."""

    def lines_of(owner: int, asked: Question) -> list[np.ndarray]:
        customer = asked.customer
        own = np.arange(*stored.start[[customer, customer + 1]]) if customer >= 0 else np.arange(0)
        _, lines = stored.lines(own)
        days, items = np.array(asked.bought, np.int32).reshape(-1, 2).T
        day = np.append(np.repeat(stored.day[own], stored.sizes(own)), days)
        item = np.append(stored.item[lines], items)
        quantity = np.append(stored.quantity[lines], np.ones(len(items)))
        price = np.append(stored.price[lines], np.zeros(len(items)))
        _, kept = np.unique((day.astype(np.int64) << 32) + item, return_index=True)
        return [np.full(len(kept), owner), day[kept], item[kept], quantity[kept], price[kept]]

    columns = zip(*(lines_of(*numbered) for numbered in enumerate(questions)), strict=True)
    return Baskets.from_lines(len(questions), *map(np.concatenate, columns))
