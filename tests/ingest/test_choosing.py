"""Columns and customers, judged by their values."""

from collections import Counter

import numpy as np
import pandas as pd
import pytest

import int2ba
from int2ba import DataError
from int2ba.data.history import History
from int2ba.ingest import staging
from int2ba.pipeline.job import trial_run
from int2ba.settings.loading import load_settings
from int2ba.store.forgotten import Forgotten
from tests.exports import bought, brief, purchases, reading, write
from tests.shops import day


@pytest.fixture(scope="module")
def till(shop):
    """The usual shop, with the ids that a till or a database would add."""
    lines = shop.frame.sort_values(["purchased_at", "user_id"])[:6000]
    receipt = lines.groupby(["purchased_at", "user_id"]).ngroup()
    return pd.DataFrame(
        {
            "date": lines.purchased_at,
            "receipt": receipt + 1,
            "person": lines.user_id,
            "goods": lines.item_id,
            "clerk": receipt % 5,
            "per_order": "k" + receipt.astype(str),
            "per_line": np.arange(len(lines)) + 9000,
            "line_number": lines.groupby(receipt).cumcount() + 1,
        }
    )


def purchases_of(till):
    lines = Counter(zip(till.person, map(str, till.date), till.goods, strict=True))
    return sorted((*key, count) for key, count in lines.items())


def export(till, **columns):
    till[["date", "receipt"]].assign(**{name: till[of] for name, of in columns.items()}).to_csv(
        "orders.csv", index=False
    )
    return "orders.csv"


@pytest.mark.parametrize(
    "columns",
    [
        {"user_id": "clerk", "customer_id": "person", "sku": "goods"},
        {"user_id": "clerk", "customer": "person", "sku": "goods"},
        {"customer_id": "per_order", "customer_unique_id": "person", "sku": "goods"},
        {"customer_id": "per_order", "email": "person", "sku": "goods"},
        {"customer_id": "person", "item_id": "per_line", "sku": "goods"},
        {"customer_id": "person", "item_no": "line_number", "product": "goods"},
        {"customer_id": "person", "member_id": "person", "sku": "goods"},
    ],
    ids=lambda columns: " ".join(columns),
)
def test_values_settle_it(till, columns, monkeypatch):
    monkeypatch.setattr(staging, "FIRST_ROWS", 3000)
    assert purchases(export(till, **columns)) == purchases_of(till)


@pytest.mark.parametrize(
    ("columns", "question", "answer"),
    [
        ({"user_id": "clerk", "sku": "goods"}, "only 5 values", {"user_id": "user_id"}),
        ({"client": "per_order", "sku": "goods"}, "new on every order", {"user_id": "client"}),
        (
            {"client": "per_order", "client_name": "person", "sku": "goods"},
            "new on every order",
            {"user_id": "client name"},
        ),
        ({"client": "person", "item_id": "per_line"}, "new on every line", {"item_id": "item_id"}),
        ({"client": "person", "item": "line_number"}, "numbers the lines", {"item_id": "item"}),
    ],
)
def test_a_column_that_is_not_what_it_says_is_a_question(till, columns, question, answer):
    with pytest.raises(DataError, match=rf"{question}.*source\.columns\.{next(iter(answer))}"):
        purchases(export(till, **columns))
    assert purchases("orders.csv", columns=answer)


def test_one_user_on_every_order_is_a_question_even_in_a_short_file():
    with pytest.raises(DataError, match="the same on every order"):
        bought("user_id,order_id,sku,date\n2,1,TEA,2026-03-14\n2,2,JAM,2026-03-14")


def test_the_first_rows_of_a_large_shop_do_not_condemn_a_column(till, monkeypatch):
    first_visits = till.sort_values("date").drop_duplicates("person")
    monkeypatch.setattr(staging, "FIRST_ROWS", len(first_visits))
    assert purchases(export(pd.concat([first_visits, till]), user_id="person", sku="goods"))


def test_a_small_file_follows_the_large_one_beside_it(till):
    export(till, user_id="clerk", customer_id="person", sku="goods")
    write("more.csv", "user_id;customer_id;sku;date\n1;zed;TEA;2026-03-14")
    assert purchases("*.csv") == [*purchases_of(till), ("zed", "2026-03-14", "TEA", 1)]


def test_an_id_that_most_customers_lack_is_a_question(till):
    some = till.assign(account=till.person.where(till.person.str.endswith("7"), "0"))
    with pytest.raises(DataError, match=r'"customer_id" or "email": a fifth or more'):
        purchases(export(some, customer_id="account", email="person", sku="goods"))


