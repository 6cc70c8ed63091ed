"""What `.ci/wheel --lowest` asks of an installed Int2Ba: each command, on each kind of file."""

import json
import subprocess
import sys
from pathlib import Path

import pandas as pd

from benchmarks.synthetic import synthetic_shop


def int2ba(command):
    print(f"int2ba {command}", flush=True)
    done = subprocess.run(
        [Path(sys.executable).with_name("int2ba"), *command.split()], capture_output=True, text=True
    )
    assert done.returncode == 0 and "Traceback" not in done.stderr, done
    assert "Warning: " not in done.stderr.replace("\nWarning: ", "")[1:], done.stderr  # only ours
    return done.stdout


orders, items = (table.to_pandas() for table in synthetic_shop(400, 300, days=100))
items.to_csv("items.csv", index=False)
orders.to_csv("orders.csv", index=False)
orders.to_parquet("orders.parquet")
orders.to_excel("orders.xlsx", index=False)
Path("orders.sql").write_text("from 'orders.parquet'")

assert "rollback" in int2ba("--help") and "  [default: deploy]" in int2ba("run --help")
int2ba("init orders.csv --items items.csv")
purchases = int2ba("check --print")
for kind in ("parquet", "xlsx", "sql"):
    assert int2ba(f"check --print --transactions orders.{kind}") == purchases
int2ba("check")

for number, kind in enumerate(("csv", "parquet", "xlsx"), 1):
    int2ba(f"run --transactions orders.{kind} --as-of 2025-04-0{number}")
assert "Item " in int2ba("show c1") and "2025-04-03" in int2ba("status")
assert Path(int2ba("report").strip()).read_text("utf-8").count("<svg") == 2
int2ba("export long.csv")
int2ba("export wide.parquet --wide")
assert len(pd.read_csv("long.csv")) == 20 * len(pd.read_parquet("wide.parquet")) > 0
assert json.loads(int2ba("evaluate --nights 2 --json"))["results"]
assert json.loads(int2ba("status --json"))["ok"] and "Likeliest" in int2ba("audience i1")
int2ba("export braze.csv --list mail --for braze")
int2ba("refresh")
int2ba("rollback")
int2ba("forget c1")
print("The installed Int2Ba ran each command.")
