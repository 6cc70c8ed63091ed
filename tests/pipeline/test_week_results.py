"""`due`, `lists`, `customers`, audiences and `include`, as users reach them."""

from pathlib import Path

import pandas as pd
import pytest

import int2ba
from benchmarks.synthetic import synthetic_shop
from int2ba.errors import DataError, UsageError
from int2ba.ingest.sensitive import kind_of
from int2ba.settings.loading import load_settings
from tests.commands import cli
from tests.shops import CAMPAIGN, day, frame, query

ROWS = "user_id, rank, item_id, probability, reason"


def bought(shop, first, last):
    lines = shop.frame[shop.frame.purchased_at.between(day(first), day(last))]
    return lines.groupby(["user_id", "item_id"]).purchased_at.nunique()


def test_due_adds_up_to_what_is_then_bought_and_accuracy_says_so_a_week_later(home, shop):
    due = pd.DataFrame(query(home, f"select {ROWS} from due"), columns=ROWS.split(", "))
    pairs = pd.MultiIndex.from_frame(due[["user_id", "item_id"]])
    hits, times = pairs.isin(bought(shop, 90, 96).index).sum(), bought(shop, 0, 89)[pairs]
    assert due.probability.sum() == pytest.approx(hits, rel=0.25) and times.min() == 2
    said = due.reason.str.replace("twice", "2 times").str.extract(r"bought (\d+) times")[0]
    assert said.astype(int).tolist() == times.tolist()
    assert not query(
        home, "from due join customers using (user_id) where probability > visit_within_7_days"
    )

    for number in (93, 94, 95, 97):  # more runs than are kept
        int2ba.run(**shop.files, as_of=day(number), home=home, train="none")
    [row] = query(home, "select day, due_expected, due_bought from accuracy where due_bought > 0")
    assert row == (day(90), pytest.approx(due.probability.sum(), abs=0.1), hits)


def test_a_wholesaler_can_have_more_than_twenty_due(tmp_path):
    items = " ".join(f"i{n}" for n in range(60))
    purchases = frame(*(("a", number, items) for number in (0, 7, 14))).assign(quantity=0.35)
    due = int2ba.run(purchases, home=tmp_path / "home", due={"top": 50}).table("due")
    assert due["rank"].tolist() == [*range(1, 51)] and set(due.usual_quantity) == {0.35}


def test_expected_spend_is_near_what_four_weeks_bring(first_night, shop):
    [(spend,)] = query(first_night, "select sum(expected_spend_28_days) from customers")
    lines = shop.frame[shop.frame.purchased_at.between(day(62), day(89))]
    assert spend == pytest.approx(lines.amount.sum(), rel=0.2)


def test_a_list_is_the_table_under_its_own_rules_and_changes_no_other(campaign_night, home, shop):
    def rows(home, table):
        return query(home, f"select {ROWS} from {table} order by user_id, rank")

    assert rows(campaign_night, "next_baskets") == rows(home, "next_baskets")
    night = {"as_of": day(90), "home": home, "train": "none"}
    int2ba.run(**shop.files, **night, rules=CAMPAIGN["lists"]["mail"])
    assert rows(campaign_night, "lists where list = 'mail'") == rows(home, "next_baskets")
    reminded, due = (
        {(user, item) for user, _, item, *_ in rows(campaign_night, table)}
        for table in ("lists where list = 'reminder'", "due")
    )
    assert reminded >= {pair for pair in due if pair[1] != "i1"} != due
    assert "i1" not in {item for _, item in reminded}


