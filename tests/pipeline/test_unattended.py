"""Whatever happens, readers see whole results, and the next run needs no repair."""

import os
import shutil
import signal
import subprocess
import sys
from contextlib import contextmanager
from datetime import timedelta

import duckdb
import pytest

import int2ba
from int2ba.errors import BusyError
from int2ba.operations.rollback import Undo, rollback
from int2ba.pipeline import job
from int2ba.settings.loading import load_settings
from int2ba.store.home import Home
from tests import victims
from tests.commands import cli
from tests.programs import lacking
from tests.shops import day, query

pytestmark = pytest.mark.slow

WHOLE = """select min(as_of), max(as_of), count(*) = 20 * count(distinct user_id),
    (select (max(as_of), arg_max(customers, run_id)) from runs where status = 'published')
        = (max(as_of), count(distinct user_id))
    from next_baskets"""
OLD, NEW = ([(day(n), day(n), True, True)] for n in (90, 95))


def tonight(shop, home):
    return {**shop.files, "as_of": day(95), "home": home}


def assert_next_run_succeeds(shop, home):
    int2ba.run(**tonight(shop, home))
    assert query(home, WHOLE) == NEW
    assert not list(home.rglob("*.partial")) and len(list(home.glob("results/*"))) == 1
    assert not query(home, "from runs where status = 'running'")


