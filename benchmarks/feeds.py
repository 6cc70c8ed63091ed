"""How often the checks stop a sound night, and how small a break they catch.

    python -m benchmarks.feeds nights FOLDER...
    python -m benchmarks.feeds breaks FOLDER...

Each shop is taken whole and cut to 300 customers. For speed, the checks' measures are
taken in memory and held to the shipped suites' bounds, without the extract and Great Expectations.
"""

import argparse
import json
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
import pyarrow as pa

from benchmarks import breaks
from benchmarks.tables import print_table
from int2ba.data.days import day_date, day_number
from int2ba.data.history import History
from int2ba.data.vocabulary import Vocabulary
from int2ba.ingest.checks.measures import Feed, Night
from int2ba.ingest.checks.tables import measure
from int2ba.planning.bars import Bars, united
from int2ba.shipped import SHIPPED

CUT, STORES = 300, 20
SHARES = (0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1)
DAYS = (1, 2, 3, 4, 5, 7, 10, 14, 20, 28)
PLANTED_BEFORE_END, PLANTED_HISTORY = (3, 12, 21), 150  # days
DEAD = "Days without a sale, on schedule"
CHECKS = [
    check
    for file in (SHIPPED / "expectations").glob("*.json")
    for check in json.loads(file.read_bytes())["expectations"]
]
PURCHASES = """
select user_id, item_id, purchased_at::date as purchased_at, {price} as amount
from read_parquet($file)
where quantity > 0 and user_id in (
    select distinct user_id from read_parquet($file) order by md5(user_id) limit $customers)
group by all order by all"""


def purchases_of(folder: Path, customers: int) -> pd.DataFrame:
    file = str(folder / "transactions.parquet")
    priced = "amount" in duckdb.read_parquet(file).columns
    sql = PURCHASES.format(price="greatest(sum(amount) / sum(quantity), 0)" if priced else "0.0")
    return duckdb.execute(sql, {"file": file, "customers": customers or 1 << 31}).df()


def history_of(purchases: pd.DataFrame) -> History:
    lines = purchases.rename(columns={"purchased_at": "day", "amount": "price"})
    return History.from_tables(pa.Table.from_pandas(lines, preserve_index=False))


def night_of(history: History, today: int) -> Night:
    history = history.only(history.baskets.day < today)
    customers = Vocabulary(history.customers.ids.filter(np.diff(history.baskets.start) > 0))
    baskets = history.baskets._replace(start=np.unique(history.baskets.start))
    known = replace(history, customers=customers, baskets=baskets)
    return Night(known, known.sales.open_days(today), Bars())


def failures(feed: Feed) -> dict[str, set[str]]:
    """The measures that are out of bounds, by severity."""
    found = {name: one.value for table in measure(feed).values() for name, one in table.items()}
    failed = defaultdict(set)
    for check in CHECKS:
        bounds = check["kwargs"]
        value = found.get(bounds.get("column"))
        if value is not None and not (
            bounds.get("min_value", value) <= value <= bounds.get("max_value", value)
        ):
            failed[check["severity"]].add(bounds["column"])
    return failed


def nights(purchases: pd.DataFrame) -> list[object]:
    """Every night as a scheduled one, against the last that published."""
    history, published = history_of(purchases), None
    days = range(history.baskets.day.min() + 1, history.baskets.day.max() + 2)
    stops, warnings, warned = [], Counter[str](), 0
    for today in days:
        feed = Feed(night_of(history, today), published, scheduled_for=today)
        failed = failures(feed)
        if failed["critical"]:
            stops.append(f"{day_date(today)} {'+'.join(failed['critical'])}")
        else:
            warnings.update(failed["warning"])
            published, warned = feed.now, warned + bool(failed["warning"])
    why = ", ".join(f"{name} {count}" for name, count in warnings.most_common())
    return [len(days), len(stops), warned, why, ", ".join(stops)]


