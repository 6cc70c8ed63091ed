"""A home that an earlier release made opens whole, and goes on working."""

import json
import tarfile
from pathlib import Path

import duckdb
import pytest

import int2ba
from int2ba.operations.forget import forget
from int2ba.settings import load_settings
from int2ba.store.home import Home
from int2ba.store.records import FORMAT
from tests.shops import cli, day, query

HOMES = Path(__file__).parents[1] / "homes"


@pytest.fixture(params=range(1, FORMAT + 1), ids="format {}".format)
def old(request, tmp_path):
    with tarfile.open(HOMES / f"format-{request.param}.tar.xz") as archive:
        archive.extractall(tmp_path, filter="tar")
    return tmp_path / "home"


def test_it_answers_as_it_did(old):
    planner = int2ba.load(old)
    for answer in json.loads(Path("answers.json").read_bytes()):
        plan, then = planner.plan(**answer["request"]), dict(answer["rows"])
        assert len(plan) == len(then)
        best = dict(zip(plan.item_id[:10], plan.probability, strict=False))
        assert best == pytest.approx({item: then[item] for item in best}, abs=0.002)
    assert "i5" not in set(planner.plan("c3", k=100).item_id)
    for command in (["status"], ["show", "c1"], ["report"], ["export", "plans.csv"]):
        assert cli(*command, "--home", old).returncode == 0


def test_it_rolls_back_and_every_model_in_it_trains_on(old):
    source = {"transactions": "transactions.parquet", "items": "items.parquet", "home": old}
    for version in ("int2ba-000003", "int2ba-paper-000002"):
        assert cli("rollback", "--home", old).returncode == 0
        assert query(old, "select distinct model_version from next_baskets") == [(version,)]
    for number, model in ((95, "anam"), (96, "int2ba-paper")):
        run = int2ba.run(**source, as_of=day(number), model=model, train="finetune").run
        assert run.training == "finetune"


def test_the_next_night_builds_on_it(old):
    run = int2ba.run("transactions.parquet", "items.parquet", as_of=day(95), home=old).run
    assert run.training == "finetune" and len(run.accuracy) == 4
    assert query(old, "select count(*) from runs") == [(5,)]
    assert query(old, "select count(*) from customers where user_id = 'c7'") == [(0,)]


@pytest.mark.parametrize("file", ["live.json", "models/int2ba-000004/manifest.json"])
def test_a_newer_format_is_refused_and_nothing_published_changes(old, file):
    def published():
        live = json.loads((old / "live.json").read_bytes())
        return live["format"], live["releases"], (old / "results.duckdb").resolve()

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
