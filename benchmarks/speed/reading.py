"""Getting plans out of a published home, by the command line, SQL, the page and Python."""

import subprocess
from collections.abc import Callable, Iterator
from functools import partial
from statistics import median
from typing import Any

import duckdb
import numpy as np

import int2ba
from benchmarks.servers import INT2BA
from benchmarks.speed.shop import Shop
from benchmarks.speed.timing import Row, seconds, shown
from int2ba.data.history import History
from int2ba.operations.status import status_of
from int2ba.report.lookup import look_up
from int2ba.store.home import Home

CART_ITEMS = 3


def requests_with_carts(shop: Shop, count: int) -> list[dict[str, Any]]:
    """Random customers, with items drawn as often as they sell."""
    home, random = Home(shop.home), np.random.default_rng(0)
    history = History.load(home.folder(home.require_published()).history)
    users = history.customers.ids.take(random.integers(len(history.customers), size=count))
    carts = random.choice(history.baskets.item, (count, CART_ITEMS))
    return [
        {"user_id": user, "cart": history.items.ids.take(cart).to_pylist()}
        for user, cart in zip(users.to_pylist(), carts, strict=True)
    ]


def reading(shop: Shop) -> Iterator[Row]:
    requests = requests_with_carts(shop, 1000)
    users = [request["user_id"] for request in requests]

    def row(measure: str, work: Callable[[int], object], count: int) -> Row:
        return Row(measure, shown(median(seconds(partial(work, n)) for n in range(count))))

    def command(*words: str) -> None:
        subprocess.run([*INT2BA, *words], check=True, capture_output=True)

    yield row("CLI: `--help`", lambda _: command("--help"), 5)
    yield row("CLI: `show`", lambda n: command("show", users[n], f"--home={shop.home}"), 5)
    yield row("CLI: `status`", lambda _: command("status", "--json", f"--home={shop.home}"), 5)
    home, items = Home(shop.home), [request["cart"][0] for request in requests]
    yield row("Page: what is live", lambda _: status_of(home), 5)
    yield row("Page: a customer", lambda n: look_up(home, users[n]), 9)
    yield row("Page: an item", lambda n: look_up(home, items[n]), 9)
    with duckdb.connect(home.results, read_only=True) as db:
        one = "from next_baskets where user_id = ?"
        every = "select item_id, sum(probability) from next_baskets group by item_id"
        yield row("SQL: a customer's rows", lambda n: db.execute(one, [users[n]]).fetchall(), 200)
        yield row("SQL: demand for every item", lambda _: db.execute(every).fetchall(), 5)
    planner = int2ba.load(shop.home)
    yield row("Python: a plan with a cart", lambda n: planner.plan(**requests[n]), 200)
    yield row(f"Python: {len(users):,} customers' plans", lambda _: planner.plan(users), 5)
