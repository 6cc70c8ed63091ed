"""One set of rules, on the table, a computed plan and the fallback alike."""

from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

import int2ba
from int2ba.data.days import day_number
from int2ba.data.queries import Queries
from int2ba.models.baselines.counting import Popular, Trend
from int2ba.operations.forget import forget
from int2ba.operations.rollback import Undo, rollback
from int2ba.planning.bars import Bars
from int2ba.planning.calibration import Calibration
from int2ba.planning.exclusions import LINES
from int2ba.planning.planner import BasketPlanner
from int2ba.planning.rules import ONLY, Rules
from int2ba.settings.loading import load_settings
from tests.commands import cli
from tests.shops import day, frame, history_of, query

ITEMS = list("abcdefghijkl")
CATEGORY = dict(zip(ITEMS, [*"XXXXYYYZZ", None, None, None], strict=True))
some = st.sets(st.sampled_from(ITEMS))


@given(
    some.filter(bool),
    some,
    some,
    st.sets(st.sampled_from("XYZ?")),
    st.sets(st.sampled_from("XYZ?"), max_size=1),
    st.integers(0, 3),
    st.sampled_from(list(ONLY)),
    st.sampled_from([Trend, Popular]),
    st.integers(1, 14),
)
def test_rules_filter_the_unruled_order_and_leave_no_gap(
    own, blocked, barred, groups, shut, cap, only, model, k
):
    history = history_of(
        frame(("me", 0, " ".join(own)), *((f"o{n}", 1, " ".join(ITEMS[:n])) for n in range(1, 13))),
        pa.table({"item_id": ITEMS, "category": list(CATEGORY.values())}),
    )
    lines = [("me", item, None) for item in barred] + [
        ("me", None, group.lower()) for group in groups
    ]
    lines = pa.Table.from_pandas(
        pd.DataFrame([*lines, ("a", "a", None)], columns=LINES.names), LINES
    )
    bars = Bars(*(pa.array(ids, pa.large_string()) for ids in (blocked, shut)), exclusions=lines)
    rules = Rules.of(history, bars, np.zeros(len(ITEMS), np.bool_), cap, ONLY[only])
    groups |= shut
    groups |= {None} if groups else set()

    def planned(rules, k):
        planner = BasketPlanner(history, day_number(day(2)), model(), Calibration(), rules)
        bars = rules.excluded(np.array([rules.customers.find("me")]))
        asked = Queries.of_customers(history.baskets, np.array([0]), day_number(day(2)))
        plans = planner.plan(replace(asked, excluded=bars), k)
        return [row["item_id"] for row in plans.records(history)[0]]

    expected, taken = [], Counter()
    for item in planned(Rules.none(history), 12):
        wanted = {None: True, "repeats": item in own, "new": item not in own}[only]
        if wanted and item not in blocked | barred and CATEGORY[item] not in groups:
            taken[CATEGORY[item]] += 1
            if not cap or not CATEGORY[item] or taken[CATEGORY[item]] <= cap:
                expected.append(item)
    assert planned(rules, k) == expected[:k]


def every_path(home):
    """The table, then plans computed for a customer, with a cart, and for a stranger."""
    planner = int2ba.load(home)
    stored = pd.DataFrame(
        query(home, "select user_id, item_id from next_baskets"), columns=["user_id", "item_id"]
    )
    computed = [planner.plan("c1", k=21)[:20], planner.plan("c2", cart=["i5"]), planner.plan("new")]
    return [*(plans for _, plans in stored.groupby("user_id")), *computed]


