"""Sources of many files: folders, partitions, JSON, and orders apart from their lines."""

import gzip
import json
import os
from datetime import date, timedelta
from pathlib import Path

import pandas as pd
import pytest

from int2ba import DataError
from tests.exports import brief, left_out_of, purchases, purchases_in, reading, workbook, write

HEADER = "customer,sku,date,qty"


def test_a_file_for_each_channel_adds_up():
    write("all/web.csv", f"{HEADER},channel\nana,TEA,2026-03-14,1,web\nana,JAM,2026-03-14,1,web")
    write("all/till.csv", f"{HEADER},channel\nana,TEA,2026-03-14,2,till")
    assert brief(purchases("all")) == "ana 14 JAM 1, ana 14 TEA 3"


@pytest.mark.parametrize(
    ("newer", "quantity"),
    [("2026-03-14 15:00", 3), ("14/03/2026 9:00 AM", 2), ("2026-03-14", 2)],
)
def test_without_order_numbers_the_time_tells_a_second_visit_from_a_second_export(newer, quantity):
    write("all/b.csv", f"{HEADER}\nana,TEA,2026-03-14 09:00:41,1", age=1)
    write("all/a.csv", f"{HEADER}\nana,TEA,{newer},2", age=2)
    assert brief(purchases("all")) == f"ana 14 TEA {quantity}"


def test_a_newer_export_cancels_a_line_and_a_view_does_not():
    write(
        "all/1.csv",
        f"{HEADER},order no\nana,TEA,2026-03-14,1,0041\nana,JAM,2026-03-14,1,0042",
        age=1,
    )
    write("all/2.csv", f"{HEADER},order no,status\nana,TEA,2026-03-14,1,#41,cancelled", age=2)
    write("all/3.csv", "customer,sku,date,event\nana,JAM,2026-03-14,view", age=3)
    with reading("all") as (db, _):
        assert brief(purchases_in(db)) == "ana 14 JAM 1"
        assert left_out_of(db) == {"replaced by a newer file": 1, "cancelled": 1, "not a sale": 1}


@pytest.mark.parametrize(
    ("first", "second", "quantity"),
    [
        ("part-00000-ab12-c000.csv", "part-00001-ab12-c000.csv", 2),
        ("part-00000-ab12-c000.csv", "part-00000-cd34-c000.csv", 1),  # a later job
        ("monday/part-00000.csv", "tuesday/part-00001.csv", 1),
        ("data_0.csv", "data_1.csv", 2),
        ("part.0.parquet", "part.1.parquet", 2),
        ("data_20260314.parquet", "data_20260315.parquet", 1),
        ("orders (1).csv", "orders (2).csv", 1),
    ],
)
def test_only_the_parts_of_one_job_can_share_a_line(first, second, quantity):
    line = pd.DataFrame({"customer": ["ana"], "sku": "TEA", "date": "2026-03-14"})
    for path in (Path("all", first), Path("all", second)):
        path.parent.mkdir(parents=True, exist_ok=True)
        (line.to_csv if path.suffix == ".csv" else line.to_parquet)(path, index=False)
    assert brief(purchases("all")) == f"ana 14 TEA {quantity}"
    if quantity > 1:
        os.utime(Path("all", first), (0, 0))  # left from an earlier night
        assert brief(purchases("all")) == "ana 14 TEA 1"


def test_a_folder_of_returns_or_abandoned_carts_holds_no_purchases():
    for name in ("sales/03.csv", "returns/03.csv", "abandoned_checkouts.csv"):
        write(f"all/{name}", f"{HEADER}\nana,TEA,2026-03-14,{3 if 'sales' in name else 1}")
    os.utime("all/sales/03.csv", (0, 0))
    assert brief(purchases("all")) == "ana 14 TEA 2"


def test_a_folder_leaves_out_what_is_not_purchases_and_refuses_what_does_not_fit():
    write("all/orders.csv", f"{HEADER}\nana,TEA,2026-03-14,1")
    write("all/items.csv", "sku,category\nTEA,drinks")
    for name in ("_SUCCESS", ".orders.csv.crc", "README.txt", "_temporary/0/part-00000.csv"):
        write(f"all/{name}", "Written by a job")
    Path("all/sunday.csv").touch()
    with reading("all", items="all/items.csv") as (db, account):
        assert len(db.table("purchases")) == 1 and list(account.passed_over) == ["sunday.csv"]
    with pytest.raises(DataError, match=r"items\.csv: no column for user_id"):
        purchases("all")
    Path("all/_delta_log").mkdir()
    with pytest.raises(DataError, match="delta_scan"):
        purchases("all")