@pytest.mark.parametrize("name", ["mail", "reminder"])
def test_a_request_for_a_list_keeps_its_rules_on_every_path(campaign_night, name):
    planner = int2ba.load(campaign_night)
    listed = f"from lists where list = '{name}' and user_id = 'c1' order by rank"
    table = [item for (item,) in query(campaign_night, f"select item_id {listed}")]
    assert planner.plan("c1", list=name.upper()).item_id.tolist() == table != []
    assert planner.plan("c1", list=name, exclude=["no such item"]).item_id.tolist() == table
    barred = {"mail": "i0", "reminder": "i1"}[name]
    for user in ("c1", "a stranger", None):
        for asked in ({"k": 100}, {"cart": table[:1]}, {"include": ["i0", "i1", "i2"]}):
            assert {barred, *asked.get("cart", [])}.isdisjoint(
                planner.plan(user, list=name, **asked).item_id
            )


def test_a_lists_own_exclusions_outlive_a_rollback_and_go_with_forget(campaign, shop):
    [(item,)] = query(campaign, "select item_id from lists where user_id = 'c1' limit 1")
    Path("not.csv").write_text(f"user_id,item_id\nc1,{item}\nonly.here@example.com,i2\n")
    lists = {"mail": {"exclusions": "not.csv"}, "web": {"only": "new"}}
    int2ba.run(**shop.files, as_of=day(91), home=campaign, train="none", lists=lists)
    assert cli("rollback", "--home", campaign).returncode == 0
    assert query(campaign, "select distinct list, as_of from lists order by 1") == [
        (name, day(90)) for name in ("mail", "reminder", "web")
    ]
    pair = f"user_id = 'c1' and item_id = '{item}'"
    assert not query(campaign, f"from lists where list = 'mail' and {pair}")
    assert query(campaign, f"from next_baskets where {pair}") and query(campaign, "from due")

    others = (
        query(campaign, "from lists where user_id <> 'c123'"),
        query(campaign, "from due where user_id <> 'c123'"),
    )
    int2ba.refresh(pd.concat([shop.frame, frame(("c123", 90, "i1"))]).fillna(1), home=campaign)
    for user in ("only.here@example.com", "c123"):
        assert cli("forget", user, "--home", campaign).returncode == 0
        assert [
            p
            for p in campaign.glob("runs/**/*.*")
            if p.is_file() and user.encode() in p.read_bytes()
        ] == []
    assert others == (query(campaign, "from lists"), query(campaign, "from due"))


def test_renaming_a_category_that_a_list_bars_stops_the_night(campaign, shop):
    renamed = shop.catalogue.to_pandas().replace({"category": {"Category 0": "Smokes"}})
    with pytest.raises(DataError, match="renamed"):
        int2ba.run(shop.transactions, renamed, as_of=day(91), home=campaign, **CAMPAIGN)


def test_a_shop_of_a_few_days_has_no_week_to_learn_from_and_still_answers(tmp_path):
    days = (table.to_pandas() for table in synthetic_shop(100, 300, days=6))
    results = int2ba.run(*days, home=tmp_path / "home", model="int2ba")
    assert (
        results.run.trained.mode == "full" and results.table("due").probability.between(0, 1).all()
    )
    assert len(int2ba.load(tmp_path / "home").audience("i299", 5)) == 5


def test_include_ranks_just_those_items_as_the_table_does(first_night):
    planner = int2ba.load(first_night)
    table = planner.plan("c1").item_id.tolist()
    flyer = [table[9], "i299", table[0], "no such item", table[0]]
    assert planner.plan("c1", include=flyer).item_id.tolist() == [table[0], table[9], "i299"]
    assert planner.plan("c1", include=[]).empty and planner.plan(include=["no such item"]).empty
    everything = planner.plan("c1", k=100, include=[f"i{n}" for n in range(10_000)])
    assert len(everything) == 100 and everything.item_id[0] == table[0]


