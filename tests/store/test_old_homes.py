"""A home that an earlier release made opens whole, and goes on working."""

import json
import shutil
import signal
import subprocess
import sys
import tarfile
from collections import Counter
from pathlib import Path

import duckdb
import pytest

import int2ba
from int2ba.cli import app
from int2ba.operations.forget import forget
from int2ba.operations.status import status_of
from int2ba.operations.switching import go_live
from int2ba.report.lookup import look_up
from int2ba.report.rendering import rendered
from int2ba.settings.loading import load_settings
from int2ba.store.home import Home
from int2ba.store.records import FORMAT
from tests import victims
from tests.shops import CAMPAIGN, day, query

HOMES = Path(__file__).parents[1] / "homes"


def unpacked(name, folder):
    with tarfile.open(HOMES / f"{name}.tar.xz") as archive:
        archive.extractall(folder, filter="tar")
    return folder / "home"


@pytest.fixture(params=sorted(file.name.partition(".")[0] for file in HOMES.glob("*.tar.xz")))
def any_old(request, tmp_path):
    return unpacked(request.param, tmp_path)


@pytest.fixture
def old(tmp_path):
    return unpacked("format-1", tmp_path)


def contents(home):
    files = (path for path in home.rglob("*") if path.is_file() and path.name != "lock")
    return {str(path.relative_to(home)): path.read_bytes() for path in files}


def columns(home):
    with duckdb.connect(home / "results.duckdb", read_only=True) as db:
        names = db.sql("select table_name, column_name from duckdb_columns() where not internal")
        return {
            (table, column): db.sql(f'select "{column}" from {table}').fetchall()
            for table, column in names.fetchall()
        }


def command(*words):
    assert not app(list(map(str, words)), standalone_mode=False)


def assert_it_answers_as_it_did(home):
    planner = int2ba.load(home)
    for answer in json.loads(Path("answers.json").read_bytes()):
        plan, then = planner.plan(**answer["request"]), dict(answer["rows"])
        assert len(plan) == len(then)
        best = dict(zip(plan.item_id[:10], plan.probability, strict=False))
        assert best == pytest.approx({item: then[item] for item in best}, abs=0.002)
    assert "i5" not in set(planner.plan("c3", k=100).item_id)
    for words in (["status"], ["show", "c1"], ["export", "plans.csv", "--overwrite"]):
        command(*words, "--home", home)


def test_it_answers_as_it_did_and_its_records_are_whole(any_old):
    before = columns(any_old)
    assert_it_answers_as_it_did(any_old)
    command("report", "--home", any_old)
    go_live(Home(any_old), Home(any_old).live())  # builds the tables from the migrated records
    after = columns(any_old)
    for table in (before, after):  # the first release did not list a count of zero
        table["runs", "left_out"] = [+Counter(counts) for (counts,) in table["runs", "left_out"]]
    assert [name for name in before if after[name] != before[name]] == []
    assert not (any_old / "set-aside").exists()
    assert json.loads((any_old / "live.json").read_bytes())["format"] == FORMAT


def test_the_page_shows_it_and_looks_up_what_its_tables_hold(old):
    home = Home.for_reading(old)
    assert f"{day(91)}, from run 000004" in rendered("overview.html", status=status_of(home))
    with pytest.raises(int2ba.Int2BaError, match="from an earlier release"):
        look_up(home, "c1")
    command("rollback", "--home", old)
    assert "Customer c1" in rendered("lookup.html", text="c1", found=look_up(home, "c1"))


def test_one_that_cannot_be_written_answers_all_the_same(old, monkeypatch):
    def refused(home, wait):
        raise PermissionError

    before = contents(old)
    monkeypatch.setattr(Home, "_lock", refused)
    assert_it_answers_as_it_did(old)
    with pytest.raises(PermissionError):
        command("forget", "c1", "--home", old)
    assert contents(old) == before


def upgrade(home):
    Home(home).upgrade()


@pytest.mark.slow
def test_a_migration_that_is_killed_at_any_point_is_finished_later(old, tmp_path):
    def copy(name):
        return {"home": shutil.copytree(old, tmp_path / name, symlinks=True)}

    plans = query(old, "select count(*), max(as_of) from next_baskets")
    changes = victims.changes(whole := copy("whole"), tmp_path, work=upgrade)
    points = [n for n, (_, event) in enumerate(changes) if event == "os.rename"]
    assert len(points) > 20
    for point in points:
        victim = copy(str(point))
        assert victims.exit_code(victims.start(victim, point, work=upgrade)) == -signal.SIGKILL
        home = victim["home"]
        assert query(home, "select count(*), max(as_of) from next_baskets") == plans
        live = json.loads((home / "live.json").read_bytes())
        assert live["format"] == (1 if point == points[0] else FORMAT)
        upgrade(home)
        assert contents(home) == contents(whole["home"])


def test_without_its_live_file_it_is_rebuilt_from_its_records(old):
    (old / "live.json").write_bytes(b"")
    assert_it_answers_as_it_did(old)
    assert Home(old).live().releases == ["000002", "000003", "000004"]