def test_partitions_are_columns_unless_the_files_have_their_own():
    write("a/year=2026/month=3/day=14/store=A%20B/x.csv", "customer,sku\nana,TEA")
    write("b/date=2026-04-01/x.csv", "customer,sku,order_date\nana,TEA,2026-03-14")
    write("c/date=2026-03-14/customer=ana/x.csv", "sku,time\nTEA,09:00")
    write("c/date=2026-03-14/customer=__HIVE_DEFAULT_PARTITION__/x.csv", "sku,time\nJAM,09:00")
    for source in ("a", "b", "c/*/*/*.csv", "c/date=*"):
        assert brief(purchases(source)) == "ana 14 TEA 1"
    with reading("c") as (db, _):
        assert brief(purchases_in(db)) == "ana 14 TEA 1"
        assert left_out_of(db) == {"no customer": 1}


def test_daily_files_are_read_in_one_scan_and_settle_each_others_dates_and_numbers():
    days = [date(2026, 3, 1) + timedelta(n) for n in range(20)]
    for day in days:
        write(
            f"all/{day}.csv",
            f"customer;sku;date;qty\nana;TEA;{day:%d/%m/%Y};{'0,5' if day.day == 9 else '1,250'}",
        )
    with reading("all") as (db, account):
        assert len(account.transactions) == 1
        assert purchases_in(db) == [
            ("ana", str(d), "TEA", 0.5 if d.day == 9 else 1.25) for d in days
        ]
    write("all/us.csv", "customer;sku;date;qty\nbo;TEA;03/14/2026;1")
    with pytest.raises(DataError, match=r"2026-03-01\.csv: .* day-first or month-first"):
        purchases("all")


def test_a_fault_in_one_of_many_files_names_that_file():
    for n in range(3):
        write(
            f"all/{n}.csv",
            f"{HEADER}\nana,TEA,2026-03-14,1\nbo,JAM,2026-03-14,1{',x' * (n == 1)}",
            age=n,
        )
    with pytest.raises(DataError, match=r"^1\.csv cannot be read\. Line: 3 has more cells"):
        purchases("all")
    write("all/1.csv", f"{HEADER}\nana,TEA,2026-03-14,1\n4.7E+12,JAM,2026-03-14,1", age=1)
    with pytest.raises(DataError, match=r"^1\.csv: an id was rounded to a number \(row 2"):
        purchases("all")


def test_sheets_with_other_columns_are_all_read_and_one_of_returns_nets_out():
    header, day = HEADER.split(","), "2026-03-14"
    file = workbook(
        Web=[[*header, "Amount", "Order ID"], ["ana", "TEA", day, 3, 9, 1]],
        Till=[header, ["bo", "JAM", day, 1]],
        Returns=[header, ["ana", "TEA", day, 1]],
        Kiosk=[["Kunde", *header[1:]], ["cy", "TEA", day, 1]],
        Items=[["sku", "category"], ["TEA", "drinks"]],
    )
    with reading(file, items=file) as (db, account):
        assert db.sql("select item_id, category from item_lines").fetchall() == [("TEA", "drinks")]
        assert list(account.passed_over) == ["orders.xlsx (Kiosk)", "orders.xlsx (Items)"]
        assert account.warnings() == [
            "orders.xlsx (Kiosk) is not read: it has no column for user_id."
        ]
        assert brief(purchases_in(db)) == "ana 14 TEA 2, bo 14 JAM 1"


ORDER = {
    "id": 1,
    "name": "#1",
    "created_at": "2026-03-14T23:30:00-05:00",
    "customer": {"id": 12345678901234567890123, "created_at": "2020-01-01"},
    "tax_lines": [{"title": "VAT"}, {"title": "Duty"}],
    "line_items": [{"sku": "007", "quantity": 1.25}, {"sku": "JAM", "quantity": 2}],
    "refunds": [{"line_items": [{"sku": "JAM", "quantity": 1}]}],
}


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.jsonl", json.dumps(ORDER).encode()),
        ("a.ndjson.gz", gzip.compress(json.dumps(ORDER).encode())),
        ("a.json", json.dumps([ORDER], indent=1).encode("utf-8-sig")),
        ("a.json", json.dumps({"orders": [ORDER]}, indent=1).encode("utf-16")),
    ],
    ids=["lines", "packed", "array", "wrapped"],
)
def test_json_keeps_ids_and_days_as_written(name, content):
    Path(name).write_bytes(content)
    user = "12345678901234567890123"
    assert brief(purchases(name)) == f"{user} 14 007 1.25, {user} 14 JAM 2"


def test_json_files_need_not_have_the_same_keys():
    write("all/1.jsonl", '{"customer_id": 501.0, "sku": "TEA", "date": "2026-03-14"}')
    write("all/2.jsonl", '{"sku": "TEA", "date": "2026-03-15", "qty": 2}')
    assert brief(purchases("all")) == "501 14 TEA 1"