def test_no_path_brings_a_hidden_item_back_and_each_is_refilled(home, shop):
    items = shop.catalogue.to_pandas().set_index("item_id")
    first, second = int2ba.load(home).plan("new").item_id[:2]
    items["available"] = np.where(items.index == first, "No", "yes")
    pd.DataFrame(
        {
            "Customer": ["c1", "new", "c1"],
            "SKU": ["i3", "i3", None],
            "Category": [None, None, "Department 4"],
        }
    ).to_csv("not.csv")
    rules = {
        "blocked_items": [second, "i9999"],
        "blocked_categories": ["category 1", "Department 2"],
    }
    rules |= {"max_per_category": 2, "exclusions": "not.csv"}
    run = int2ba.run(shop.transactions, items, as_of=day(90), home=home, rules=rules).run
    assert run.warnings == ['rules.blocked_items names "i9999", which matches nothing.']

    for plans in every_path(home):
        listed, user = items.loc[plans.item_id], plans.user_id.iloc[0]
        assert len(listed) == 20 and listed.category.value_counts().max() <= 2
        assert not {first, second, "Category 1", "Department 2"} & {
            *listed.index,
            *listed.category,
            *listed.department,
        }
        assert user not in ("c1", "new") or "i3" not in listed.index
        assert user != "c1" or "Department 4" not in set(listed.department)


@pytest.mark.parametrize("only", ["repeats", "new"])
@pytest.mark.slow
def test_repeats_only_and_new_only(home, shop, only):
    int2ba.run(
        **shop.files, as_of=day(90), home=home, rules={"only": only, "plan_stopped_items": True}
    )
    bought = shop.frame[shop.frame.purchased_at < day(90)].groupby("user_id").item_id.agg(set)
    for plans in every_path(home)[:-2]:
        own, listed = bought[plans.user_id.iloc[0]], set(plans.item_id)
        assert (len(listed & own), len(listed)) == (
            (min(20, len(own)),) * 2 if only == "repeats" else (0, 20)
        )
    assert len(int2ba.load(home).plan("new")) == (0 if only == "repeats" else 20)


def test_a_customer_with_nothing_left_is_counted_and_the_rest_publish(tmp_path):
    frame(("a", 0, "milk tea")).drop(columns="purchased_at").to_csv("not.csv")
    results = int2ba.run(frame(("a", 0, "milk"), ("b", 1, "tea")), rules={"exclusions": "not.csv"})
    assert results.run.planned.empty_plans == 1 and set(results.next_baskets.user_id) == {"b"}
    assert "no item" in cli("show", "a").stdout


def test_the_model_copes_when_every_item_is_blocked(home, shop):
    rules = {"blocked_items": shop.catalogue["item_id"].to_pylist()}
    assert int2ba.run(**shop.files, as_of=day(90), home=home, rules=rules).next_baskets.empty
    assert int2ba.load(home).plan("c1", cart=["i1"]).empty


@pytest.mark.parametrize(
    ("available", "planned"), [(None, {"milk", "slow"}), ("12", {"milk", "slow", "gone"})]
)
def test_an_item_that_plainly_stopped_selling_is_not_planned(available, planned):
    baskets = [
        (f"c{n}", d, "milk gone" if d < 30 else "milk") for n in range(12) for d in range(60)
    ]
    items = pd.DataFrame({"item_id": ["gone"], "available": [available]})
    results = int2ba.run(frame(*baskets, ("c0", 2, "slow"), ("c0", 20, "slow")), items)
    assert set(results.next_baskets.item_id) == planned


def test_an_availability_that_is_neither_yes_nor_no_is_refused():
    with pytest.raises(int2ba.DataError, match="row 1: soon"):
        int2ba.run(
            frame(("a", 0, "milk")), pd.DataFrame({"item_id": ["milk"], "available": ["soon"]})
        )


