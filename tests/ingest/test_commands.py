"""`int2ba check` and `int2ba init`."""

import shutil
import tomllib
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import int2ba
from int2ba.cli.starter import write_starter
from int2ba.errors import UsageError
from int2ba.settings.loading import load_settings
from tests.commands import cold_cli
from tests.exports import INPUTS, expected_of, left_out_of, purchases, purchases_in, reading, write
from tests.shops import frame


@pytest.mark.slow
def test_check_as_a_process_prints_the_shops_days_whatever_the_machines_zone(monkeypatch):
    monkeypatch.setenv("TZ", "America/Los_Angeles")
    monkeypatch.setenv("INT2BA_TIME_ZONE", "Asia/Taipei")
    # A shift either way would move one of the two to another day.
    sales = pd.to_datetime(["2026-03-14 00:30+08:00", "2026-03-14 23:30+08:00"])
    pd.DataFrame({"user_id": "a", "item_id": "Müsli", "date": sales}).to_parquet("orders.parquet")
    checked = cold_cli("check", "--transactions", "orders.parquet", "--print", encoding="utf-8")
    assert (checked.returncode, checked.stdout.split()[1:]) == (0, ["a,2026-03-14,Müsli,2"])


@pytest.mark.slow
def test_check_prints_the_clean_rows_or_nothing(command, capfd):
    sample = INPUTS / "european_spreadsheet.csv"
    printed = command("check", "--transactions", sample, "--print")
    assert printed == sample.with_suffix(".expected").read_text("utf-8")
    with pytest.raises(int2ba.DataError, match="0 rows"):
        command("check", "--transactions", INPUTS / "header_only.csv", "--print")
    assert not capfd.readouterr().out


@pytest.mark.slow
def test_check_accounts_for_every_row_and_names_the_settings(command, caplog, tmp_path):
    write(
        "orders.csv",
        """Name,Email,Financial Status,Created at,Lineitem quantity,Lineitem name,Notes
        #1,ana@example.com,paid,2026-03-14,1,Tea,
        #1,ana@example.com,,2026-03-14,1,Tea,
        #2,bo@example.com,expired,2026-03-14,1,Tea,
        #2,bo@example.com,,2026-03-14,1,Jam,
        #3,walkin@example.com,paid,2026-03-15,1,Jam,
        #4,,paid,2026-03-15,1,Jam,
        #5,bo@example.com,zzz,2026-03-16,1,Jam,
        Total,,,,7,,""",
    )
    shown = " ".join(command("check", "--transactions", "orders.csv").split())
    for fact in (
        "Layout: Shopify orders",
        "Email user_id",
        "Not used: Notes",
        "Financial Status expired 1 left out: cancelled",
        "zzz 1 bought (a guess) To correct or confirm one, list it under [source]",
        "8 rows hold 2 purchases of 2 items by 2 customers, from 2026-03-14 to 2026-03-16",
        "Kept 3",
        "cancelled 2 row 3 of orders.csv",
        "no customer 2 row 5",
        "not a sale 1 row 8",
        "walkin@example.com 1 its name",
        'real_customers = ["walkin@example.com"]',
    ):
        assert fact in shown
    assert "does not know" in caplog.text and len(list(tmp_path.iterdir())) == 1


@pytest.mark.slow
def test_charges_are_told_by_how_they_sell_and_not_by_their_names(shop, command):
    random, lines = np.random.default_rng(0), shop.frame.replace({"i1": "CARRIAGE LANTERN"})
    visits = lines.drop_duplicates(["user_id", "purchased_at"])
    far = visits[visits.user_id.isin([f"c{n}" for n in range(40)])]
    some, few = visits.sample(frac=0.3, random_state=0), visits.sample(frac=0.05, random_state=1)
    litres = random.uniform(20, 60, len(few)).round(2)
    charges = [
        far.assign(item_id="A", quantity=2, amount=36.0),  # postage
        some.assign(item_id="B", quantity=1, amount=0.1),  # a bag
        few.assign(item_id="C", quantity=litres, amount=1.5 * litres),
        few.assign(
            item_id="D", quantity=1, amount=random.lognormal(1, 1, len(few)).round(2)
        ),  # tips
        few.assign(item_id="E", quantity=1, amount=0.0),  # a coupon
    ]
    pd.concat([lines, *charges]).to_parquet("orders.parquet")
    advice = tomllib.loads(command("check", "--transactions", "orders.parquet").splitlines()[-1])
    assert sorted(advice["ignore_items"]) == list("ABCDE")


