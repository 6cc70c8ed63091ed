from pathlib import Path

import pandas as pd
import pytest

import int2ba
from int2ba.errors import BusyError, DataError
from int2ba.store.home import Home
from tests.commands import cli
from tests.shops import day, frame, query


def until_noon(shop, *baskets):
    earlier = shop.frame[shop.frame.purchased_at < day(90)]
    return pd.concat([earlier, frame(*baskets).assign(quantity=1, amount=1.0)])


def stock(shop, *gone):
    items = shop.catalogue.to_pandas()
    return items.assign(available=~items.item_id.isin(gone))


def test_a_rush_today_reaches_everyone_and_a_customers_own_basket_reaches_them(home, shop):
    rush = [(f"c{n}", 90, "i298") for n in range(100, 140)]
    assert "i298" not in set(int2ba.load(home).plan("c1").item_id)
    int2ba.refresh(until_noon(shop, *rush, ("new", 90, "i5 unlisted"), ("c2", 91, "i5")), home=home)
    planner = int2ba.load(home)
    for user in ("c1", None):
        assert (
            planner.plan(user).set_index("item_id").reason["i298"]
            == "selling fast: in 40 baskets today"
        )
    assert planner.plan("new", include=["i5"]).reason[0] == "bought once, today"
    assert "today" not in planner.plan("c2", include=["i5"]).reason[0]
    assert len(Home(home).runs()) == 1


def test_a_file_of_only_today_serves_as_well_as_the_whole_source(home, shop):
    int2ba.refresh(shop.transactions, home=home)
    whole = int2ba.load(home).plan(["c1", "c2"])
    shop.frame[shop.frame.purchased_at == day(90)].to_csv("today.csv", index=False)
    Path("int2ba.toml").write_text('[source]\ntransactions = "gone.csv"\ntoday = "today.csv"')
    assert cli("refresh", "--home", home).returncode == 0
    assert int2ba.load(home).plan(["c1", "c2"]).equals(whole)
    Path("today.csv").write_text("user_id,item_id,purchased_at\n")  # before the shop opens
    assert cli("refresh", "--home", home).returncode == 0
    assert not int2ba.load(home).plan(["c1", "c2"]).equals(whole)


def test_stock_holds_on_every_path_until_the_file_says_that_it_is_back(campaign, shop):
    def planned():
        planner = int2ba.load(campaign)
        plans = (
            planner.plan(user, k=100, list=name) for user in ("c1", None) for name in (None, "mail")
        )
        return [item in set(plan.item_id) for plan in plans]

    item = "i2"
    int2ba.refresh(items=stock(shop, item), home=campaign)
    int2ba.refresh(until_noon(shop, ("c1", 90, item)), home=campaign)  # says nothing of the stock
    assert not any(planned()) and cli("audience", item, "--home", campaign).returncode == 2
    int2ba.refresh(items=stock(shop), home=campaign)
    assert planned()[::2] == [True, True]


@pytest.mark.parametrize("then", [("rollback",), ("forget", "c5"), ("run", "--train", "none")])
def test_refreshed_stock_outlives_what_comes_next(campaign, shop, then):
    int2ba.refresh(items=stock(shop, "i2"), home=campaign)
    assert cli(*then, *shop.flags * (then[0] == "run"), "--home", campaign).returncode == 0
    assert int2ba.load(campaign).plan("c1", include=["i2"]).empty


def test_a_stock_file_of_zeros_changes_nothing_unless_it_is_accepted(home, shop):
    empty = stock(shop).assign(available=False)
    with pytest.raises(DataError, match="--accept stock"):
        int2ba.refresh(items=empty, home=home)
    assert len(int2ba.load(home).plan("c1")) == 20
    int2ba.refresh(items=empty, home=home, accept="stock")
    assert int2ba.load(home).plan("c1").empty and query(home, "from next_baskets")


def test_a_forget_in_between_is_not_undone(home, shop, monkeypatch):
    from int2ba.operations import refresh

    read = refresh._with_sales
    monkeypatch.setattr(
        refresh,
        "_with_sales",
        lambda *given: (cli("forget", "c123", "--home", home), read(*given))[1],
    )
    with pytest.raises(BusyError):
        int2ba.refresh(until_noon(shop, ("c123", 90, "i1")), home=home)
    monkeypatch.undo()
    int2ba.refresh(until_noon(shop, ("c123", 90, "i1"), ("c1", 90, "i1")), home=home)
    [file] = Path(home).glob("runs/*/fresh.arrow")
    assert b"c123" not in file.read_bytes()


def test_a_damaged_refresh_stops_nothing(home, shop):
    int2ba.refresh(items=stock(shop, "i2"), home=home)
    next(home.glob("runs/*/fresh.arrow")).write_bytes(b"")
    assert len(int2ba.load(home).plan("c1")) == 20
    int2ba.refresh(items=stock(shop, "i2"), home=home)
    assert int2ba.load(home).plan("c1", include=["i2"]).empty
