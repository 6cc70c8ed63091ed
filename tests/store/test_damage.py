"""A damaged home recovers, or names the file and the way back. The forgotten are never lost."""

import shutil

import pytest

import int2ba
from int2ba.atomic import remove
from int2ba.cli.status import show_status
from int2ba.operations.forget import forget
from int2ba.operations.rollback import Undo, rollback
from int2ba.settings.loading import load_settings
from int2ba.store.home import Home
from tests.shops import day, query

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def two_nights(first_night, shop, tmp_path_factory):
    home = shutil.copytree(first_night, tmp_path_factory.mktemp("damage") / "home", symlinks=True)
    int2ba.run(**shop.files, as_of=day(95), home=home)
    forget(load_settings(home=home), "c7")
    return home


@pytest.fixture
def home(two_nights, tmp_path):
    return shutil.copytree(two_nights, tmp_path / "home", symlinks=True)


def emptied(path):
    path.write_bytes(b"")


def halved(path):
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])


def has_them(home, user="c7"):
    return bool(query(home, f"from customers where user_id = '{user}'"))


@pytest.mark.parametrize(
    ("pattern", "damage", "is_felt"),
    [
        ("records/000001.json", emptied, False),
        ("live.json", emptied, False),
        ("**/live.json", remove, False),
        ("forgotten.json", halved, False),
        ("home-format", emptied, False),
        ("runs/000001.1", remove, False),
        ("records/000002.json", halved, True),
        ("records", remove, True),
        ("models/*/weights.safetensors", halved, True),
        ("runs", remove, True),
        ("runs/000002.1/history/baskets/item.npy", halved, True),
        ("runs/000002.1/plans/000000", remove, True),
        ("results", remove, True),
        ("results/*/results.duckdb", halved, True),
    ],
)
def test_the_next_run_recovers(home, shop, pattern, damage, is_felt, capsys):
    for path in list(home.glob(pattern)):
        damage(path)
    assert show_status(Home(home)) != is_felt
    assert ("is damaged or missing. The next run" in capsys.readouterr().out) == is_felt
    if is_felt and not pattern.startswith("results"):
        with pytest.raises(int2ba.Int2BaError, match=f"{home}.* is damaged or missing"):
            int2ba.load(home)
    else:
        assert set(int2ba.load(home).plan("c1").as_of.dt.date) == {day(95)}

    run = int2ba.run(**shop.files, as_of=day(96), home=home).run
    assert (run.id, run.chosen.source) == ("000003", "model")
    assert show_status(Home(home)) and not has_them(home) and not (home / "set-aside").exists()
    assert set(int2ba.load(home).plan("c1").as_of.dt.date) == {day(96)}


@pytest.mark.parametrize("damage", [emptied, remove])
def test_without_either_list_of_the_forgotten_nothing_is_published(home, shop, damage):
    for path in home.rglob("forgotten.json"):
        damage(path)
    for work in (
        lambda: int2ba.run(**shop.files, home=home),
        lambda: rollback(load_settings(home=home), Undo()),
        lambda: forget(load_settings(home=home), "c1"),
    ):
        with pytest.raises(int2ba.Int2BaError, match=r"forgotten\.json is damaged"):
            work()
    (home / "records/forgotten.json").write_text("{}")
    forget(load_settings(home=home), "c7")
    int2ba.run(**shop.files, home=home, model="trend")
    assert not has_them(home) and not has_them(home, "c1")


def test_a_rollback_is_a_way_back_from_cut_weights_but_never_onto_them(home):
    halved(weights := home / "models/int2ba-000002/weights.safetensors")
    (home / "models/int2ba-000001").rename("aside")
    with pytest.raises(int2ba.Int2BaError, match=r"int2ba-000001.* is damaged"):
        rollback(load_settings(home=home), Undo())
    shutil.move("aside", home / "models/int2ba-000001")
    rollback(load_settings(home=home), Undo())
    assert set(int2ba.load(home).plan("c1").model_version) == {"int2ba-000001"}
    assert not weights.exists()


def test_a_forget_in_a_damaged_home_fails_and_holds_all_the_same(home, shop):
    remove(home / "runs")
    with pytest.raises(int2ba.Int2BaError, match="Then run `int2ba forget` again"):
        forget(load_settings(home=home), "c1")
    int2ba.run(**shop.files, home=home, model="trend")
    assert not has_them(home, "c1")
    forget(load_settings(home=home), "c1")
    assert show_status(Home(home))
