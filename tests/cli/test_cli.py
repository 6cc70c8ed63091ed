import re
import subprocess
import sys

import pytest

import int2ba
from int2ba.settings.loading import load_settings
from int2ba.shipped import SHIPPED
from tests.commands import cli, cold_cli
from tests.shops import frame, query


@pytest.mark.slow
def test_run_show_and_status(tmp_path):
    frame(("007", 0, "milk [red]tea\x1b[2J"), ("007", 7, "milk")).to_csv("orders.csv", index=False)
    ran = cold_cli("run", "--transactions", "orders.csv")
    assert (ran.returncode, ran.stdout) == (0, "")
    assert "3 purchases of 2 items by 1 customers" in ran.stderr
    shown = cli("show", "007").stdout
    assert "bought twice, last yesterday" in shown and "[red]tea" in shown and "\x1b" not in shown
    assert "plans for 1 customers on 2025-01-09" in cli("status").stdout

    unknown = cli("show", "7")
    assert unknown.returncode == 1 and 'no plan for "7"' in unknown.stderr
    failed = cli("run", "--transactions", "missing.csv")
    assert failed.returncode == 1 and "No file matches" in failed.stderr
    status = cli("status")
    assert status.returncode == 1 and "failed in extract: No file matches" in status.stdout


@pytest.mark.parametrize(
    "arguments",
    [
        ["run"],
        ["run", "--train", "often"],
        ["run", "--as-of", "tomorrow"],
        ["status", "--config", "x"],
    ],
)
def test_bad_usage_exits_with_two(arguments):
    ran = cli(*arguments)
    assert ran.returncode == 2 and "Traceback" not in ran.stderr


def test_the_version_is_the_changelogs_latest():
    latest = re.search(r"## (.*\n)", (SHIPPED / "CHANGELOG.md").read_text("utf-8"))[1]
    assert cold_cli("--version").stdout == latest


@pytest.mark.slow
def test_help_and_show_do_not_import_torch(first_night):
    code = "import sys; sys.modules['torch'] = None; from int2ba.cli import main; main()"
    for arguments in (["--help"], ["show", "c1", "--home", first_night]):
        subprocess.run([sys.executable, "-c", code, *arguments], check=True, capture_output=True)


@pytest.mark.slow
def test_the_demo_runs_on_real_data_and_beats_buy_again(tmp_path):
    ran = cli("demo")
    assert ran.returncode == 0, ran.stderr
    assert "about every" in ran.stdout and "buy-again" in ran.stdout
    sql = ran.stdout.split('db.sql("')[1].split('")')[0]
    assert len(query(tmp_path / "int2ba-demo", sql)) == 5
    [(ours, theirs)] = query(
        tmp_path / "int2ba-demo", "select ndcg_at_10, buy_again_ndcg_at_10 from runs"
    )
    assert ours > 1.1 * theirs


def test_flags_beat_the_environment_which_beats_the_file(tmp_path, monkeypatch):
    file = tmp_path / "shop" / "int2ba.toml"
    file.parent.mkdir()
    file.write_text('seed = 1\ntrain = "full"\ndevice = "cpu"\n[source]\nitems = "items.csv"\n')
    monkeypatch.setenv("INT2BA_SEED", "2")
    monkeypatch.setenv("INT2BA_TRAIN", "none")
    monkeypatch.setenv("INT2BA_SOURCE__DECIMAL", ",")
    settings = load_settings(file, seed=3, train=None)
    assert (settings.seed, settings.train, settings.device) == (3, "none", "cpu")
    assert (settings.source.items, settings.source.decimal) == (file.parent / "items.csv", ",")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[source]\ntransaction = 'x'", "source.transaction: unknown key"),
        ("time_zone = 'Mars/Olympus'", "time_zone"),
        ("[source]\nencoding = 'runes'", "unknown encoding"),
        ("seed = ", "Cannot read the settings"),
    ],
)
def test_bad_settings_name_their_cause(tmp_path, text, cause):
    (tmp_path / "int2ba.toml").write_text(text)
    with pytest.raises(int2ba.UsageError, match=cause):
        load_settings()