def test_an_audience_keeps_the_rules_and_leaves_the_control_group_out(campaign_night, shop):
    planner = int2ba.load(campaign_night)
    rest = {
        user
        for (user,) in query(campaign_night, "select user_id from customers where not in_control")
    }
    buyers = set(bought(shop, 0, 89).xs("i8", level="item_id").index)
    found = {only: planner.audience("i8", 1000, only) for only in (None, "new", "repeats")}
    assert [set(rows.user_id) for rows in found.values()] == [rest, rest - buyers, rest & buyers]
    due = query(
        campaign_night,
        """select user_id, probability from due join customers using (user_id)
           where item_id = 'i8' and not in_control""",
    )
    chances = found[None].set_index("user_id").probability
    assert chances[[user for user, _ in due]].tolist() == pytest.approx(
        [p for _, p in due], rel=0.05
    )
    # Two of one category, where the list takes one of a kind.
    assert set(planner.audience(["i0", "i1", "i9"], 3, list="mail").item_id) == {"i1", "i9"}
    for asked, cause in (
        ({"items": "i0", "list": "mail"}, "bar i0"),
        ({"items": "Item 1"}, "no item"),
    ):
        with pytest.raises(UsageError, match=cause):
            planner.audience(**asked)


def test_the_audience_command_prints_or_writes(campaign_night):
    asked = ("audience", "i8", "i3", "--top", 4, "--home", campaign_night)
    assert cli(*asked, "--output", "who.parquet").returncode == 0
    rows, shown = pd.read_parquet("who.parquet"), cli(*asked).stdout
    assert rows.item_id.tolist() == ["i3"] * 4 + ["i8"] * 4 and all(r in shown for r in rows.reason)
    assert cli(*asked, "--output", "braze.csv", "--for", "braze").returncode == 0
    assert sorted(pd.read_csv("braze.csv").external_id) == sorted(set(rows.user_id))


@pytest.mark.parametrize(
    "text", ['[lists."my list"]', '[lists.a]\nfrom = "due"\nonly = "new"', "[control]\nshare = 10"]
)
def test_settings_that_cannot_work_are_refused(text):
    Path("int2ba.toml").write_text(text)
    with pytest.raises(UsageError, match=r"lists\.|control\.share"):
        load_settings()


@pytest.mark.parametrize(
    ("kind", "labels"),
    [
        ("tobacco", "CIGARETTES|Tobacco other|E-cigs & vapes|Tabakwaren"),
        ("alcohol", "BEERS/ALES|Domestic wine|Spirits|Bières|Rotwein|Vinos|Value glass wine"),
        ("alcohol", "Gluten free beer|Cream liqueurs|Bag in box wine|Duty free spirits"),
        ("intimate", "FAMILY PLANNING|Feminine hygiene|Adult incontinence|Préservatifs"),
        ("fuel", "FUEL|KIOSK-GAS|Petrol"),
        (
            None,
            "Root beer|Wine vinegar|Wine glasses|Alcohol-free beer|Licorice|Schwein|Ginger|Sale",
        ),
        (None, "Charcoal and lighter fuel|Smoked fish|Adult cereal|Unisex|Kale|Drums|Vinyl"),
    ],
)
def test_what_a_mail_should_leave_out_is_known_by_its_label(kind, labels):
    assert {label: kind_of(label) for label in labels.split("|")} == dict.fromkeys(
        labels.split("|"), kind
    )


@pytest.mark.slow
def test_check_points_them_out_and_init_writes_a_mail_list_without_them():
    kinds = {"a": 'Wine "red"', "b": "Tobacco", "c": "Milk", "d": "Milk", "e": "Bread"}
    purchases = frame(*((f"c{n}", number, "a b c d e") for n in range(3) for number in (0, 5)))
    purchases.assign(category=purchases.item_id.map(kinds)).to_csv("orders.csv", index=False)
    advice = cli("check", "--transactions", "orders.csv").stdout.rpartition("int2ba.toml:\n")[2]
    Path("advised.toml").write_text(advice)
    assert "tobacco (1), alcohol (1)" in cli("init", "orders.csv").stdout
    assert load_settings().lists == load_settings("advised.toml").lists
    assert "in a mail" not in cli("check").stdout
    mailed = int2ba.run().table("lists").query("user_id == 'c0'")
    assert sorted(mailed.item_id.map(kinds)) == ["Bread", "Milk"]
