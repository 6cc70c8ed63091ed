"""What `.ci/wheel` asks of an installed Int2Ba: to run the job, serve, and load its DAGs."""

import os
import runpy
import subprocess
from importlib.metadata import version
from pathlib import Path

import duckdb
import pyarrow.csv

from benchmarks.servers import Airflow, Endpoint, running
from benchmarks.synthetic import synthetic_shop
from int2ba.advice import NIGHTLY, REFRESH, ROLLBACK, WEEKLY
from int2ba.shipped import SHIPPED


def command(line):
    subprocess.run(["venv/bin/int2ba", *line.split()], check=True)


assert "site-packages" in SHIPPED.parts, SHIPPED
for name, table in zip(("orders", "items"), synthetic_shop(400, 300, days=100), strict=True):
    pyarrow.csv.write_csv(table, f"{name}.csv")
for line in ("init orders.csv --items items.csv", "run --as-of 2025-04-01", "show c1"):
    command(line)

home = Path("int2ba-home").absolute()
with running(Endpoint(home)) as endpoint:
    assert endpoint.as_of() == "2025-04-01"
    if (
        f"apache-airflow=={version('apache-airflow')}"
        in Path("requirements.lock").read_text().split()
    ):
        # The tests run the DAGs under this very Airflow, so it is enough that they are shipped.
        command("run --as-of 2025-04-05")
        os.environ["AIRFLOW_HOME"] = str(Path("airflow").absolute())
        assert len(runpy.run_path(SHIPPED / "dags/int2ba_dags.py")["nightly"].tasks) == 7
    else:
        with running(Airflow(home, INT2BA_AIRFLOW='{"nightly": ""}')) as airflow:
            dags = {dag["dag_id"] for dag in airflow.call("GET", "dags")["dags"]}
            assert dags == {NIGHTLY, WEEKLY, REFRESH, ROLLBACK}, dags
            tasks = airflow.finished(airflow.trigger("int2ba_nightly", as_of="2025-04-05"))
            assert {task["state"] for task in tasks.values()} == {"success"}, tasks
    answer = endpoint.post({"user_id": "c1", "cart": ["i1"]}).json()
    assert (answer["as_of"], answer["source"], len(answer["items"])) == ("2025-04-05", "model", 20)

with duckdb.connect(home / "results.duckdb", read_only=True) as db:
    assert db.sql("select training from runs").fetchall() == [("full",), ("finetune",)]
print("The installed Int2Ba ran two nights and served the plans.")