@pytest.mark.parametrize(
    ("first", "second", "right"),
    [
        ({"id": 7}, {"id": 8.0}, "7 14 TEA 1, 8 14 TEA 1"),
        (None, {"id": 8.0}, "8 14 TEA 1"),
        ({}, {"id": 8.0}, "8 14 TEA 1"),
        ({"id": "007"}, {"id": 8}, "007 14 TEA 1, 8 14 TEA 1"),
    ],
    ids=["numbers", "null", "empty", "mixed"],
)
def test_json_files_need_not_have_the_same_types(first, second, right):
    for n, customer in enumerate((first, second)):
        line = {"customer": customer, "sku": "TEA", "date": "2026-03-14"}
        write(f"all/{n}.jsonl", json.dumps(line), age=n)
    assert brief(purchases("all")) == right


def test_a_float_id_in_json_is_whole_beside_other_lists():
    order = ORDER | {"customer": {"id": 7}, "line_items": [{"sku": 11.0}]}
    assert brief(purchases(write("a.jsonl", json.dumps(order)))) == "7 14 11 1"


def test_nested_parquet_is_flattened():
    pd.DataFrame([ORDER | {"customer": {"id": 7}}]).to_parquet("orders.parquet")
    assert brief(purchases("orders.parquet")) == "7 14 007 1.25, 7 14 JAM 2"


ORDERS = """id,customer_id,created_at,status,description,amount
    1,ana,2026-03-14,paid,Gift,100
    2,bo,2026-03-15,paid,,100
    3,bo,2026-03-16,paid,,100"""
LINES = """id,order_id,sku,qty,price,status
    3,1,TEA,2,4,
    2,1,JAM,1,3,returned
    1,2,JAM,1,3,
    4,3,TEA,1,4,
    5,9,TEA,1,4,"""


def test_orders_and_lines_in_two_files():
    write("all/orders.csv", ORDERS, age=1)
    write("all/lines.csv", LINES)
    write("all/later.csv", "id,customer_id,created_at,status\n3,bo,2026-03-16,cancelled", age=2)
    with reading("all") as (db, _):
        assert brief(purchases_in(db)) == "ana 14 TEA 2, bo 15 JAM 1"
        assert left_out_of(db) == {"refund": 1, "cancelled": 1, "order not found": 1}
    with reading("all/lines.csv", orders="all/orders.csv") as (db, _):
        assert db.sql("select price from purchases order by day").fetchall() == [(4,), (3,), (4,)]
    for half in ("lines", "later"):
        with pytest.raises(DataError, match="no column for"):
            purchases(f"all/{half}.csv")


def test_the_later_part_of_one_job_has_the_last_word_on_an_order():
    for age, status in enumerate(("paid", "cancelled")):
        rows = f"order_id,customer,date,status\n1,ana,2026-03-14,{status}\n2,bo,2026-03-14,paid"
        write(f"orders/part-0000{age}.csv", rows, age=age)
    lines = write("lines.csv", "order_id,sku\n1,TEA\n2,JAM")
    assert brief(purchases(lines, orders="orders")) == "bo 14 JAM 1"


def test_orders_and_lines_in_two_sheets_or_in_parquet():
    tables = {
        name: pd.read_csv(write("t.csv", text)) for name, text in (("o", ORDERS), ("l", LINES))
    }
    tables["o"]["created_at"] = pd.to_datetime(tables["o"].created_at).dt.tz_localize("Asia/Tokyo")
    for name, table in tables.items():
        table.to_parquet(f"{name}.parquet")
    sheets = [[line.strip().split(",") for line in text.split("\n")] for text in (ORDERS, LINES)]
    for source in ("*.parquet", workbook(Orders=sheets[0], Lines=sheets[1])):
        assert brief(purchases(source)) == "ana 14 TEA 2, bo 15 JAM 1, bo 16 TEA 1"


@pytest.mark.parametrize(
    ("orders", "cause"),
    [
        ("7,ana,2026-03-14", r"Most orders of lines\.csv are not in orders\.csv"),
        ("1,ana,2026-03-14\n1,bo,2026-03-15\n2,bo,2026-03-15", "stands for several orders"),
    ],
)
def test_orders_that_do_not_fit_their_lines_are_refused(orders, cause):
    write("orders.csv", f"order_id,customer,date\n{orders}")
    with pytest.raises(DataError, match=cause):
        purchases(write("lines.csv", LINES), orders="orders.csv")


def test_purchases_under_a_strange_name_are_not_mistaken_for_orders_and_lost():
    write("all/march.csv", "order_id,customer,date,sku\n1,ana,2026-03-14,TEA")
    write("all/april.csv", "order_id,customer,date,Ware\n2,ana,2026-04-14,TEA")
    with pytest.raises(DataError, match=r"april\.csv has no column for item_id"):
        purchases("all")
