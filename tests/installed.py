"""What `.ci/wheel` asks of an installed Int2Ba: to run the job, serve, and run its DAG."""

import subprocess
from pathlib import Path

import duckdb
import pyarrow.csv

from benchmarks.servers import Airflow, Endpoint, running
from benchmarks.synthetic import synthetic_shop
from int2ba.shipped import SHIPPED

assert "site-packages" in SHIPPED.parts, SHIPPED
for name, table in zip(("orders", "items"), synthetic_shop(400, 300, days=100), strict=True):
    pyarrow.csv.write_csv(table, f"{name}.csv")
for command in ("init orders.csv --items items.csv", "run --as-of 2025-04-01", "show c1"):
    subprocess.run(["venv/bin/int2ba", *command.split()], check=True)

home = Path("int2ba-home").absolute()
with (
    running(Endpoint(home)) as endpoint,
    running(Airflow(home, INT2BA_AIRFLOW='{"nightly": ""}')) as airflow,
):
    assert endpoint.as_of() == "2025-04-01"
    dags = {dag["dag_id"] for dag in airflow.call("GET", "dags")["dags"]}
    assert dags == {"int2ba_nightly", "int2ba_weekly", "int2ba_rollback"}, dags
    tasks = airflow.finished(airflow.trigger("int2ba_nightly", as_of="2025-04-05"))
    assert {task["state"] for task in tasks.values()} == {"success"}, tasks
    answer = endpoint.post({"user_id": "c1", "cart": ["i1"]}).json()
    assert (answer["as_of"], answer["source"], len(answer["items"])) == ("2025-04-05", "model", 20)

with duckdb.connect(home / "results.duckdb", read_only=True) as db:
    assert db.sql("select training from runs").fetchall() == [("full",), ("finetune",)]
print("The installed Int2Ba ran the job and its DAG, and served the plans.")
