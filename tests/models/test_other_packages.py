"""A model from another package: benchmarks/lightgbm_model, which `make` installs."""

import shutil

import pytest

import int2ba
from benchmarks.servers import Endpoint, running
from int2ba.models import registry
from int2ba.operations.forget import forget
from int2ba.settings.loading import load_settings
from tests.shops import day, query


@pytest.fixture(scope="module")
def two_nights(first_night, shop, tmp_path_factory):
    """After one night of the default model."""
    home = shutil.copytree(first_night, tmp_path_factory.mktemp("trees") / "home", symlinks=True)
    for number in (90, 95):
        int2ba.run(**shop.files, as_of=day(number), home=home, model="lightgbm")
    return home


@pytest.fixture
def home(two_nights, tmp_path):
    return shutil.copytree(two_nights, tmp_path / "home", symlinks=True)


@pytest.mark.slow
def test_it_trains_fine_tunes_and_plans_every_customer(home):
    assert query(
        home, "select training, model_version, ndcg_at_10 > trend_ndcg_at_10 from runs offset 1"
    ) == [
        ("full", "lightgbm-000002", True),
        ("finetune", "lightgbm-000003", True),
    ]
    assert len({file.read_bytes() for file in home.glob("models/*/trees.txt")}) == 2


@pytest.mark.server
def test_the_endpoint_computes_with_it(home):
    stored = query(home, "select item_id from next_baskets where user_id = 'c1' order by rank")
    with running(Endpoint(home)) as endpoint:
        answer = endpoint.post({"user_id": "c1", "cart": stored[0]}).json()
    assert answer["model_version"] == "lightgbm-000003"
    assert [(item["item_id"],) for item in answer["items"][:19]] == stored[1:]


@pytest.mark.slow
def test_its_own_files_are_checked_like_ours(home):
    (home / "models/lightgbm-000003/trees.txt").write_text("tree")
    with pytest.raises(int2ba.Int2BaError, match=r"trees\.txt is damaged"):
        int2ba.load(home)


@pytest.mark.slow
def test_without_its_package_the_cause_is_named_and_nothing_is_lost(home, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(registry, "GROUP", "int2ba.uninstalled")
        for work in (lambda: int2ba.load(home), lambda: forget(load_settings(home=home), "c1")):
            with pytest.raises(int2ba.Int2BaError, match=r'no model "lightgbm".*install the pack'):
                work()
    forget(load_settings(home=home), "c1")
    assert list(int2ba.load(home).plan(["c1", "c2"], k=1).source) == ["trend", "model"]


@pytest.mark.parametrize(
    ("value", "cause"),
    [
        ("no_such_module:Model", "cannot be loaded: No module named"),
        ("pathlib:Path", "must be a subclass of Model"),
        ("int2ba.models.baselines.counting:Trend", 'whose name is "mine"'),
    ],
)
def test_a_faulty_entry_point_is_named(tmp_path, monkeypatch, value, cause):
    (package := tmp_path / "mine-1.dist-info").mkdir()
    (package / "METADATA").write_text("Name: mine\nVersion: 1\n")
    (package / "entry_points.txt").write_text(f"[int2ba.models]\nmine = {value}\ntrend = {value}\n")
    monkeypatch.syspath_prepend(tmp_path)
    assert registry.model_class("trend").name == "trend"
    with pytest.raises(int2ba.UsageError, match=cause):
        registry.model_class("mine")