def test_damage_is_not_migrated_into_trust(old):
    weights = old / "models/int2ba-000004/weights.safetensors"
    weights.write_bytes(weights.read_bytes()[:5000])
    with pytest.raises(int2ba.Int2BaError, match=r"int2ba-000004.* is damaged"):
        int2ba.load(old)
    command("rollback", "--home", old)
    assert set(int2ba.load(old).plan("c1").model_version) == {"int2ba-000003"}


def test_what_a_user_wrote_to_the_results_is_kept(old):
    write = (
        "import duckdb, os, sys; db = duckdb.connect(sys.argv[1]); db.sql(sys.argv[2]); os._exit(0)"
    )
    sql = "create table mine as select 42"
    subprocess.run([sys.executable, "-c", write, old / "results.duckdb", sql], check=True)
    assert list(old.glob("results/*.wal"))
    command("rollback", "--home", old)
    with duckdb.connect(*old.glob("set-aside/*.duckdb")) as db:
        assert db.execute("from mine").fetchall() == [(42,)]


@pytest.mark.slow
def test_it_rolls_back_and_every_model_in_it_trains_on(old):
    source = {"transactions": "transactions.parquet", "items": "items.parquet", "home": old}
    for version in ("int2ba-000003", "int2ba-paper-000002"):
        command("rollback", "--home", old)
        assert query(old, "select distinct model_version from next_baskets") == [(version,)]
    for number, model in ((95, "anam"), (96, "int2ba-paper")):
        run = int2ba.run(**source, as_of=day(number), model=model, train="finetune").run
        assert run.trained.mode == "finetune"


@pytest.mark.parametrize(("asked", "mode"), [("finetune", "finetune"), ("auto", "full")])
def test_the_next_night_builds_on_it_and_rolls_back_to_before_the_migration(old, asked, mode):
    files = "transactions.parquet", "items.parquet"
    run = int2ba.run(*files, as_of=day(95), home=old, train=asked).run
    assert run.trained.mode == mode and len(run.published.accuracy) == 4
    assert query(old, "select count(*) from runs") == [(5,)]
    assert query(old, "select count(*) from customers where user_id = 'c7'") == [(0,)]
    command("rollback", "--home", old)
    assert query(old, "select count(*) from customers where user_id = 'c7'") == [(0,)]
    assert_it_answers_as_it_did(old)


def test_every_format_has_a_home():
    assert all((HOMES / f"format-{number}.tar.xz").exists() for number in range(1, FORMAT + 1))


@pytest.mark.slow
def test_a_campaign_and_its_stock_go_on_from_a_stored_home(tmp_path):
    home, files = unpacked("format-2", tmp_path), ("transactions.parquet", "items.parquet")
    aside = "select user_id from customers where in_control"
    group = set(query(home, aside))
    assert "i3" not in set(int2ba.load(home).plan("c1", k=100).item_id)  # since its refresh
    assert len(int2ba.load(home).audience(["i0"], top=5)) == 5

    run = int2ba.run(*files, as_of=day(98), home=home, train="finetune", **CAMPAIGN).run
    assert run.trained.mode == "finetune" and len(run.published.accuracy) == 7
    assert day(91) in [sample.day for sample in run.published.due]
    assert set(query(home, aside)) >= group != set()
    assert query(home, "from customers where user_id = 'c7'") == []
    command("impact", "--home", home)
    command("rollback", "--home", home)
    assert query(home, "select distinct as_of from lists") == [(day(91),)]
    for number, model in ((99, "anam"), (100, "int2ba-paper")):
        run = int2ba.run(*files, as_of=day(number), home=home, model=model, train="finetune").run
        assert run.trained.mode == "finetune"


@pytest.mark.parametrize("file", ["live.json", "models/int2ba-000004/manifest.json"])
def test_a_newer_format_is_refused_and_nothing_published_changes(old, file):
    def published():
        live = json.loads((old / "live.json").read_bytes())
        return live["format"], live["releases"], (old / "results.duckdb").resolve()

    upgrade(old)
    (old / file).write_text(json.dumps(json.loads((old / file).read_bytes()) | {"format": 99}))
    before = published()
    with pytest.raises(int2ba.Int2BaError, match="newer Int2Ba"):
        int2ba.load(old)
    with pytest.raises(int2ba.Int2BaError, match="newer Int2Ba"):
        int2ba.run("transactions.parquet", as_of=day(95), home=old)
    assert published() == before and (old / file).exists()


@pytest.mark.parametrize(
    ("ids", "spelt"),
    [("[501, 502]::decimal(9, 3)[]", "501.000"), ("[encode('Zoë'), encode('502')]", r"Zo\xC3\xAB")],
)
def test_a_customer_forgotten_under_an_ids_earlier_spelling_stays_out(ids, spelt):
    rows = f"select unnest({ids}) as user_id, 'milk' as item_id, date '2025-01-01' as date"
    duckdb.sql(rows).write_parquet("orders.parquet")
    Home(Path("int2ba-home")).set_up()
    forget(load_settings(), spelt)
    assert set(int2ba.run("orders.parquet").next_baskets.user_id) == {"502"}
