"""A whole night, through the Python API."""

import json
import re

import pandas as pd
import pytest

import int2ba
from int2ba.models.default import model as default
from tests.shops import day, frame, query

PLANS = "select * exclude (model_version) from next_baskets order by user_id, rank"


def test_every_customer_has_twenty_ranked_rows(first_night, shop):
    known = shop.frame[shop.frame.purchased_at < day(90)]
    assert query(
        first_night,
        """select count(*), bool_and(ok) from (
            select list(rank order by rank) = range(1, 21) and count(distinct item_id) = 20
                and bool_and(probability between 0 and 1 and as_of = '2025-04-01')
                and bool_and(source = 'model' and intention > 0 and item_name like 'Item %')
                and max(rank) filter (in_basket) = count(*) filter (in_basket) as ok
            from next_baskets group by user_id)""",
    ) == [(known.user_id.nunique(), True)]


def test_the_home_is_private(first_night):
    assert first_night.stat().st_mode & 0o077 == 0


def test_every_reason_is_true(first_night, shop):
    known = shop.frame[shop.frame.purchased_at < day(90)].merge(shop.catalogue.to_pandas())
    known["ago"] = [(day(90) - when).days for when in known.purchased_at]
    known = known.drop_duplicates(["user_id", "ago", "item_id"])
    own = known.groupby(["user_id", "item_id"]).ago.agg(list).to_dict()
    in_category = known.groupby(["user_id", "category"]).ago.nunique().to_dict()
    category = dict(zip(known.item_id, known.category, strict=True))
    sold = known.groupby("item_id").ago.agg(list).to_dict()
    words = {"once": "1", "twice": "2", "yesterday": "1", "every day": "every 1"}
    kinds = set()
    for user, item, reason in query(
        first_night, "select user_id, item_id, reason from next_baskets"
    ):
        digits = re.sub("|".join(words), lambda word: words[word[0]], reason)
        numbers, agos = [int(n) for n in re.findall(r"\d+", digits)], own.get((user, item), [])
        kinds.add(kind := reason.split()[0])
        assert (kind == "bought") == bool(agos)
        if kind == "bought":
            gap = [round((max(agos) - min(agos)) / (len(agos) - 1))] if len(agos) > 2 else []
            assert numbers == [len(agos), *gap, min(agos)]
        elif kind == "new":
            assert numbers == [in_category[user, category[item]]]
        elif kind == "selling":
            assert numbers == [sold[item].count(1), 1]
        else:
            assert numbers == [sum(ago <= 28 for ago in sold[item]), 28]
    assert kinds >= {"bought", "new", "in"}


def test_purchases_on_or_after_as_of_cannot_change_a_plan(first_night, shop, tmp_path):
    """The rows come in another order too, so this also shows that a seed repeats its plans."""
    past = shop.frame[shop.frame.purchased_at < day(90)].sample(frac=1, random_state=0)
    future = frame(*((f"c{n}", 90 + n % 3, "i1 0-brand-new") for n in range(500)))
    int2ba.run(
        pd.concat([future, past]), shop.items, as_of=day(90), home=tmp_path / "h", device="cpu"
    )
    assert query(tmp_path / "h", PLANS) == query(first_night, PLANS)


def test_loading_the_same_data_again_changes_nothing(home, shop, tmp_path):
    before = query(home, PLANS)
    for name in ("monday", "copy"):
        shop.frame.to_csv(tmp_path / f"{name}.csv", index=False)
    run = int2ba.run(tmp_path / "*.csv", shop.items, as_of=day(90), home=home, device="cpu").run
    assert run.trained.mode == "none"
    assert query(home, PLANS) == before


def test_a_later_night_fine_tunes_and_plans_new_customers_and_items(home, shop):
    launch = [(user, n, "0-new") for n in range(85, 99) for user in (f"c{n}", "c3", "newcomer")]
    results = int2ba.run(
        pd.concat([shop.frame, frame(*launch)]), shop.items, as_of=day(99), home=home
    )
    assert (results.run.trained.mode, results.run.chosen.decision) == ("finetune", "new")
    plans = results.next_baskets.set_index(["user_id", "rank"])
    assert plans.item_id["newcomer", 1] == "0-new"
    assert set(plans.item_id) <= {*shop.frame.item_id, "0-new"}
    manifest = json.loads(
        (home / "models" / results.run.chosen.model_version / "manifest.json").read_text()
    )
    assert manifest["parent"] == "int2ba-000001"
    assert manifest["trained_through"] < str(results.run.trained.held_out_from) < str(day(99))


@pytest.mark.parametrize(
    ("mode", "as_of", "training"),
    [("full", 91, "full"), ("none", 99, "none"), ("auto", 140, "full")],
)
@pytest.mark.slow
def test_training_modes(home, shop, mode, as_of, training):
    later = shop.frame.assign(purchased_at=shop.frame.purchased_at + (day(100) - day(0)))
    purchases = pd.concat([shop.frame, later])
    run = int2ba.run(purchases, shop.items, as_of=day(as_of), home=home, train=mode).run
    assert (run.trained.mode, run.chosen.source) == (training, "model")