@pytest.mark.slow
def test_a_rollback_keeps_every_bar_and_the_latest_stock(home, shop):
    items = shop.catalogue.to_pandas().set_index("item_id")
    best = int2ba.load(home).plan("new").item_id[:5]
    first, second, sold_out, ignored, recalled = best
    own, other, *rest = int2ba.load(home).plan("c1").item_id.pipe(lambda ids: ids[~ids.isin(best)])
    moved = next(item for item in rest if items.department[item] != items.department[other])
    stock = items.assign(available=items.index != second)
    int2ba.run(shop.transactions, stock, as_of=day(91), home=home)
    barred = [own, None], [None, items.department[other].upper()]
    pd.DataFrame({"user_id": "c1", "item_id": barred[0], "category": barred[1]}).to_csv("not.csv")
    rules = {"blocked_items": [first], "exclusions": "not.csv"}
    grown = pd.concat([shop.frame, frame(("a", 91, "0-sorts-first"))])
    new_item = pd.DataFrame(
        {"category": "A", "department": "A"}, pd.Index(["0-sorts-first"], name="item_id")
    )
    items = pd.concat([items, new_item]).assign(available=lambda rows: rows.index != sold_out)
    items.loc[moved, "department"] = items.department[other]
    source = {"ignore_items": [ignored]}
    int2ba.run(grown, items, as_of=day(92), home=home, rules=rules, source=source)
    (home.parent / "int2ba.toml").write_text(f"[rules]\nblocked_items = ['{recalled}']")

    for number in (91, 90):
        assert cli("rollback", "--home", home).returncode == 0
        assert query(home, "select distinct as_of from next_baskets") == [(day(number),)]
        paths = every_path(home)
        assert second in set(paths[-1].item_id)
        for plans in paths:
            assert len(plans) == 20
            assert not {first, sold_out, ignored, recalled} & set(plans.item_id)
            if plans.user_id.iloc[0] == "c1":
                assert own not in set(plans.item_id)
                assert items.department[other] not in set(items.department[plans.item_id])
    sizes = "select user_id, count(*) from next_baskets where in_basket group by all order by all"
    assert query(home, sizes) == query(
        home, "select user_id, basket_size from customers order by all"
    )
    assert [path.name for path in (home / "runs").iterdir()] == ["000001.2"]


@pytest.mark.slow
def test_a_category_stays_blocked_when_its_items_drop_out_of_the_item_file(home, shop):
    items = shop.catalogue.to_pandas()
    hidden = items.category == "Category 0"
    assert int2ba.load(home).plan("new").item_id.isin(items.item_id[hidden]).any()
    night = {"home": home, "model": "trend", "rules": {"blocked_categories": "Category 0"}}
    for number in (91, 92):
        results = int2ba.run(shop.transactions, items[~hidden], as_of=day(number), **night)
        assert not results.next_baskets.item_id.isin(items.item_id[hidden]).any()
    with pytest.raises(int2ba.DataError, match="no item has a category"):
        int2ba.run(shop.transactions, **night)


@pytest.mark.slow
def test_buy_again_is_scored_under_the_same_rules_as_the_plans(shop):
    rules = {"blocked_categories": ["Department 0", "Department 1"]}
    for number in (90, 92):
        results = int2ba.run(**shop.files, as_of=day(number), model="buy-again", rules=rules)
    accuracy = results.table("accuracy")
    assert len(accuracy) == 2 and accuracy.ndcg_at_10.equals(accuracy.buy_again_ndcg_at_10)


def planned_on(number, purchases, items, **options):
    results = int2ba.run(purchases, items, as_of=day(number), model="trend", **options)
    return set(results.next_baskets.item_id), results.run.warnings


@pytest.mark.slow
def test_an_item_of_unknown_category_is_not_planned_while_one_is_blocked(shop):
    items = shop.catalogue.to_pandas()
    rules = {"blocked_categories": "Category 0"}
    items.loc[1, "category"] = None
    planned, [warning] = planned_on(90, shop.transactions, items.drop(2), rules=rules)
    assert not {"i0", "i1", "i2"} & planned and warning.startswith("2 of the items that sell")

    # A category that goes blank is remembered, whether it is the blocked one or not.
    items.loc[[0, 3], "category"] = None
    planned, _ = planned_on(91, shop.transactions, items, rules=rules)
    assert planned & {"i0", "i1", "i2", "i3"} == {"i2", "i3"}
    assert {"i0", "i1"} <= planned_on(91, shop.transactions, items)[0]


def test_renaming_a_blocked_category_stops_the_run(home, shop):
    items = shop.catalogue.to_pandas().replace({"Category 0": "Category zero"})
    with pytest.raises(int2ba.DataError, match="10 of them have another"):
        int2ba.run(shop.transactions, items, home=home, rules={"blocked_categories": "category 0"})