def planted(purchases: pd.DataFrame, today: int) -> Iterator[tuple[str, float]]:
    """Each break, and the smallest size at which it stops that night.

    The published run had sound data: up to the first broken day, or else up to the night before.
    """
    ago = today - purchases.purchased_at.to_numpy().astype("datetime64[D]").astype(int)
    purchases = purchases[(ago > 0) & (ago <= PLANTED_HISTORY)]
    sound = history_of(purchases)
    sold_on, now = sound.sales.open_day, night_of(sound, today)

    def since(days: float) -> Night:
        return night_of(sound, int(sold_on[-int(days)]))

    def broken(name: str, size: float) -> Feed:
        damaged = (breaks.SHARES | breaks.DAYS)[name](purchases, size)
        days = size if name.startswith("Last days") else 7 if name.startswith("Last") else 1
        return Feed(night_of(history_of(damaged), today), since(days), scheduled_for=today)

    def without_stores(size: float) -> Feed:
        store = (breaks.drawn(purchases.user_id) * STORES).astype(int)
        left = purchases.assign(store=store)[
            (store >= size * STORES) | (breaks.age(purchases) >= 7)
        ]
        days = left.groupby(["store", "purchased_at"]).user_id.nunique().reset_index()
        days["purchased_at"] = days.purchased_at.dt.date.map(day_number)
        feed = Feed(night_of(history_of(left), today), since(7), scheduled_for=today)
        return feed._replace(stores=pa.Table.from_pandas(days))

    def sold_out(size: float) -> Feed:
        gone = sound.items.ids.filter(breaks.drawn(sound.items.ids.to_pandas()) < size)
        return Feed(replace(now, bars=Bars(unavailable=united(gone))), since(1))

    def dead(days: float) -> Feed:
        return Feed(now, now, scheduled_for=int(sold_on[-1] + 1 + days))

    ways: dict[str, tuple[Sequence[float], Callable[[float], Feed]]] = {
        **{name: (SHARES, partial(broken, name)) for name in breaks.SHARES},
        "Last 7 days: stores missing, of 20 that are named": (SHARES[:-1], without_stores),
        "Items out of stock": (SHARES, sold_out),
        **{name: (DAYS, partial(broken, name)) for name in breaks.DAYS},
        DEAD: (DAYS, dead),
    }
    for name, (sizes, feed_for) in ways.items():
        stops = partial(is_stopped, feed_for)
        if "customers missing" in name:  # days too thin are only flagged, so there is no bisecting
            yield name, next(filter(stops, sizes[4:-1]), np.inf)
        else:
            yield name, (*sizes, np.inf)[bisect_left(sizes, True, key=stops)]


def is_stopped(feed_for: Callable[[float], Feed], size: float) -> bool:
    return bool(failures(feed_for(size))["critical"])


def smallest_caught(purchases: pd.DataFrame) -> dict[str, str]:
    """On all three nights."""
    end = day_number(purchases.purchased_at.max().date()) + 1
    found = [dict(planted(purchases, end - days)) for days in PLANTED_BEFORE_END]
    worst = {name: max(night[name] for night in found) for name in found[0]}
    units = {name: "{} d" if name in (*breaks.DAYS, DEAD) else "{:.0%}" for name in worst}
    return {name: units[name].format(n) if n < np.inf else "no" for name, n in worst.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["nights", "breaks"])
    parser.add_argument("folders", type=Path, nargs="+")
    arguments = parser.parse_args()
    shops = {
        f"{folder.name} {cut or ''}".strip(): purchases_of(folder, cut)
        for cut in (0, CUT)
        for folder in arguments.folders
    }
    if arguments.what == "nights":
        header = ["Shop", "Nights", "Stopped", "Warned", "Warnings", "Stops"]
        print_table(header, ([name, *nights(shop)] for name, shop in shops.items()))
    else:
        caught = list(map(smallest_caught, shops.values()))
        print_table(["Break", *shops], ([name, *(c[name] for c in caught)] for name in caught[0]))


if __name__ == "__main__":
    main()