def test_sigkill_at_any_point(first_night, shop, tmp_path):
    def fresh(name):
        return shutil.copytree(first_night, tmp_path / name, symlinks=True)

    changes = victims.changes(tonight(shop, fresh("whole")), tmp_path)
    points = set()
    for stage in ("begin", *job.STAGES):
        own = [n for n, change in enumerate(changes) if change[0] == stage]
        points.add((own[len(own) // 2], 0))
    renames = [(n, stage) for n, (stage, event) in enumerate(changes) if event == "os.rename"]
    points |= {(n, 0) for n, stage in renames if stage == "publish"}
    firsts = {stage: n for n, stage in reversed(renames)}
    points |= {(firsts[stage], 0.04) for stage in job.STAGES[:-1]}  # in the midst of the work
    assert len(points) >= 20

    outcomes = []
    for number, (point, delay) in enumerate(sorted(points)):
        home = fresh(str(number))
        killed = victims.exit_code(victims.start(tonight(shop, home), point, delay))
        assert killed == -signal.SIGKILL, changes[point]
        outcomes.append(query(home, WHOLE))
        assert Home(home).published().as_of == outcomes[-1][0][0]
        assert outcomes[-1] in (OLD, NEW), changes[point]
        assert_next_run_succeeds(shop, home)
    assert OLD in outcomes and NEW in outcomes


def test_status_tells_a_killed_run_from_one_under_way(home, shop):
    assert (
        victims.exit_code(victims.start(tonight(shop, home), 4, stage="extract")) == -signal.SIGKILL
    )
    status = cli("status", "--home", home)
    assert status.returncode == 1 and "interrupted" in status.stdout
    with Home(home).locked():
        assert cli("status", "--home", home).returncode == 0


@pytest.fixture
def small_disk(tmp_path):
    disk = tmp_path / "disk"
    disk.mkdir()
    as_root = ["sudo", "-n"] if os.geteuid() and shutil.which("sudo") else []
    mount = [*as_root, "mount", "-t", "tmpfs", "-o", "size=16m", "tmpfs", disk]
    if subprocess.run(mount, capture_output=True).returncode:
        lacking("The right to mount a small disk")
    yield disk
    subprocess.run([*as_root, "umount", "--lazy", disk], check=True)


def test_a_full_disk(first_night, shop, small_disk):
    home, failed_in = small_disk / "home", set()
    for spare in range(0, 8000, 600):  # KiB, until a run fits
        shutil.copytree(first_night, home, symlinks=True)
        (small_disk / "filler").write_bytes(
            bytes(shutil.disk_usage(small_disk).free - spare * 1024)
        )
        try:
            int2ba.run(**tonight(shop, home))
        except OSError as error:
            assert "No space left" in str(error)
            failed_in.add(Home(home).runs()[-1].stage)
        else:
            break
        assert query(home, WHOLE) in (OLD, NEW)
        (small_disk / "filler").unlink()
        assert_next_run_succeeds(shop, home)
        shutil.rmtree(home)
    assert failed_in >= {"extract", "publish"} and query(home, WHOLE) == NEW


def test_two_runs_at_once(home, shop):
    both = [victims.start(tonight(shop, home)) for _ in range(2)]
    assert sorted(map(victims.exit_code, both)) == [0, 1]
    assert query(home, WHOLE) == NEW and len(Home(home).runs()) == 2


@contextmanager
def analyst(home, read_only):
    code = f"""import duckdb, sys
db = duckdb.connect(sys.argv[1], read_only={read_only})
for line in sys.stdin:
    print(db.execute(line).fetchall(), flush=True)"""
    command = [sys.executable, "-c", code, home / "results.duckdb"]
    with subprocess.Popen(command, stdin=-1, stdout=-1, text=True) as process:

        def ask(sql):
            print(" ".join(sql.split()), file=process.stdin, flush=True)
            return process.stdout.readline().strip()

        ask("select 1")
        yield ask
        process.kill()


def test_a_reader_keeps_the_old_results_and_blocks_nothing(home, shop):
    with analyst(home, read_only=True) as ask:
        assert_next_run_succeeds(shop, home)
        assert ask(WHOLE) == str(OLD)
    assert not (home / "set-aside").exists()


def test_a_writer_loses_nothing_and_cannot_touch_the_new_results(home, shop):
    with analyst(home, read_only=False) as ask:
        ask("create table mine as select 42")
        run = int2ba.run(**tonight(shop, home)).run
        [aside] = home.glob("set-aside/*.duckdb")
        shutil.copytree(aside.parent, home / "copy")
        ask("delete from next_baskets where rank > 3")
        assert query(home, WHOLE) == NEW
    assert str(aside) in run.warnings[-1]
    with duckdb.connect(home / "copy" / aside.name) as db:
        assert db.execute("from mine").fetchall() == [(42,)]
    assert_next_run_succeeds(shop, home)
    assert aside.exists()


def test_what_a_writer_adds_after_the_swap_joins_its_file(home, shop):
    with analyst(home, read_only=False) as ask:
        int2ba.run(**tonight(shop, home))
        ask("create table mine as select 42")
    assert_next_run_succeeds(shop, home)
    with duckdb.connect(*home.glob("set-aside/*.duckdb")) as db:
        assert db.execute("from mine").fetchall() == [(42,)]


def test_results_that_a_user_changed_are_set_aside(home, shop):
    with duckdb.connect(home / "results.duckdb") as db:
        db.execute("create table mine as select 42")
    assert_next_run_succeeds(shop, home)
    with duckdb.connect(*home.glob("set-aside/*.duckdb")) as db:
        assert db.execute("from mine").fetchall() == [(42,)]


def test_a_home_that_was_copied_without_its_link_carries_on(first_night, shop, tmp_path):
    home = shutil.copytree(first_night, tmp_path / "copy")
    assert_next_run_succeeds(shop, home)
    assert not (home / "set-aside").exists()


def test_a_scheduled_run_keeps_the_home_between_its_stages(home, shop, monkeypatch):
    settings = load_settings(source=shop.files, home=home)
    run_id = job.begin(settings, job.RunRequest(as_of=day(95), key="nightly/1"))
    job.run_stage(Home(home), run_id, "extract")
    with pytest.raises(BusyError, match="nightly/1 is under way"):
        job.begin(settings, job.RunRequest(key="weekly/1"))

    monkeypatch.setattr(job, "LEASE", timedelta(0))
    assert_next_run_succeeds(shop, home)
    with pytest.raises(int2ba.Int2BaError, match="replaced run"):
        job.run_stage(Home(home), run_id, "validate")


def test_a_run_that_its_scheduler_has_ended_keeps_nothing(home, shop):
    settings = load_settings(source=shop.files, home=home)
    job.begin(settings, job.RunRequest(key="nightly/1"))
    job.begin(settings, job.RunRequest(key="weekly/1", has_ended="nightly/1".__eq__))
    assert [run.status for run in Home(home).runs()] == ["published", "interrupted", "running"]


def test_a_planner_outlives_its_run(home, shop):
    planner = int2ba.load(home)
    expected = int2ba.load(home).plan("c1")
    for name in ("runs", "models", "records"):
        shutil.rmtree(home / name)
    assert planner.plan("c1").equals(expected)
    assert len(planner.plan(["c2", "new"], cart=["i1"])) == 40


def test_the_catalog_keeps_its_name_and_a_new_connection_is_fresh(home, shop):
    sql = "select distinct as_of from results.next_baskets"
    with duckdb.connect(home / "results.duckdb", read_only=True) as old:
        int2ba.run(**tonight(shop, home))
        assert (old.sql(sql).fetchall(), query(home, sql)) == ([(day(90),)], [(day(95),)])


def test_each_stage_is_safe_to_repeat(home, shop):
    settings = load_settings(source=shop.files, home=home)
    run_id = job.begin(settings, job.RunRequest(as_of=day(95), key="nightly/1"))
    for stage in job.STAGES:
        job.run_stage(Home(home), run_id, stage)
        job.run_stage(Home(home), run_id, stage)
    assert query(home, WHOLE) == NEW and Home(home).live().releases == ["000001", run_id]


def test_a_run_that_is_cleared_later_keeps_its_day(home, shop):
    def attempt(days):
        shop.frame[shop.frame.purchased_at < day(days)].to_parquet("orders.parquet")
        settings = load_settings(source={"transactions": "orders.parquet"}, home=home, train="none")
        return job.run_job(settings, job.RunRequest(key="nightly/1")).as_of

    assert attempt(95) == attempt(96) == day(95)


def test_a_rollback_ends_a_run_that_is_under_way(home, shop):
    assert_next_run_succeeds(shop, home)
    settings = load_settings(source=shop.files, home=home)
    run_id = job.begin(settings, job.RunRequest(as_of=day(96), key="nightly/1"))
    rollback(settings, Undo())
    with pytest.raises(int2ba.Int2BaError, match="replaced run"):
        job.run_stage(Home(home), run_id, "extract")
    assert query(home, WHOLE) == OLD
