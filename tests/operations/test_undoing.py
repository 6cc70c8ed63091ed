"""A rollback and a forget hit what they were meant for, wherever they are killed."""

import shutil
import signal

import pytest

import int2ba
from int2ba.cli import job_commands
from int2ba.cli.status import show_status
from int2ba.operations.rollback import Undo, rollback
from int2ba.operations.switching import deploy_live
from int2ba.settings.loading import load_settings
from int2ba.store.home import Home
from int2ba.store.records import now
from tests import victims
from tests.commands import cli
from tests.operations.test_forget import USER, files_naming
from tests.shops import day, query

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def purchases(shop):
    return shop.frame.replace({"user_id": {"c1": USER}})


@pytest.fixture(scope="module")
def three_nights(purchases, tmp_path_factory):
    """The last one blocks an item, so a rollback plans again."""
    home = tmp_path_factory.mktemp("undoing") / "home"
    for number, blocked in ((90, []), (91, []), (92, ["i0"])):
        options = {"model": "trend", "rules": {"blocked_items": blocked}}
        int2ba.run(purchases, as_of=day(number), home=home, **options)
    return home


@pytest.fixture
def home(three_nights, tmp_path):
    return shutil.copytree(three_nights, tmp_path / "home", symlinks=True)


def agreed_day(home, capsys):
    """The table, its own record of runs, the planner and the status all name the same one."""
    [(as_of,)] = query(home, "select distinct as_of from next_baskets")
    statuses = [(run.id, run.status) for run in Home(home).runs()]
    assert query(home, "select run_id, status from runs") == statuses
    assert set(int2ba.load(home).plan("c2").as_of.dt.date) == {as_of}
    is_well = show_status(Home(home))
    assert f"customers on {as_of}" in capsys.readouterr().out
    return as_of, is_well


def killed_homes(home, command, **options):
    """One copy for each point at which something is renamed or deleted for good."""

    def copy(name):
        return {"home": shutil.copytree(home, home.with_name(name), symlinks=True), **options}

    changes = victims.changes(copy("whole"), home.parent, work=command)
    points = [n for n, (_, event) in enumerate(changes) if event == "os.rename"]
    assert len(points) >= 8
    for point in (*points, len(changes) - 1):
        victim = copy(str(point))
        assert victims.exit_code(victims.start(victim, point, work=command)) == -signal.SIGKILL
        yield victim["home"]


def test_a_rollback_that_is_killed_and_repeated_goes_back_one(home, capsys):
    seen = set()
    for killed in killed_homes(home, job_commands.rollback):
        seen.add(agreed_day(killed, capsys))
        assert not query(killed, "from next_baskets where item_id = 'i0'")
        job_commands.rollback(home=killed)
        assert agreed_day(killed, capsys) == (day(91), True)
        assert not query(killed, "from next_baskets where item_id = 'i0'")
    assert seen == {(day(92), True), (day(91), False)}


def test_a_forget_that_is_killed_is_reported_and_no_rollback_undoes_it(home, capsys):
    begun = 0
    for killed in killed_homes(home, job_commands.forget, user=USER):
        in_table = bool(query(killed, f"from customers where user_id = '{USER}'"))
        assert in_table == (set(int2ba.load(killed).plan(USER).reason.str[:6]) >= {"bought"})
        if (killed / "forgetting.json").exists():
            begun += 1
            assert agreed_day(killed, capsys) == (day(92), False)
            job_commands.rollback(home=killed)
            assert not query(killed, f"from customers where user_id = '{USER}'")
            assert files_naming(killed) == set() and agreed_day(killed, capsys) == (day(91), True)
        else:
            assert in_table and agreed_day(killed, capsys) == (day(92), True)
    assert begun >= 8


def test_the_next_run_finishes_a_forget(home, purchases):
    (home / "forgetting.json").write_text(f'["{USER}"]')
    int2ba.run(purchases, as_of=day(93), home=home, model="trend")
    assert files_naming(home) == set()


def test_a_rollback_that_waited_does_not_undo_the_run_that_it_waited_for(home, purchases):
    waiting = Undo(asked_at=now(), key="rollback/1")
    int2ba.run(purchases, as_of=day(93), home=home, model="trend")
    with pytest.raises(int2ba.Int2BaError, match="000004 became the live one after"):
        rollback(load_settings(home=home), waiting)
    assert Home(home).live().releases[-1] == "000004" and not Home(home).live().held


def test_no_repeat_of_a_rollback_goes_further_back(home):
    settings, first, twin = load_settings(home=home), Undo(key="one"), Undo(key="two")
    for repeat in (first, Undo(key="before the first has deployed"), first):
        rollback(settings, repeat)
    deploy_live(Home(home))
    with pytest.raises(int2ba.Int2BaError, match="nothing was undone"):
        rollback(settings, twin)
    assert cli("rollback", "3", "--home", home).returncode == 0
    assert "Only the live run" in cli("rollback", "1", "--home", home).stderr
    assert Home(home).live().releases == ["000001", "000002"]
    assert "Undid run 000002" in cli("rollback", "2", "--home", home).stderr
    with pytest.raises(int2ba.Int2BaError, match="nothing was undone"):
        rollback(settings, first)
