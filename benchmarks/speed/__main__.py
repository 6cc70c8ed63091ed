"""Times Int2Ba and its peers side by side, and prints medians, ratios and peak memory.

    python -m benchmarks.speed FOLDER FOLDER --synthetic 10000 100000 1000000

A folder holds transactions.parquet and items.parquet. A synthetic shop has that many customers, a
tenth as many items, and 50 rows for each customer over a year. Nothing else should be running.
"""

import argparse
from datetime import timedelta
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb

import int2ba
from benchmarks.speed import endpoint, models, nights, reading
from benchmarks.speed.timing import Shop, apart
from benchmarks.synthetic import write_shop
from benchmarks.tables import print_table

PARTS = {
    "cli": nights.later_nights,
    "python": nights.python_nights,
    "dag": nights.dag_nights,
    "reading": reading.reading,
    "endpoint": endpoint.endpoint,
    "paper": models.paper,
    "training": models.training,
}


def measure(name: str, data: Path, scratch: Path, parts: list[str], repeats: int) -> None:
    [(rows, customers, last)] = (
        duckdb.read_parquet(str(data / "transactions.parquet"))
        .aggregate("count(*), count(distinct user_id), max(purchased_at)::date")
        .fetchall()
    )
    days = [last - timedelta(back) for back in range(3 * repeats, -1, -1)]
    shop = Shop(data.absolute(), scratch / "home", days, repeats)
    print(f"\n{name}: {rows:,} rows, {customers:,} customers")
    measured = chain(nights.first_night(shop), *(PARTS[part](shop) for part in parts))
    print_table(["Measure", "Int2Ba", "Peer", "Its figure", "Ratio"], measured)


def _warm_up() -> None:
    """A first night ever also compiles the code, which is not to be timed."""
    with TemporaryDirectory() as folder:
        write_shop(500, Path(folder))
        int2ba.run(Path(folder) / "transactions.parquet", home=Path(folder) / "home")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", type=Path, nargs="*")
    parser.add_argument("--synthetic", type=int, nargs="+", default=[], metavar="CUSTOMERS")
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--repeats", type=int, default=3)
    asked = parser.parse_args()
    if not asked.folders and not asked.synthetic:
        parser.error("give a folder, or --synthetic")
    _warm_up()
    for shop in (*asked.folders, *asked.synthetic):
        with TemporaryDirectory() as folder:
            scratch = Path(folder)
            if isinstance(shop, int):
                apart(write_shop, shop, scratch)
            name, data = ("Synthetic", scratch) if isinstance(shop, int) else (shop.name, shop)
            measure(name, data, scratch, asked.parts, asked.repeats)


if __name__ == "__main__":
    main()
