import errno
import json
import shutil
import subprocess

import duckdb
import pandas as pd
import psutil
import pytest
import requests
import safetensors.torch

import int2ba
from benchmarks.servers import Endpoint, running
from int2ba.atomic import remove
from int2ba.endpoint.client import TorchServe
from int2ba.operations.forget import forget
from int2ba.settings.loading import load_settings
from tests.commands import cli
from tests.shops import day, frame, query

USER = "b.private@example.com"  # sorts before everyone else, so all their numbers shift
OTHERS = f"from next_baskets where user_id <> '{USER}'"


def files_naming(home):
    return {
        p.relative_to(home).parts[0]
        for p in home.rglob("*")
        if p.is_file() and USER.encode() in p.read_bytes()
    }


@pytest.fixture(scope="module")
def purchases(shop):
    return shop.frame.replace({"user_id": {"c1": USER}})


@pytest.fixture(scope="module")
def kept(purchases, shop, tmp_path_factory):
    """Two releases of a model with a vector for each customer, and results that a user changed."""
    home = tmp_path_factory.mktemp("forget") / "home"
    pd.DataFrame({"user_id": [USER, "c2"], "item_id": "i0"}).to_csv(home.parent / "not.csv")
    for number in (90, 95):
        int2ba.run(
            purchases,
            shop.items,
            as_of=day(number),
            home=home,
            model="anam",
            rules={"exclusions": home.parent / "not.csv"},
        )
        if number == 90:
            with duckdb.connect(home / "results.duckdb") as db:
                db.execute("create table mine as select user_id, 1 as note from customers")
    return home


@pytest.fixture
def home(kept, tmp_path):
    return shutil.copytree(kept, tmp_path / "home", symlinks=True)


@pytest.mark.server
def test_no_file_and_no_answer_keeps_them(home, purchases, shop):
    model = max(home.glob("models/anam-*"))
    row = 1 + json.loads((model / "vocabulary.json").read_text()).index(f"user_id:{USER}")
    others, computed = query(home, OTHERS), int2ba.load(home).plan("c2", k=25).item_id.tolist()
    assert files_naming(home) >= {"runs", "models"}

    with running(Endpoint(home)) as endpoint:
        assert endpoint.post({"user_id": USER}).json()["source"] == "model"
        assert cli("forget", USER.upper(), "--home", home).returncode == 0
        assert endpoint.post({"user_id": USER}).json()["source"] == "trend"
        assert list(TorchServe(home / "serving").versions()) == ["000002.1"]
        assert files_naming(home) == set()
        assert query(home, "from next_baskets") == others
        assert int2ba.load(home).plan("c2", k=25).item_id.tolist() == computed
        assert not safetensors.torch.load_file(model / "weights.safetensors")["tokens"][row].any()
        with duckdb.connect(*home.glob("set-aside/*.duckdb")) as db:
            assert db.execute(
                f"select count(*) > 300, bool_or(user_id = '{USER}') from mine"
            ).fetchall() == [(True, False)]

        assert cli("rollback", "--home", home).returncode == 0
        assert not query(home, f"from customers where user_id = '{USER}'")
        run = int2ba.run(
            purchases, shop.items, as_of=day(99), home=home, model="anam", train="finetune"
        ).run
        assert run.extracted.left_out["forgotten customer"] == (purchases.user_id == USER).sum()
        assert endpoint.post({"user_id": USER}).json()["source"] == "trend"
        assert endpoint.as_of("c2") == str(day(99)) and files_naming(home) == set()

    purchases.to_parquet("orders.parquet")
    assert (
        USER
        not in cli("check", "--transactions", "orders.parquet", "--home", home, "--print").stdout
    )


@pytest.mark.slow
def test_a_forget_that_was_cut_short_is_finished_by_repeating_it(home, monkeypatch):
    before = query(home, "from next_baskets")
    with monkeypatch.context() as patch:
        patch.setattr("int2ba.store.results.build", lambda *_: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            forget(load_settings(home=home), USER)
    assert query(home, "from next_baskets") == before
    assert len(int2ba.load(home).plan(USER, k=21)) == 21
    forget(load_settings(home=home), USER)
    assert files_naming(home) == set()


@pytest.mark.slow
def test_a_mistyped_home_is_not_taken_for_success():
    assert "nothing was forgotten" in cli("forget", USER, "--home", "elsewhere").stderr


@pytest.mark.slow
def test_a_customer_with_a_like_id_is_not_forgotten_too():
    purchases = frame(("007", 0, "milk"), ("7", 0, "tea"), ("8", 0, "tea"))
    int2ba.run(purchases)
    for user in ("007", "007", "08"):
        forget(load_settings(), user)
    assert set(int2ba.run(purchases).next_baskets.user_id) == {"7", "8"}


@pytest.mark.slow
def test_their_exclusions_go_too_however_those_spell_the_id(tmp_path):
    pd.DataFrame({"user_id": [USER], "item_id": "tea"}).to_csv("not.csv")
    int2ba.run(frame((f"0{USER}", 0, "milk"), ("a", 0, "tea")), rules={"exclusions": "not.csv"})
    forget(load_settings(), f"0{USER}")
    assert files_naming(tmp_path / "int2ba-home") == set()


@pytest.mark.server
def test_nothing_is_deleted_while_the_endpoint_has_it_open(home, monkeypatch):
    """NFS keeps such a file, and so cannot remove its folder."""
    rmtree = shutil.rmtree

    def as_on_nfs(folder):
        for process in (psutil.Process(), *endpoint.family()):
            if any(mapped.path.startswith(f"{folder}/") for mapped in process.memory_maps()):
                raise OSError(errno.ENOTEMPTY, "Directory not empty")
        rmtree(folder)

    with running(Endpoint(home)) as endpoint:
        monkeypatch.setattr(shutil, "rmtree", as_on_nfs)
        planner = int2ba.load(home)
        with pytest.raises(int2ba.Int2BaError, match=r"may still be in .*runs/000002"):
            forget(load_settings(home=home), USER)
        assert endpoint.post({"user_id": USER}).json()["source"] == "trend"
        del planner
        forget(load_settings(home=home), USER)
        assert files_naming(home) == set()


@pytest.mark.server
def test_a_home_that_is_restored_under_a_running_endpoint(home, tmp_path):
    def serves(user):
        return endpoint.post({"user_id": user}).json()["source"] == "model"

    backup = shutil.copytree(home, tmp_path / "backup", symlinks=True)
    with running(Endpoint(home)) as endpoint:
        forget(load_settings(home=home), "c2")
        # Over the top, as rsync does it: the next version has the name of the one that is loaded.
        for path in backup.iterdir():
            if path.name != "serving":
                remove(home / path.name)
                subprocess.run(["cp", "-a", path, home], check=True)
        assert "not the published run" in cli("status", "--home", home).stdout
        forget(load_settings(home=home), USER)
        assert not serves(USER) and serves("c3")

        home.rename(tmp_path / "broken")
        backup.rename(home)
        forget(load_settings(home=home), "c3")
        with pytest.raises(requests.ConnectionError):
            serves("c3")
        assert endpoint.process.wait(60) == 1 and "moved or replaced" in endpoint.log.read_text()
