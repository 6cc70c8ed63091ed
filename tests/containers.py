"""Takes the Compose stack through four nights with deploys, a rollback and a `forget`.

    python -m tests.containers

It needs a container engine, the image `int2ba`, and DuckDB and requests on the host. COMPOSE names
another command than `docker compose`.
"""

import json
import os
import shlex
import shutil
import subprocess
from datetime import date, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb
import requests

from benchmarks.servers import AirflowApi, free_ports, wait_for

COMPOSE = shlex.split(os.environ.get("COMPOSE", "docker compose"))
ORDERS = """
    select
        'c' || customer as user_id,
        'i' || (customer * 7 + hash(customer, day, line) % 9) % 200 as item_id,
        date '2025-01-01' + day::integer as purchased_at
    from range(300) as c(customer), range(100) as d(day), range(4) as l(line)
    where hash(customer, day) % 6 = 0
"""


def try_stack(folder, compose):
    home, port = folder / "shop-state/home", int(os.environ["AIRFLOW_PORT"])
    secrets = dict(line.split("=", 1) for line in (folder / "docker/.env").read_text().splitlines())
    airflow = AirflowApi(f"http://127.0.0.1:{port}", secrets["ADMIN_PASSWORD"])
    wait_for(lambda: airflow.call("GET", "dags")["total_entries"] == 4)
    airflow.call("PATCH", "dags/int2ba_nightly", {"is_paused": False})

    def succeeds(dag, **form):
        tasks = airflow.finished(airflow.trigger(dag, **form), seconds=900)
        states = {name: (task["state"], task["try_number"]) for name, task in tasks.items()}
        assert set(states.values()) == {("success", 1)}, states

    def answers():
        """For one customer: from the host's own DuckDB, and from the endpoint."""
        with duckdb.connect(home / "results.duckdb", read_only=True) as db:
            rows = db.sql("select as_of::varchar from customers where user_id = 'c1'").fetchall()
        key = json.loads((home / "serving/key_file.json").read_text())["inference"]["key"]
        reply = requests.post(
            f"http://127.0.0.1:{port + 1}/predictions/int2ba",
            json={"user_id": "c1"},
            headers={"Authorization": f"Bearer {key}"},
            timeout=60,
        ).json()
        return rows, reply["as_of"], reply["source"]

    days = [str(date(2025, 4, 1) + timedelta(days=n)) for n in range(4)]
    for day in days:
        succeeds("int2ba_nightly", as_of=day)
        assert answers()[:2] == ([(day,)], day)
        print(f"The table and the endpoint have the plans for {day}.", flush=True)
    succeeds("int2ba_rollback")
    assert answers()[:2] == ([(days[2],)], days[2])
    compose("exec", "-T", "scheduler", "int2ba", "forget", "c1")
    assert answers() == ([], days[2], "trend")
    compose("exec", "-T", "scheduler", "int2ba", "status")
    page = requests.get(f"{airflow.url}/int2ba/", headers=airflow.headers).text
    assert f"{days[2]}, from run 000003" in page and "answers with the published run" in page


def main():
    port = free_ports(2)
    os.environ.update(AIRFLOW_PORT=str(port), ENDPOINT_PORT=str(port + 1))
    with TemporaryDirectory() as name:
        folder, ours = Path(name), Path(__file__).parents[1] / "docker"
        shutil.copytree(ours, folder / "docker", ignore=shutil.ignore_patterns(".env"))
        (shop := folder / "shop").mkdir()
        duckdb.sql(ORDERS).write_csv(str(shop / "orders.csv"))
        (shop / "int2ba.toml").write_text('[source]\ntransactions = "orders.csv"\n')
        subprocess.run(["sh", folder / "docker/make-env.sh", shop], check=True)

        def compose(*words):
            stack = ["--project-name", f"int2ba-trial-{port}", "-f", folder / "docker/compose.yaml"]
            subprocess.run([*COMPOSE, *stack, *words], check=True)

        try:
            compose("up", "--no-build", "--wait")
            try_stack(folder, compose)
        except BaseException:
            compose("logs", "--tail", "40")
            raise
        finally:
            compose("down", "--volumes")
    print("The containers ran four nights, a rollback and a forget.")


if __name__ == "__main__":
    main()
