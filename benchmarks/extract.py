"""Times the extract of one synthetic shop, from each kind of source.

python -m benchmarks.extract --customers 20000 --days 5000
"""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb

from benchmarks.speed.timing import Figures, apart, medians, shown
from benchmarks.synthetic import synthetic_shop
from benchmarks.tables import print_table
from int2ba.pipeline.job import trial_run
from int2ba.settings.loading import load_settings
from int2ba.store.records import required

# For each source: the rows of each of its files, its name, and how DuckDB writes it.
SOURCES = {
    "One Parquet file": [("lines", "a.parquet", "format parquet")],
    "One CSV file": [("lines", "a.csv", "format csv")],
    "JSON Lines": [("lines", "a.jsonl", "format json")],
    "A CSV file a day": [
        ("lines", "days", "format csv, partition_by (purchased_at), write_partition_columns")
    ],
    "A Parquet partition a day": [("lines", "days", "format parquet, partition_by (purchased_at)")],
    "Two Parquet files, the second a full re-export": [
        ("lines", f"{name}.parquet", "format parquet") for name in "ab"
    ],
    "Orders and lines in two CSV files": [
        ("(select distinct order_id, user_id, purchased_at from lines)", "a.csv", "format csv"),
        ("(select * exclude (user_id, purchased_at) from lines)", "b.csv", "format csv"),
    ],
}


def _extract(folder: Path) -> Figures:
    with trial_run(load_settings(source={"transactions": folder}), ["extract"]) as trial:
        purchases = required(trial.run.extracted).purchases
        return {"seconds": trial.run.seconds["extract"], "purchases": purchases}


def measure(db: duckdb.DuckDBPyConnection, source: str, repeats: int) -> list[str]:
    with TemporaryDirectory() as folder:
        for rows, name, options in SOURCES[source]:
            db.execute(f"copy {rows} to '{folder}/{name}' ({options})")
        files = sum(path.is_file() for path in Path(folder).rglob("*"))
        taken = medians(apart(_extract, Path(folder)) for _ in range(repeats))
    return [
        source,
        f"{files:,}",
        f"{taken['purchases']:,.0f}",
        shown(taken["seconds"], taken["peak"]),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--customers", type=int, default=20_000)
    parser.add_argument("--days", type=int, default=5000)
    parser.add_argument("--repeats", type=int, default=3)
    asked = parser.parse_args()
    shop, _ = synthetic_shop(asked.customers, max(asked.customers // 10, 300), asked.days)
    with duckdb.connect() as db:
        db.register("shop", shop)
        db.execute(
            "create table lines as select * replace (purchased_at - $1::integer as purchased_at),"
            " dense_rank() over (order by purchased_at, user_id) as order_id"
            " from shop order by order_id",
            [asked.days],
        )
        rows = (measure(db, source, asked.repeats) for source in SOURCES)
        print_table(["Source", "Files", "Purchases", "Extract"], rows)


if __name__ == "__main__":
    main()
