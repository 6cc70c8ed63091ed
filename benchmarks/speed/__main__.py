"""Times Int2Ba and its peers side by side, and prints medians, ratios and peak memory.

    python -m benchmarks.speed FOLDER FOLDER --synthetic 10000 100000 1000000

A folder holds transactions.parquet and items.parquet. A synthetic shop has that many customers, a
tenth as many items, and 50 rows for each customer over a year. Nothing else should be running.
"""

import argparse
from collections.abc import Callable, Iterator
from datetime import timedelta
from functools import partial
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb

from benchmarks.speed import endpoint, models, nights, reading
from benchmarks.speed.shop import SCRIPT, Shop
from benchmarks.speed.timing import Row, apart
from benchmarks.synthetic import FIRST_DAY, write_shop
from benchmarks.tables import print_table

PARTS: dict[str, Callable[[Shop], Iterator[Row]]] = {
    "cli": nights.later_nights,
    "alone": partial(nights.later_nights, with_peers=False),
    "python": nights.python_nights,
    "dag": nights.dag_nights,
    "reading": reading.reading,
    "endpoint": endpoint.endpoint,
    "paper": models.paper,
    "training": models.training,
}


def measure(name: str, data: Path, scratch: Path, asked: argparse.Namespace) -> None:
    [(rows, customers, last)] = (
        duckdb.read_parquet(str(data / "transactions.parquet"))
        .aggregate("count(*), count(distinct user_id), max(purchased_at)::date")
        .fetchall()
    )
    days = [last - timedelta(back) for back in range(4 * asked.repeats, -1, -1)]
    options = asked.repeats, asked.copies, asked.daily, asked.script.absolute(), asked.beside
    shop = Shop(data.absolute(), scratch, days, *options)
    print(f"\n{name}: {rows * shop.copies:,} rows, {customers * shop.copies:,} customers")
    measured = chain(nights.first_night(shop), *(PARTS[part](shop) for part in asked.parts))
    print_table(["Measure", "Int2Ba", "Peer", "Its figure", "Ratio"], measured)


def _warm_up(other: Path | None) -> None:
    """The first nights ever also compile the code, which is not to be timed."""
    with TemporaryDirectory() as folder:
        write_shop(500, scratch := Path(folder))
        shop = Shop(
            scratch, scratch, [FIRST_DAY + timedelta(n) for n in (300, 310)], 1, other=other
        )
        list(chain(nights.first_night(shop), nights.later_nights(shop)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", type=Path, nargs="*")
    parser.add_argument("--synthetic", type=int, nargs="+", default=[], metavar="CUSTOMERS")
    parser.add_argument(
        "--parts", nargs="+", choices=PARTS, default=[p for p in PARTS if p != "alone"]
    )
    parser.add_argument("--copies", type=int, default=1, help="of each customer")
    parser.add_argument("--daily", action="store_true", help="export a file a day, not one file")
    parser.add_argument("--script", type=Path, default=SCRIPT, help="the peer's whole night")
    parser.add_argument("--beside", type=Path, metavar="CHECKOUT", help="of another version")
    parser.add_argument("--repeats", type=int, default=3)
    asked = parser.parse_args()
    if not asked.folders and not asked.synthetic:
        parser.error("give a folder, or --synthetic")
    _warm_up(asked.beside)
    for shop in (*asked.folders, *asked.synthetic):
        with TemporaryDirectory() as folder:
            scratch = Path(folder)
            if isinstance(shop, int):
                apart(write_shop, shop, scratch)
            name, data = ("Synthetic", scratch) if isinstance(shop, int) else (shop.name, shop)
            measure(name, data, scratch, asked)


if __name__ == "__main__":
    main()