@pytest.mark.slow
def test_an_unavailable_item_stays_so_until_the_item_file_says_otherwise(shop):
    items = shop.catalogue.to_pandas().set_index("item_id")

    def night(items, **options):
        planned, warnings = planned_on(90, shop.transactions, items, **options)
        return planned & {"i0", "i1"}, sum("no longer says" in text for text in warnings)

    stocked = items.assign(available="yes")
    assert night(items.assign(available=~items.index.isin(["i0", "i1"]))) == (set(), 0)
    assert night(stocked.drop("i0")) == ({"i1"}, 1)
    assert night(stocked.drop("i0"), accept="stock") == ({"i1"}, 1)
    assert night(items) == night(None) == ({"i1"}, 1)
    assert night(items.assign(available=items.index.map({"i1": "no"}))) == ({"i0"}, 0)
    assert night(items.assign(available=None)) == ({"i0", "i1"}, 0)
    assert night(items.assign(available=items.index != "i1")) == ({"i0"}, 0)
    assert night(items.assign(available=None)) == ({"i0"}, 1)
    assert night(items, accept="stock") == ({"i0", "i1"}, 0)


@pytest.mark.slow
def test_bars_and_the_forgotten_follow_ids_that_lose_their_zeros(shop):
    plain = shop.frame.assign(
        user_id=shop.frame.user_id.str[1:], item_id=shop.frame.item_id.str[1:]
    )
    padded = plain.assign(user_id="00" + plain.user_id, item_id="00" + plain.item_id)
    barred = pd.DataFrame({"user_id": "002", "item_id": [str(n) for n in range(100)]})
    barred.to_csv("not.csv")
    night = {"model": "trend", "rules": {"blocked_items": ["001"], "exclusions": "not.csv"}}
    int2ba.run(padded, **night)
    forget(load_settings(), "003")
    plans = int2ba.run(plain, **night, accept="ids").next_baskets
    assert "3" not in set(plans.user_id) and "1" not in set(plans.item_id)
    assert set(plans.user_id) - set(plans.user_id[plans.item_id.isin(barred.item_id)]) == {"2"}


@pytest.mark.slow
def test_bars_and_a_forget_reach_the_older_spelling_through_a_rollback(shop):
    plain = shop.frame.assign(
        user_id=shop.frame.user_id.str[1:], item_id=shop.frame.item_id.str[1:]
    )
    int2ba.run(
        plain.assign(user_id="00" + plain.user_id, item_id="00" + plain.item_id), model="trend"
    )
    first, second, third = (item[2:] for item in int2ba.load().plan("002").item_id[:3])
    pd.DataFrame({"user_id": ["2"], "item_id": first}).to_csv("not.csv")
    rules = {"blocked_items": second, "exclusions": "not.csv"}
    stock = pd.DataFrame({"item_id": [third], "available": "no"})
    int2ba.run(plain, stock, model="trend", rules=rules, accept="ids")
    forget(load_settings(), "3")
    rollback(load_settings(), Undo())
    assert not query(Path("int2ba-home"), "from customers where user_id = '003'")
    assert not {first, second, third} & set(int2ba.load().plan("002").item_id.str[2:])


@pytest.mark.slow
def test_a_bar_follows_an_item_that_is_respelt_from_one_day_on_but_not_its_twin():
    purchases = frame(("a", 0, "007 08 09 9"), ("a", 1, "7 8 9 09"), ("b", 1, "tea"))
    stock = pd.DataFrame({"item_id": ["08"], "available": "no"})
    rules = {"blocked_items": ["007", "09"]}
    assert set(int2ba.run(purchases, stock, rules=rules).next_baskets.item_id) == {"9", "tea"}
    plans = int2ba.run(purchases, stock.assign(available="yes")).next_baskets
    assert {"8", "08"} < set(plans.item_id)


@pytest.mark.slow
def test_a_rollback_to_a_run_without_categories_bars_only_the_blocked_one():
    purchases = frame(("a", 0, "milk cigars 001 1"))
    int2ba.run(purchases[purchases.item_id != "001"])
    items = pd.DataFrame({"item_id": ["milk", "cigars", "1"], "category": ["A", "Tobacco", "A"]})
    night = {"rules": {"blocked_categories": "tobacco"}, "source": {"ignore_items": "001"}}
    assert set(int2ba.run(purchases, items, **night).next_baskets.item_id) == {"milk", "1"}
    rollback(load_settings(), Undo())
    assert set(int2ba.load().plan("a").item_id) & {"milk", "cigars"} == {"milk"}