def test_fine_tuning_needs_a_live_model(shop):
    with pytest.raises(int2ba.UsageError, match="no live model"):
        int2ba.run(**shop.files, train="finetune")


def test_an_earlier_day_than_the_published_one_is_refused(home, shop):
    with pytest.raises(int2ba.Int2BaError, match=r"already published.*evaluate"):
        int2ba.run(**shop.files, as_of=day(89), home=home)


def test_a_tiny_shop_gets_the_trend_fallback_and_keeps_its_ids():
    long = "1234567890123456789"
    purchases = frame(("a", 0, f"007 7 {long}0"), ("a", 7, "007"), ("b", 3, f"{long}1"))
    plans = int2ba.run(purchases).next_baskets
    assert set(plans.source) == {"trend"} and set(plans.as_of.dt.date) == {day(8)}
    assert sorted(plans.item_id[plans.user_id == "b"]) == ["007", f"{long}0", f"{long}1", "7"]
    assert plans.iloc[0][["item_id", "reason"]].tolist() == ["007", "bought twice, last yesterday"]


def test_ten_customers_with_one_item_each_and_a_null_price():
    purchases = frame(*((f"c{n}", 0, f"i{n}") for n in range(10))).assign(amount=[None, *range(9)])
    plans = int2ba.run(purchases).next_baskets
    assert len(plans) == 100 and plans.probability.between(0, 1).all()
    first = plans[plans["rank"] == 1]
    assert (first.user_id.str[1:] == first.item_id.str[1:]).all()


def test_training_that_blows_up_leaves_the_live_model(home, shop, monkeypatch):
    before = query(home, "from next_baskets")
    monkeypatch.setattr(default, "FINETUNE_RATE", 1e30)
    with pytest.raises(int2ba.Int2BaError, match="not finite"):
        int2ba.run(**shop.files, as_of=day(99), home=home)
    assert query(home, "from next_baskets") == before
    assert set(int2ba.load(home).plan("c1").model_version) == {"int2ba-000001"}


def test_a_folder_with_other_peoples_models_is_not_taken_as_a_home(shop, tmp_path):
    (tmp_path / "models" / "precious").mkdir(parents=True)
    with pytest.raises(int2ba.UsageError, match="not an Int2Ba home"):
        int2ba.run(**shop.files, home=tmp_path)
    assert (tmp_path / "models" / "precious").exists()


def test_the_customers_table(first_night, shop):
    known = shop.frame[shop.frame.purchased_at < day(90)].groupby("user_id").purchased_at
    assert query(
        first_night, "select user_id, baskets, last_visit from customers order by 1"
    ) == list(known.agg(["nunique", "max"]).itertuples(name=None))
    assert not query(
        first_night,
        """from customers join (select user_id, count(*) filter (in_basket) as planned
                                from next_baskets group by 1) using (user_id)
           where basket_size <> planned or visit_within_7_days not between 0 and 1
               or (visit_within_7_days >= 0.5) <> coalesce(expected_next_visit < as_of + 7, false)
        """,
    )


def test_the_intentions_table_describes_the_intentions_in_the_plans(first_night):
    rows = query(
        first_night, "select intention, share_of_purchases, categories, items from intentions"
    )
    planned = query(first_night, "select distinct intention, item_name from next_baskets")
    assert {row[0] for row in rows} == {row[0] for row in planned}
    assert sum(row[1] for row in rows) == pytest.approx(1, abs=1e-3)
    assert all(
        categories and (number, items[0]) in planned for number, _, categories, items in rows
    )


@pytest.mark.parametrize("name", ["int2ba-paper", "anam", "tifu-knn", "popular"])
@pytest.mark.slow
def test_another_model_does_the_whole_job(shop, name):
    for number in (90, 95):
        results = int2ba.run(**shop.files, as_of=day(number), model=name)
    assert (
        results.run.chosen.model_version.startswith(name) and results.run.chosen.source == "model"
    )
    assert results.run.trained.mode == ("finetune" if name in ("int2ba-paper", "anam") else "none")
    planner = int2ba.load()
    pd.testing.assert_frame_equal(planner.plan("c1", k=21)[:20], planner.plan("c1"), atol=1e-4)
    assert len(planner.plan("new", cart=["i1"], history=frame(("new", 94, "i2")))) == 20


def test_odd_characters_in_paths(tmp_path):
    folder = tmp_path / "Ann's [shöp] ${x}%20#"
    folder.mkdir()
    for name in ("orders.csv", "orders.parquet"):
        getattr(frame(("a", 0, "milk")), f"to_{name[7:]}")(folder / name)
        assert len(int2ba.run(folder / name, home=folder / "home").next_baskets) == 1
