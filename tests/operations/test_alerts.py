"""How a shop hears of a night: alerts, `status --json`, and the report's verdict."""

import json
from datetime import timedelta
from pathlib import Path
from unittest.mock import patch

import pytest

import int2ba
from int2ba.errors import EndpointError
from int2ba.pipeline.job import give_up, run_stage
from int2ba.settings.loading import load_settings
from int2ba.store.home import Home
from int2ba.store.records import Request, Run, now
from int2ba.store.stage_results import Accuracy
from tests.commands import cli
from tests.inbox import open_inbox, open_mailbox
from tests.shops import day


@pytest.fixture
def inbox(home):
    with open_inbox() as inbox:
        Path("int2ba.toml").write_text(f'home = "{home}"\n[alerts]\nto = "{inbox.address}"\n')
        yield inbox


def status():
    done = cli("status", "--json")
    found = json.loads(done.stdout)
    assert found["ok"] == (done.returncode == 0)
    return found


def test_a_good_night_sends_nothing(inbox, shop, home):
    assert cli("run", *shop.flags, "--as-of", day(91), "--train", "none").returncode == 0
    found = status()
    assert inbox.alerts == [] and found["ok"] and not found["is_warning"]
    assert (found["live"]["run"], found["live"]["as_of"]) == ("000002", str(day(91)))
    assert found["verdict"].replace('"', "&#34;") in (home / "report.html").read_text()


def test_a_failed_night_is_told_without_the_shops_data(inbox, shop, home):
    shop.frame.assign(purchased_at="Mrs Secret").to_csv("secret.csv", index=False)
    done = cli("run", "--transactions", "secret.csv", "--scheduled")
    [alert] = inbox.alerts
    assert done.returncode == 1 and "s3cret" not in done.stderr
    assert "Run 000002 failed in" in alert and f"plans for {day(90)} are live" in alert
    found = status()
    assert not found["ok"] and found["last_run"]["error"] in found["faults"][0]
    assert "ecret" not in alert and found["last_run"]["error"][:20] not in alert
    assert "Warning: The last run failed" in (home / "report.html").read_text()


def test_a_first_night_that_fails_has_a_report(tmp_path):
    with pytest.raises(int2ba.DataError):
        int2ba.run("missing.csv", home="new")
    page = (tmp_path / "new/report.html").read_text()
    assert "missing.csv" in page and "No plans are published yet" in page


def test_a_failure_in_a_damaged_home_still_replaces_the_report(home):
    for file in home.glob("runs/*/plans/0*/item.npy"):
        file.unlink()
    assert cli("run", "--transactions", "missing.csv", "--home", home).returncode == 1
    page = (home / "report.html").read_text()
    assert "Warning: The last run failed" in page and "damaged or missing" in page


def test_the_next_night_tells_of_one_that_was_killed(inbox, shop, home):
    Home(home).save(Run(id="000002", request=Request(), today=day(91), stage="plan"))
    assert status()["verdict"] == "The last run was cut short in plan."
    assert cli("report").returncode == 0
    assert "Warning: The last run was cut short in plan" in (home / "report.html").read_text()
    int2ba.run(**shop.files, as_of=day(91), train="none")
    [alert] = inbox.alerts
    assert "Run 000002 was cut short in plan" in alert


@pytest.mark.parametrize("stage", ["train", None], ids=["in a task", "between two"])
def test_a_run_that_its_scheduler_gave_up_is_told_and_reported(inbox, home, stage):
    Home(home).save(Run(id="000002", request=Request(key="a/b"), today=day(91), stage=stage))
    give_up(load_settings(), "a/b")
    [alert] = inbox.alerts
    assert "the night failed" in alert and not status()["ok"]
    assert "Warning: The last run was cut short" in (home / "report.html").read_text()


def test_status_notices_that_scheduled_nights_have_ceased(inbox, home):
    old = Home(home).require_published().changed(started_at=now() - timedelta(days=3))
    Home(home).save(old)
    assert status()["warnings"] == old.warnings
    Home(home).save(old.changed(request=Request(scheduled=True)))
    assert "No run has started for 3 days" in status()["warnings"][-1]


def test_a_deploy_that_succeeds_on_retry_takes_back_its_warning(home):
    with patch("int2ba.pipeline.deploy.deploy", side_effect=[EndpointError("Down."), None]):
        with pytest.raises(EndpointError):
            run_stage(Home(home), "000001", "deploy")
        assert "The last run failed in deploy" in (home / "report.html").read_text()
        run_stage(Home(home), "000001", "deploy")
    assert "failed" not in (home / "report.html").read_text()


def test_a_stopped_feed_is_told_before_and_after_it_stops_the_night(inbox, shop):
    int2ba.run(**shop.files, as_of=day(104), train="none")
    assert status()["verdict"] == "New sales have stopped arriving."
    assert cli("run", *shop.flags, "--scheduled").returncode == 1
    assert [alert.splitlines()[0] for alert in inbox.alerts] == [
        "Int2Ba: new sales have stopped arriving",
        "Int2Ba: the night failed, since new sales have stopped arriving",
    ]


def test_a_fall_in_accuracy_is_told(inbox, shop, home):
    figures = {name: 0.95 for name in Accuracy.model_fields if name.endswith(("_10", "f1"))}
    weeks = [
        Accuracy(day=day(n), as_of=day(n), model_version="", baskets=100, **figures)
        for n in range(70, 90)
    ]
    first = Home(home).require_published()
    Home(home).save(first.changed(published=first.published.changed(accuracy=weeks)))
    int2ba.run(**shop.files, as_of=day(97), train="none")
    [alert] = inbox.alerts
    assert alert.startswith("Int2Ba: accuracy has fallen") and "95% or more" in alert
    assert status()["accuracy"]["has_fallen"]
    assert "Warning: Accuracy has fallen" in (home / "report.html").read_text()


def test_a_bad_address_stops_no_night_and_is_not_quoted(inbox, shop, monkeypatch):
    monkeypatch.setenv("INT2BA_ALERTS__TO", json.dumps(["s3cret@example", inbox.address]))
    [warning] = int2ba.run(**shop.files, as_of=day(91), train="none").run.warnings
    assert warning.startswith("Address 1 in alerts.to cannot be understood")
    tried = cli("alert")
    assert tried.returncode == 1 and "s3cret" not in tried.stderr + warning
    assert len(inbox.alerts) == 1


@pytest.mark.filterwarnings("ignore:Requiring AUTH")
def test_an_email_reaches_a_server_that_asks_for_a_password(monkeypatch):
    with open_mailbox() as mailbox:
        monkeypatch.setenv("INT2BA_ALERTS__TO", json.dumps([mailbox.address]))
        assert cli("alert").returncode == 0
    [mail] = mailbox.mails
    assert (mail["Subject"], mail["To"]) == ("Int2Ba: a trial alert", "owner@example.com")
    assert "int2ba@example.com" in mail["From"] and "Alerts reach" in mail.get_body().get_content()


def test_the_trial_says_whether_it_arrived(inbox, monkeypatch):
    assert cli("alert").returncode == 0 and "a trial alert" in inbox.alerts[0]
    inbox.status = 500
    refused = cli("alert")
    assert refused.returncode == 1 and "did not take" in refused.stderr and "500" in refused.stderr
    assert "s3cret" not in refused.stderr
    Path("int2ba.toml").unlink()
    assert "Alerts are off" in cli("alert").stderr
    monkeypatch.setenv("INT2BA_ALERTS__TO", inbox.address)
    assert "a list is JSON" in (bare := cli("alert").stderr) and "s3cret" not in bare
