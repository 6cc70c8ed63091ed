"""What a shop sees in Airflow, in a real browser: the Int2Ba page, the forms and the logs."""

import json
import os
import re
import shutil
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

import pytest
import requests

from benchmarks.servers import Airflow, running, wait_for
from int2ba.pipeline.stages import STAGES
from tests.inbox import open_inbox
from tests.shops import day, query

pytestmark = pytest.mark.server

LAPTOP, PHONE = {"width": 1366, "height": 680}, {"width": 390, "height": 760}
ODD_NAME = "<img src=x onerror=window.ran=1> Crème"


@pytest.fixture(scope="module")
def stack(first_night, shop, tmp_path_factory):
    folder = tmp_path_factory.mktemp("page")
    home = shutil.copytree(first_night, folder / "home", symlinks=True)
    orders, items = folder / "orders.parquet", shop.catalogue.to_pandas()
    shop.frame[:0].to_parquet(orders)
    items.loc[items.item_id.isin(["i1", "i2"]), "name"] = ODD_NAME
    items.to_parquet(folder / "items.parquet")

    logs = home / "airflow/logs"
    old = [logs / f"dag_id={dag}/run_id=old" for dag in ("int2ba_refresh", "theirs")]
    for path in old:
        path.mkdir(parents=True)
        os.utime(path, (0, 0))
    (home / "airflow/passwords.json").write_text(json.dumps({"admin": "a" * 20, "guest": "g" * 20}))
    (home / "airflow/airflow.cfg").write_text(
        "[core]\nsimple_auth_manager_users = admin:admin,guest:viewer\n"
        "[dag_processor]\nmin_file_process_interval = 10\n"
    )
    due = datetime.now(UTC) - timedelta(hours=1)
    with open_inbox() as inbox:
        (folder / "int2ba.toml").write_text(
            'train = "none"\n[source]\ntransactions = "orders.parquet"\nitems = "items.parquet"\n'
            f'[airflow]\nnightly = "{due:%M %H} * * *"\n[alerts]\nto = "{inbox.address}"\n'
        )
        with running(Airflow(home)) as airflow:
            run = airflow.trigger("int2ba_nightly", as_of=str(day(95)))
            tasks = airflow.finished(run)
            yield SimpleNamespace(**locals())


@pytest.fixture
def admin(stack, page):
    page.set_viewport_size(LAPTOP)
    page.goto(stack.airflow.url)
    page.fill("input[name=username]", "admin")
    page.fill("input[name=password]", stack.airflow.password)
    page.click("button[type=submit]")
    page.get_by_role("link", name="Int2Ba", exact=True).wait_for()
    return page


def our_page(admin):
    admin.get_by_role("link", name="Int2Ba", exact=True).click()
    return admin.frame_locator("iframe")


def clear(stack, task):
    body = {"dag_run_id": stack.run.split("/")[-1], "task_ids": [task], "include_downstream": True}
    body |= {"dry_run": False, "only_failed": False, "reset_dag_runs": True}
    stack.airflow.call("POST", "dags/int2ba_nightly/clearTaskInstances", body)
    return {name: task["state"] for name, task in stack.airflow.finished(stack.run).items()}


def events(stack):
    found = stack.airflow.call("GET", "assets/events")["asset_events"]
    return [event["extra"] for event in found if event["name"] == "int2ba_results"]


def test_every_route_needs_the_right_to_trigger(stack):
    url = stack.airflow.url
    login = requests.post(f"{url}/auth/token", json={"username": "guest", "password": "g" * 20})
    viewer = {"Authorization": f"Bearer {login.json()['access_token']}"}
    assert requests.get(f"{url}/api/v2/dags", headers=viewer).ok
    for method, path in [
        ("GET", ""),
        ("GET", "report"),
        ("GET", "report.html"),
        ("POST", "lookup"),
    ]:
        for headers, code in [({}, 401), ({"Cookie": "_token=made-up"}, 403), (viewer, 403)]:
            reply = requests.request(
                method, f"{url}/int2ba/{path}", data={"text": "c1"}, headers=headers
            )
            assert (reply.status_code, str(day(90)) in reply.text) == (code, False), path


def test_a_first_trigger_starts_one_run_and_prunes_our_old_logs(stack):
    assert stack.airflow.call("GET", "dags/int2ba_nightly/dagRuns")["total_entries"] == 1
    assert not stack.airflow.call("GET", "dags/int2ba_nightly")["is_backfillable"]
    assert [path.exists() for path in stack.old] == [False, True]


def test_a_failure_is_on_the_first_screen_of_its_log_and_of_the_page_and_is_sent(stack, admin):
    from playwright.sync_api import expect

    assert stack.tasks["validate"]["state"] == "failed" and events(stack) == []
    frame = our_page(admin)
    expect(frame.get_by_role("alert")).to_contain_text("0 rows read")
    expect(frame.get_by_text(f"{day(90)}, from run 000001")).to_be_visible()
    admin.goto(f"{stack.airflow.url}/{stack.run.replace('dagRuns', 'runs')}/tasks/validate")
    expect(admin.get_by_text("0 rows read").first).to_be_in_viewport(timeout=30_000)
    [alert] = wait_for(lambda: stack.inbox.alerts)
    assert "Run 000002 failed in validate" in alert


