"""The DAGs under a real scheduler, driven as users drive them: by the REST API and the form."""

import json
import os
import shutil
import signal
from concurrent.futures import ThreadPoolExecutor
from threading import Event
from types import SimpleNamespace

import psutil
import pytest
import requests

from benchmarks.servers import Airflow, Endpoint, running, wait_for
from int2ba.pipeline.job import RunRequest, begin
from int2ba.pipeline.stages import STAGES
from int2ba.settings.loading import load_settings
from int2ba.store.home import Home
from tests.shops import day, query

pytestmark = pytest.mark.server


@pytest.fixture(scope="module")
def stack(first_night, shop, tmp_path_factory):
    folder = tmp_path_factory.mktemp("airflow")
    home = shutil.copytree(first_night, folder / "home", symlinks=True)
    orders = shutil.copy(shop.transactions, folder / "orders.parquet")
    items = shutil.copy(shop.items, folder / "items.parquet")
    (folder / "int2ba.toml").write_text(
        '[source]\ntransactions = "orders.parquet"\nitems = "items.parquet"\n'
        '[airflow]\nnightly = ""\nweekly = ""\nrefresh = ""\nretry_seconds = 1\ngpu_queue = "gpu"\n'
    )
    with (
        running(Airflow(home, AIRFLOW__CORE__SIMPLE_AUTH_MANAGER_USERS="another:admin")) as airflow,
        running(Endpoint(home)) as endpoint,
    ):
        yield SimpleNamespace(**locals())


def published(stack):
    return query(stack.home, "select distinct as_of from next_baskets")[0][0]


def test_it_is_private_and_has_the_four_dags(stack):
    assert stack.airflow.listening_on() == {"127.0.0.1"}
    assert requests.get(f"{stack.airflow.url}/api/v2/dags").status_code == 401
    assert all(stack.airflow.password not in log.read_text() for log in stack.folder.rglob("*.log"))
    assert stack.airflow.call("GET", "importErrors")["import_errors"] == []
    dags = {dag["dag_id"] for dag in stack.airflow.call("GET", "dags")["dags"]}
    assert dags == {"int2ba_nightly", "int2ba_weekly", "int2ba_refresh", "int2ba_rollback"}


def test_the_form_starts_a_run_that_survives_a_killed_task_and_reaches_the_endpoint(stack, page):
    page.goto(f"{stack.airflow.url}/dags/int2ba_nightly")
    page.fill("input[name=username]", "admin")
    page.fill("input[name=password]", stack.airflow.password)
    page.click("button[type=submit]")
    page.get_by_test_id("trigger-dag-button").click()
    page.fill("input[name=element_as_of]", str(day(95)))
    page.get_by_role("dialog").locator("label:has(input[name=element_allow_shrink])").click()
    page.get_by_role("dialog").get_by_text("Accept a change in the data").wait_for()
    page.wait_for_timeout(1000)
    page.get_by_role("dialog").get_by_role("button", name="Trigger").click()
    [started] = wait_for(
        lambda: stack.airflow.call("GET", "dags/int2ba_nightly/dagRuns")["dag_runs"], 30
    )
    assert started["conf"]["allow_shrink"] is True
    run = f"dags/int2ba_nightly/dagRuns/{started['dag_run_id']}"

    def training():
        record = json.loads(max(stack.home.glob("records/*.json")).read_text())
        return record["stage"] == "train"

    pid = wait_for(lambda: stack.airflow.call("GET", f"{run}/taskInstances/train")["pid"])
    assert psutil.Process(pid) in stack.airflow.family()
    wait_for(training)
    settings = (stack.folder / "int2ba.toml").read_text()
    (stack.folder / "int2ba.toml").write_text(f'model = "popular"\n{settings}')  # too late
    os.kill(pid, signal.SIGKILL)

    tasks = stack.airflow.finished(run)
    (stack.folder / "int2ba.toml").write_text(settings)
    assert {name: task["state"] for name, task in tasks.items()} == dict.fromkeys(STAGES, "success")
    assert (tasks["train"]["try_number"], tasks["train"]["queue"]) == (2, "gpu")
    page.goto(f"{stack.airflow.url}/dags/int2ba_nightly/runs/{started['dag_run_id']}/tasks/gate")
    page.get_by_text("held-out baskets").wait_for()
    assert published(stack) == day(95)
    reply = stack.endpoint.post({"user_id": "c1"}).json()
    [(version,)] = query(stack.home, "select distinct model_version from next_baskets")
    assert (reply["as_of"], reply["model_version"]) == (str(day(95)), version)
    assert version == "int2ba-000002"
    assert {
        event["name"] for event in stack.airflow.call("GET", "assets/events")["asset_events"]
    } == {
        "int2ba_results",
        "int2ba_model",
    }