def test_a_shop_of_nearly_all_guests_must_say_so(till):
    some = till.assign(person=till.person.where(till.receipt % 100 == 0, "WALK-IN"))
    with pytest.raises(DataError, match=r"of 6,000 rows.*mostly_guests"):
        purchases(export(some, customer="person", sku="goods"))
    assert purchases("orders.csv", mostly_guests=True)


@pytest.mark.parametrize(
    "name", ["Qty Sold", "Count", "Menge", "Quantité", "Quantity (net)", "line.qty"]
)
def test_a_column_that_looks_like_the_quantity_is_it(name):
    assert bought(f"customer,sku,date,{name},Stock qty\nana,TEA,2026-03-14,3,90") == "ana 14 TEA 3"


@pytest.mark.parametrize("names", ["Pack qty,Note", "No. of items,Note", "Qty A,Qty B"])
def test_a_doubtful_quantity_is_a_question(names):
    rows = f"customer,sku,date,{names}\nana,TEA,2026-03-14,3,4"
    with pytest.raises(DataError, match=r"source\.columns\.quantity"):
        bought(rows)
    assert bought(rows, columns={"quantity": ""}) == "ana 14 TEA 1"


def stand_ins(lines, **source):
    lines.to_csv("orders.csv", index=False)
    with reading("orders.csv", **source) as (db, _):
        found = dict(db.sql("select user_id, found_by from stand_ins").fetchall())
        assert not found.keys() & {
            user for (user,) in db.sql("select user_id from purchases").fetchall()
        }
        return found


@pytest.mark.parametrize("visits", [["receipt"], ["time"], []], ids=str)
@pytest.mark.parametrize("name", ["0", "H-4411"])
def test_a_stand_in_is_found_by_its_pace(till, name, visits):
    cafe = till.assign(
        customer=till.person.where(till.receipt % 2 == 0, name),
        sku=till.goods,
        time=[f"{8 + n % 9}:{n * 7 % 60:02}" for n in till.receipt],
    )[["customer", "sku", "date", *visits]]
    assert stand_ins(cafe) == {name: "pace"}


def test_the_settings_overrule_the_pace_and_name_other_stand_ins(till):
    cafe = till.assign(customer=till.person.where(till.receipt % 2 == 0, "0"), sku=till.goods)[
        ["customer", "sku", "date", "receipt"]
    ]
    assert stand_ins(cafe, real_customers="0", stand_ins=["c2"]) == {"c2": "setting"}


def test_a_real_customer_0_and_a_daily_wholesale_account_stay(till):
    lines = till.assign(customer=till.person.replace({"c1": "0"}), sku=till.goods)[
        ["customer", "sku", "date", "receipt"]
    ]
    daily = [("trade", f"i{item}", day(n), 90_000 + n) for n in range(30) for item in range(80)]
    lines = pd.concat([lines, pd.DataFrame(daily, columns=lines.columns)])
    assert stand_ins(lines) == {}
    # Nor does it matter if the "receipt" is really a line's id.
    assert (
        stand_ins(lines[lines.customer != "trade"].assign(receipt=lambda rows: range(len(rows))))
        == {}
    )


def test_stand_ins_are_found_by_their_names_and_by_the_people_behind_them():
    names = ["Walk-in Customer", "GUEST", "Cash Sale", "n/a", "-1", "noemail@example.com"]
    people = ["Guest House Ltd", "Cash & Carry", "NA", "0", "Walker", "张三", "Иван"]
    rows = "".join(f"{name},TEA,2026-03-14\n" for name in names + people)
    assert [row[0] for row in purchases(write("a.csv", "customer,sku,date\n" + rows))] == sorted(
        people
    )
    rows = "0,a@b.co,TEA,2026-03-14\n0,b@b.co,TEA,2026-03-14\n7,c@b.co,JAM,2026-03-14"
    columns = {"user_id": "customer_id"}
    assert bought(f"customer_id,email,sku,date\n{rows}", columns=columns) == "7 14 JAM 1"
    rows = "1,Walk-in Customer,TEA,2026-03-14\n2,,TEA,2026-03-14\n3,N/A,TEA,2026-03-14"
    assert bought(f"customer_id,customer_name,sku,date\n{rows}") == "2 14 TEA 1, 3 14 TEA 1"
    for other, right in (("50231", ""), ("1", "0 14 TEA 3, ")):
        rows = "0,TEA,2026-03-14\n" * 3 + f"{other},JAM,2026-03-14"
        assert bought(f"customer,sku,date\n{rows}") == f"{right}{other} 14 JAM 1"


