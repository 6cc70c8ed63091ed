"""Intentions, guests and small shops, as users meet them."""

import pandas as pd
import pytest

import int2ba
from benchmarks.synthetic import synthetic_shop
from int2ba.operations.rollback import Undo, rollback
from int2ba.settings.loading import load_settings
from tests.commands import cli
from tests.shops import day, frame, query

HEADINGS = """
    select case when in_basket then name else 'Also likely' end, list(item_name order by rank)
    from next_baskets join intentions using (intention) where user_id = '{}'
    group by all order by min(rank)"""


def test_the_tables_agree(first_night, shop):
    items = dict(query(first_night, "select item_id, intention from items"))
    names = dict(query(first_night, "select intention, name from intentions"))
    assert set(items) == set(shop.catalogue["item_id"].to_pylist())
    assert set(items.values()) - {None} == set(names) and len(set(names.values())) == len(names)
    planned = query(first_night, "select distinct item_id, intention from next_baskets")
    assert all(items[item] == intention for item, intention in planned)

    lines = shop.frame[shop.frame.purchased_at < day(90)]
    lines = lines.drop_duplicates(["user_id", "purchased_at", "item_id"])
    weight = lines.purchased_at.map(lambda on: 2 ** ((on - day(90)).days / 90))
    worth = weight.groupby([lines.user_id, lines.item_id.map(items)]).sum()
    for user, main in query(first_night, "select user_id, intentions from customers limit 50"):
        assert worth[user][main].tolist() == pytest.approx(worth[user].nlargest(3).tolist())


def test_show_groups_the_basket_by_intention(first_night):
    [(user,)] = query(first_night, "select arg_max(user_id, basket_size) from customers")
    groups = query(first_night, HEADINGS.format(user))
    shown = cli("show", user, "--home", first_night).stdout
    places = [
        shown.index(text)
        for name, items in groups
        for text in (f"{name}:", *(f"{item} " for item in items))
    ]
    assert len(groups) > 2 and places == sorted(places)


def test_so_does_the_report(first_night, page):
    page.goto((first_night / "report.html").as_uri())
    user = page.locator("h3").last.inner_text().split()[1]
    groups = query(first_night, HEADINGS.format(user))[:-1]
    cells = page.locator(".columns").last.locator(".heading, .planned").all_inner_texts()
    assert [text for text in cells if text != "Also likely"] == [
        text for name, items in groups for text in (name, *items)
    ]


@pytest.mark.slow
def test_a_full_training_keeps_numbers_and_names_whatever_the_seed(home, shop):
    before = query(home, "select intention, name from intentions")
    items = set(query(home, "select item_id, intention from items"))
    run = int2ba.run(**shop.files, as_of=day(99), home=home, train="full", seed=1).run
    assert run.chosen.model_version == "int2ba-000002"
    after = query(home, "select intention, name from intentions")
    assert len(set(before) & set(after)) >= 0.8 * len(before)
    assert len(items & set(query(home, "select item_id, intention from items"))) > 0.6 * len(items)


def test_the_items_table_says_why_an_item_is_not_planned_also_after_a_rollback():
    usual = [
        (f"c{n}", number, "milk wine rye tea") for n in range(30) for number in range(n % 3, 60, 3)
    ]
    purchases = frame(
        *usual, *((f"c{n}", number, "holly") for n in range(30) for number in range(n % 3, 30, 3))
    )
    items = pd.DataFrame({"item_id": ["milk", "wine", "rye", "tea", "holly", "kite"]})
    items = items.assign(
        category=items.item_id.str.title(), available=items.item_id.map({"rye": False})
    )
    why = {
        "wine": "blocked category",
        "rye": "unavailable",
        "holly": "stopped selling",
        "kite": "never sold",
        "milk": None,
    }
    for number, blocked in ((59, []), (60, ["tea"])):
        rules = {"blocked_categories": ["wine"], "blocked_items": blocked}
        home = int2ba.run(
            purchases, items, as_of=day(number), model="trend", rules=rules
        ).path.parent
        found = dict(query(home, "select item_id, why_not_planned from items"))
        assert found == why | {"tea": "blocked" if blocked else None}
        planned = query(home, "select distinct item_id from next_baskets")
        assert {item for (item,) in planned} == {item for item in found if not found[item]}
    rollback(load_settings(), Undo())
    assert dict(query(home, "select item_id, why_not_planned from items")) == found


def test_a_guest_is_planned_like_an_unknown_customer_and_their_cart_counts(first_night):
    planner = int2ba.load(first_night)
    for cart, source in (([], "trend"), (["i3", "i11"], "model")):
        guest, unknown = planner.plan(cart=cart), planner.plan("nobody", cart=cart)
        assert guest.user_id.isna().all() and set(guest.source) == {source}
        assert guest.drop(columns="user_id").equals(unknown.drop(columns="user_id"))
    # The synthetic shop gives item n to the customers of taste n % 8.
    for taste in (3, 6):
        plan = planner.plan(cart=[f"i{taste + 8}", f"i{taste + 16}"], k=6)
        assert sum(int(item[1:]) % 8 == taste for item in plan.item_id) >= 4


@pytest.mark.slow
def test_a_small_shop_gets_a_trained_and_personal_model():
    transactions, items = (table.to_pandas() for table in synthetic_shop(80, 300, days=100))
    results = int2ba.run(transactions, items)
    assert (results.run.trained.mode, results.run.chosen.source) == ("full", "model")
    top = results.next_baskets.query("rank <= 5")
    assert top.item_id.nunique() > 40

    compared = int2ba.evaluate(transactions, items, models=["anam", "int2ba"], nights=3)
    assert set(compared.model) == {"int2ba", "buy-again"}
    with pytest.raises(int2ba.DataError, match="anam needs 1,000 returning"):
        int2ba.evaluate(transactions, items, models=["trend"], against="anam", nights=3)