def test_clearing_the_failed_task_reads_the_mended_export_and_announces_once(stack, shop):
    shop.frame.to_parquet(stack.orders)
    assert clear(stack, "validate") == dict.fromkeys(STAGES, "success")
    [(customers, as_of)] = query(stack.home, "select count(*), max(as_of) from customers")
    [event] = events(stack)
    assert (event["customers"], event["as_of"]) == (customers, str(day(95))) and as_of == day(95)
    assert event["model_version"] == "int2ba-000001" and event["recall_at_10"] > 0

    states = clear(stack, "publish")
    assert (states["publish"], states["deploy"], events(stack)) == ("skipped", "success", [event])


def test_a_green_tasks_log_is_a_few_lines(stack):
    for name in STAGES:
        task = f"{stack.run}/taskInstances/{name}"
        tries = stack.airflow.call("GET", task)["try_number"]
        lines = stack.airflow.call("GET", f"{task}/logs/{tries}")["content"]
        assert len(lines) < 30 and "error" not in {line.get("level") for line in lines}, lines


def test_the_page_finds_customers_and_items_and_keeps_names_as_text(stack, admin):
    from playwright.sync_api import expect

    def look_up(text):
        frame.get_by_role("searchbox").fill(text)
        frame.get_by_role("button", name="Look up").click()

    frame = our_page(admin)
    expect(frame.get_by_role("status")).to_contain_text("of a basket was in")
    look_up(" creme IMG ")
    expect(frame.get_by_role("cell", name=ODD_NAME)).to_have_count(2)
    assert frame.locator("img").count() == 0
    frame.get_by_role("button", name="i1", exact=True).click()
    expect(frame.get_by_role("heading", level=1)).to_have_text(f"{ODD_NAME} i1")

    [(item, plans)] = query(
        stack.home, "select item_id, count(*) from next_baskets group by 1 order by 2 desc limit 1"
    )
    look_up(item)
    expect(frame.get_by_text(f"in {plans} of the customers' lists")).to_be_visible()
    user = (likeliest := frame.locator("td button").first).inner_text()
    likeliest.click()
    expect(frame.get_by_role("heading", name=f"Customer {user}")).to_be_visible()
    reasons = query(stack.home, f"select reason from next_baskets where user_id = '{user}'")
    assert all(reason in frame.locator("body").inner_text() for (reason,) in reasons)
    look_up("' or 1=1 --")
    expect(frame.get_by_text("No customer has the id")).to_be_visible()

    frame.get_by_role("link", name="Report").click()
    expect(frame.frame_locator("iframe").get_by_text(f"Plans for {day(95)}")).to_be_visible()
    admin.set_viewport_size(PHONE)
    for path in ("", "report.html"):
        admin.goto(f"{stack.airflow.url}/int2ba/{path}")
        assert admin.evaluate("document.documentElement.scrollWidth") == PHONE["width"]


def test_every_field_has_help_and_the_rollback_says_what_it_undoes(stack, admin):
    def fields(dag):
        return stack.airflow.call("GET", f"dags/int2ba_{dag}/details")["params"].values()

    for dag in ("nightly", "weekly", "refresh", "rollback"):
        assert all(field["description"] for field in fields(dag))
    wait_for(lambda: "undoes run 000003" in str(fields("rollback")))
    admin.goto(f"{stack.airflow.url}/dags/int2ba_rollback")
    admin.get_by_test_id("trigger-dag-button").click()
    admin.get_by_text(re.compile(f"undoes run 000003 .*restores run 000001 .*{day(90)}")).wait_for()

    run = stack.airflow.trigger("int2ba_rollback")
    stack.airflow.finished(run)
    assert sorted(event["run"] for event in events(stack)) == ["000001", "000003"]
    log = str(stack.airflow.call("GET", f"{run}/taskInstances/restore/logs/1"))
    assert "trigger int2ba_nightly with" in log and "--train" not in log


def test_a_run_that_times_out_is_told(stack):
    def timeout():
        return stack.airflow.call("GET", "dags/int2ba_nightly/details")["dag_run_timeout"]

    usual, settings = timeout(), stack.folder / "int2ba.toml"
    settings.write_text(
        settings.read_text().replace("[airflow]", "[airflow]\ntimeout_hours = 3e-4")
    )
    wait_for(lambda: timeout() != usual)
    stack.inbox.alerts.clear()
    tasks = stack.airflow.finished(stack.airflow.trigger("int2ba_nightly"))
    assert tasks["publish"]["state"] == "skipped"  # as Airflow marks those of a run that it ends
    [alert] = wait_for(lambda: stack.inbox.alerts)
    assert "the night failed" in alert and f"plans for {day(90)} are live" in alert