def test_a_customer_that_pandas_wrote_as_a_float_is_the_same_and_stays_forgotten():
    rows, forgotten = "customer,sku,date\n501.0,TEA,2026-03-14\n501,TEA,2026-03-14", Forgotten()
    assert bought(rows) == "501 14 TEA 2"
    forgotten.add("501.0")
    assert bought(rows, forgotten=forgotten) == ""


def test_files_that_go_by_different_kinds_of_id_are_a_question():
    write("all/till.csv", "customer_id,email,sku,date\n7,a@b.co,TEA,2026-03-14")
    write("all/web.csv", "email,sku,date\na@b.co,JAM,2026-03-14")
    with pytest.raises(DataError, match=r'"customer_id" or "email", which web\.csv goes by'):
        purchases("all")
    assert len({row[0] for row in purchases("all", columns={"user_id": "email"})}) == 1


PHONES = """email,phone,sku,date
    ,+1 555-0100,TEA,2026-03-14
    ana@example.com,+15550100,JAM,2026-03-15
    ana@example.com,,OAT,2026-03-16
    ,+15550101,TEA,2026-03-14"""


def test_someone_without_an_address_goes_by_their_phone():
    ana = "ana@example.com 14 TEA 1, ana@example.com 15 JAM 1, ana@example.com 16 OAT 1"
    assert bought(PHONES) == f"+15550101 14 TEA 1, {ana}"
    assert bought(PHONES, columns={"phone": ""}) == ana.partition(", ")[2]


@pytest.mark.parametrize("known_as", ["ana@example.com", "+15550100"])
def test_the_forgotten_do_not_come_back_by_their_other_contact(known_as):
    forgotten = Forgotten()
    forgotten.add(known_as)
    assert bought(PHONES, forgotten=forgotten) == "+15550101 14 TEA 1"


def test_a_line_without_an_id_takes_the_only_one_that_its_name_has():
    rows = """customer,date,sku,item name,variant
        a,2026-03-14,,Tea,
        a,2026-03-15,T1,Tea,
        b,2026-03-14,N/A,Tee,
        b,2026-03-15,S,Tee,
        b,2026-03-16,M,Tee,
        c,2026-03-14,,Latte,Large
        c,2026-03-15,L-S,Latte,Small
        d,2026-03-14,0,Old jam,
        d,2026-03-15,0,Old tea,"""
    assert bought(rows) == (
        "a 14 T1 1, a 15 T1 1, b 14 Tee 1, b 15 S 1, b 16 M 1, c 14 Latte 1, c 15 L-S 1, "
        "d 14 Old jam 1, d 15 Old tea 1"
    )


def test_an_older_export_from_before_the_skus_is_replaced_all_the_same():
    write("all/1.csv", "customer,date,item\na,2026-03-14,Tea", age=1)
    write("all/2.csv", "customer,date,item,sku\na,2026-03-14,Tea,T1", age=2)
    assert brief(purchases("all")) == "a 14 T1 1"


@pytest.mark.slow
def test_a_word_for_nothing_is_no_category_unless_a_rule_bars_it():
    labels = ["None"] * 4 + ["Uncategorized", "Tea", "Tea"]
    lines = pd.DataFrame(
        {"user_id": "a", "item_id": list("abcdefg"), "date": "2026-03-14", "category": labels}
    )
    planned = int2ba.run(lines, rules={"max_per_category": 1}).next_baskets.item_id
    assert sorted(planned) == list("abcdef")
    results = int2ba.run(lines, rules={"blocked_categories": ["uncategorized"]})
    assert sorted(results.next_baskets.item_id) == ["f", "g"]
    assert not any("matches nothing" in warning for warning in results.run.warnings)


def test_the_item_files_word_for_nothing_gives_way_to_the_exports_category():
    source = {
        "transactions": write("a.csv", "user_id,sku,date,category\na,T,2026-03-14,Tea"),
        "items": write("b.csv", "sku,category,brand\nT,N/A,-"),
    }
    with trial_run(load_settings(source=source), ["extract"]) as trial:
        [item] = History.load(trial.folder.history).catalogue.table.to_pylist()
    assert (item["category"], item["brand"]) == ("Tea", None)