def test_the_refresh_dag_reaches_the_endpoint_and_no_request_fails(stack, shop):
    [(gone,)] = query(stack.home, "select item_id from next_baskets where user_id = 'c1' limit 1")
    items = shop.catalogue.to_pandas()
    items.assign(available=items.item_id != gone).to_parquet(stack.items)
    replies, done = [], Event()

    def ask():
        while not done.wait(0.02):
            replies.append(stack.endpoint.post({"user_id": "c1"}))

    stack.airflow.call("PATCH", "dags/int2ba_refresh", {"is_paused": False})
    with ThreadPoolExecutor(2) as pool:
        clients = [pool.submit(ask) for _ in range(2)]
        try:
            tasks = stack.airflow.finished(stack.airflow.trigger("int2ba_refresh"))
        finally:
            done.set()
            shutil.copy(shop.items, stack.items)
    assert [client.exception() for client in clients] == [None, None]
    replies.append(stack.endpoint.post({"user_id": "c1"}))
    assert tasks["refresh"]["state"] == "success" and {r.status_code for r in replies} == {200}
    before, after = ([i["item_id"] for i in r.json()["items"]] for r in (replies[0], replies[-1]))
    assert gone in before and gone not in after and replies[-1].json()["refreshed_at"]


def test_broken_data_fails_at_once_and_the_rollback_dag_restores(stack, shop):
    before = published(stack)
    shop.frame[:0].to_parquet(stack.orders)
    run = stack.airflow.trigger("int2ba_nightly")
    validate = stack.airflow.finished(run)["validate"]
    assert (validate["state"], validate["try_number"], published(stack)) == ("failed", 1, before)
    assert "0 rows read" in str(stack.airflow.call("GET", f"{run}/taskInstances/validate/logs/1"))

    tasks = stack.airflow.finished(stack.airflow.trigger("int2ba_rollback"))
    assert {task["state"] for task in tasks.values()} == {"success"}
    assert published(stack) < before and stack.endpoint.as_of() == str(published(stack))


def test_a_run_marked_failed_frees_the_home_and_an_untouched_form_lifts_no_hold(stack, shop):
    airflow, home = stack.airflow, Home(stack.home)
    shop.frame.assign(amount=shop.frame.amount * 100).to_parquet(stack.orders)
    run = airflow.trigger("int2ba_rollback", run="1")
    airflow.call("PATCH", run, {"state": "failed"})
    settings = load_settings(stack.folder / "int2ba.toml", home=stack.home)
    begin(settings, RunRequest(key="/".join(run.split("/")[1::2])))

    airflow.call("PATCH", "dags/int2ba_weekly", {"is_paused": False})
    tasks = airflow.finished(airflow.trigger("int2ba_weekly", accept=["prices"], deploy=False))
    assert (tasks["extract"]["try_number"], tasks["publish"]["state"]) == (1, "success")
    assert tasks["deploy"]["state"] == "skipped"
    assert (published(stack), stack.endpoint.as_of()) == (day(100), str(day(90)))
    assert home.live().held and home.published().trained.mode == "none"
    assert any(check.waived for check in home.published().validated.checks)


def test_the_servers_logs_stay_small(stack):
    folder = stack.home / "airflow"
    logs = [
        folder / "api-server.log",
        folder / "dag-processor.log",
        *folder.glob("logs/dag_processor/*/*/*"),
    ]
    assert sum(log.stat().st_size for log in logs) < 10_000