def test_ignored_lines_are_left_out_by_id_or_name():
    lines = frame(("a", 0, "POST tip-5 tipple x? xy 17")).assign(
        description=[None] * 5 + ["Bag fee"]
    )
    lines.to_parquet("orders.parquet")
    with reading("orders.parquet", ignore_items=["post", "Tip-*", "x?", "bag fee"]) as (db, _):
        assert [row[2] for row in purchases_in(db)] == ["tipple", "xy"]
        assert left_out_of(db) == {"ignored item": 4}


@pytest.mark.parametrize(
    "name",
    [
        *("shopify_orders.csv", "square_items.csv", "phones_only_shopify.csv", "hive_folders"),
        *("grouped_report_quickbooks.csv", "nested_orders.jsonl", "renamed_listing_etsy.csv"),
    ],
)
def test_the_file_that_init_writes_reads_the_export_the_same(name, tmp_path):
    sample = INPUTS / name
    copy = shutil.copytree if sample.is_dir() else shutil.copy
    export = Path(copy(sample, f'o "r" é{sample.suffix}'))
    assert write_starter(export, None, tmp_path / "int2ba.toml") == (None, [])
    assert load_settings().source.transactions == export.absolute()
    assert "user_id" in load_settings().source.columns and purchases(None) == expected_of(sample)


def test_init_does_not_write_down_a_column_that_the_values_doubt(tmp_path):
    frame(*((f"k{n}", n, "tea") for n in range(120))).to_csv("orders.csv", index=False)
    assert (
        "new on every order" in write_starter(Path("orders.csv"), None, tmp_path / "int2ba.toml")[0]
    )
    with pytest.raises(int2ba.DataError, match="new on every order"):
        purchases(None)


def test_init_leaves_doubts_as_questions_and_overwrites_nothing(command):
    Path("orders.csv").write_text("Customer ID,Member ID,SKU,Date\na,b,milk,01/02/2026\n")
    assert "day-first or month-first" in cold_cli("init", "orders.csv").stdout
    text = Path("int2ba.toml").read_text()
    assert "user_id" not in tomllib.loads(text)["source"]["columns"]
    with pytest.raises(UsageError, match="exists"):
        command("init", "orders.csv")

    for answer in ('user_id = "Member ID"', "date_format"):
        text = text.replace(f"# {answer}", answer)
    Path("int2ba.toml").write_text(text)
    assert purchases(None) == [("b", "2026-02-01", "milk", 1)]


def test_init_runs_a_query_once_and_lists_its_columns_beside_a_question(tmp_path):
    write(
        "orders.sql",
        """attach 'runs.duckdb'; create table runs.only_once (n integer);
        select 'a' as "Member ID", 'milk' as sku, '01/02/2026' as date""",
    )
    assert "day-first" in write_starter(Path("orders.sql"), None, tmp_path / "int2ba.toml")[0]
    assert '# user_id = "Member ID"' in Path("int2ba.toml").read_text()


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_settings_file_as_windows_saves_it(encoding):
    Path("int2ba.toml").write_text(
        'Train = "Full"\r\n[Rules]\r\nBlocked_Items = ["Müsli", 17]\r\n', encoding
    )
    settings = load_settings()
    assert (settings.train, settings.rules.blocked_items) == ("full", ["Müsli", "17"])
