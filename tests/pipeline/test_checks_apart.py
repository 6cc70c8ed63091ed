"""The command line loads Great Expectations in another process."""

import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from int2ba.errors import Int2BaError, UsageError
from int2ba.ingest.checks.apart import runner_apart
from int2ba.ingest.checks.suites import Suites, run_suites, suite_files
from int2ba.pipeline.job import trial_run
from int2ba.settings.loading import load_settings
from int2ba.store.home import Home
from tests.commands import cold_cli
from tests.shops import day


def checkers():
    return [p for p in psutil.Process().children() if runner_apart.__module__ in p.cmdline()]


@pytest.mark.slow
def test_a_failed_check_publishes_nothing(shop, home):
    shop.frame[::2].to_parquet("half.parquet")
    before = Home(home).live()
    ran = cold_cli("run", "--transactions", "half.parquet", "--home", home, "--as-of", str(day(90)))
    assert ran.returncode == 1 and "Nothing was published" in " ".join(ran.stderr.split())
    assert Home(home).live() == before and "train" not in Home(home).runs()[-1].seconds


@pytest.mark.slow
def test_an_error_there_is_the_same_error_here(shop):
    Path("lines.json").write_text("{")
    with trial_run(load_settings(source=shop.files), ["extract"]) as (settings, folder, run):
        lines = Home(settings.home).lines_of(run)
        suites, said = Suites(folder.extract, lines, suite_files(Path()), {}), []
        with runner_apart(list) as apart:
            for runner in (apart, run_suites):
                with pytest.raises(UsageError, match="not a valid suite") as raised:
                    runner(suites)
                said.append(str(raised.value))
    assert said[0] == said[1]


def test_checks_that_were_killed_have_not_passed():
    with (
        runner_apart(lambda: [checker.kill() for checker in checkers()]) as runner,
        pytest.raises(Int2BaError, match="stopped with status -9"),
    ):
        runner(Suites(Path(), Path(), {}, {}))


def test_it_ends_with_a_run_that_never_came_to_the_checks():
    with runner_apart(list):
        [checker] = checkers()
    assert not checker.is_running()


@pytest.mark.slow
def test_no_library_has_the_last_word(shop):
    shop.frame[:500].to_csv("orders.csv", index=False)
    code = "import int2ba; int2ba.run('orders.csv', model='trend')"
    python = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    command = cold_cli("run", "--transactions", "orders.csv", "--model", "trend")
    for ran in (python, command, cold_cli("init", "orders.csv")):
        assert ran.returncode == 0 and "leaked" not in ran.stderr
