"""Sources other than plain CSV, and the limits on all of them."""

import gzip
import os
import resource
import sqlite3
import subprocess
import sys
import zipfile
from datetime import date, datetime
from pathlib import Path

import duckdb
import openpyxl
import pandas as pd
import pytest

import int2ba
from int2ba import DataError
from int2ba.compute import blocks
from int2ba.data.history import History
from int2ba.errors import TransientError
from int2ba.ingest import history as grouping
from int2ba.ingest import staging
from int2ba.ingest.formats import copying, unpacking
from int2ba.pipeline.job import trial_run
from int2ba.settings.loading import load_settings
from tests.commands import cold_cli
from tests.exports import after_the_remedy, days, purchases, read, workbook
from tests.ingest.shop_databases import ROWS, VALUES, extension
from tests.shops import day, frame, query


def test_a_workbook_with_a_title_a_total_and_a_sheet_for_each_period():
    header = ["Customer No.", "Order Date", "SKU", "Qty"]
    file = workbook(
        Notes=[["Exported for the shop"]],
        First=[
            ["Sales"],
            [],
            header,
            ["007", datetime(2026, 3, 14, 9), "Café", 1.234],
            ["Total", None, None, 3],
        ],
        Second=[header, [501, date(2026, 3, 15), 4710047502011, 2]],
    )
    assert purchases(file) == ROWS
    assert purchases(file, table="Second") == ROWS[1:]


def test_merged_cells_belong_to_each_of_their_rows():
    rows = [
        [],
        [None, "Customer", "SKU", "Date"],
        [None, "a", "milk", "2026-03-14"],
        [None, None, "tea"],
    ]
    book = openpyxl.load_workbook(workbook(A=rows))
    for cells in ("B3:B4", "D3:D4"):
        book["A"].merge_cells(cells)
    book.save("orders.xlsx")
    assert purchases("orders.xlsx") == [("a", "2026-03-14", item, 1) for item in ("milk", "tea")]


def test_a_workbook_that_lost_an_ids_digits_is_refused():
    with pytest.raises(DataError, match="rounded"):
        purchases(
            workbook(A=[["user_id", "item_id", "date"], [1, 1.2345678901234567e19, "2026-03-14"]])
        )


def test_a_zip_with_one_file():
    with zipfile.ZipFile("orders.zip", "w") as archive:
        archive.writestr("orders.csv", "user_id,item_id,date\na,milk,2026-03-14\n")
    assert purchases("orders.zip") == [("a", "2026-03-14", "milk", 1)]


@pytest.mark.parametrize("suffix", ["xlsx", "parquet", "duckdb", "csv.gz", "zip"])
def test_a_damaged_file_is_named(suffix):
    Path(f"orders.{suffix}").write_bytes(b"not what its name says" * 1000)
    with pytest.raises(DataError, match=f"orders.{suffix} cannot be"):
        purchases(f"orders.{suffix}")


def test_a_duckdb_file():
    with duckdb.connect("it's.duckdb") as db:
        db.execute(f'create table "sales ""26""" as from ({VALUES}) t(customer, day, sku, qty)')
        db.execute("create table items as select 'Café' as sku, 'drinks' as category")
    assert purchases("it's.duckdb", items="it's.duckdb") == ROWS
    with duckdb.connect("it's.duckdb") as db:
        db.execute('create view copy as from "sales ""26""" limit 1')
    with pytest.raises(DataError, match=r"which table.*source\.table"):
        purchases("it's.duckdb")
    assert purchases("it's.duckdb", table="copy") == ROWS[:1]


def test_sql_over_sqlite(tmp_path):
    with sqlite3.connect("shop.sqlite") as db:
        db.execute("create table lines (customer text, day text, sku text, qty real)")
        db.executemany("insert into lines values (?, ?, ?, ?)", ROWS)
    Path("orders.sql").write_text(
        f"-- ${{UNSET}}\n{extension('sqlite')}\n"
        f"attach '{tmp_path}/shop.sqlite' as s (type sqlite); use s; from lines;"
    )
    assert purchases("orders.sql") == ROWS


RUNAWAY = "select a.range as user_id, b.range as item_id, date '2026-03-14' as date "
RUNAWAY += "from range(1_000_000) a, range(1_000_000) b"


@pytest.mark.parametrize("ending", ["", "order by hash(user_id, item_id)"])
def test_a_runaway_query_is_refused_before_it_is_copied(ending, monkeypatch):
    monkeypatch.setattr(copying, "UNCOUNTED_ROWS", 100_000)
    monkeypatch.setattr(copying, "UNCOUNTED_SPILL", 0)
    monkeypatch.setattr("int2ba.database.memory_limit", lambda more=0: "200MB")
    Path("orders.sql").write_text(f"{RUNAWAY} {ending}")
    with pytest.raises(DataError, match=r"orders\.sql gives more than 500,000,000 rows"):
        purchases("orders.sql")


def test_a_runaway_view_is_refused(monkeypatch):
    monkeypatch.setattr(staging, "MAX_ROWS", 100_000)
    with duckdb.connect("shop.duckdb") as db:
        db.execute(f"create view transactions as {RUNAWAY} where hash(a.range + b.range) > 0")
    with pytest.raises(DataError, match="more than 100,000 rows"):
        purchases("shop.duckdb")


def test_a_large_result_within_the_limit_is_copied_whole_and_in_order(monkeypatch, tmp_path):
    monkeypatch.setattr(staging, "MAX_ROWS", 300_000)
    for uncounted in (10_000, 10_000_000):
        monkeypatch.setattr(copying, "UNCOUNTED_ROWS", uncounted)
        with duckdb.connect() as db:
            rows = db.sql("from range(300_000) order by 1 desc")
            copying.copy_result(db, rows, tmp_path / f"{uncounted}.duckdb", "orders.sql")
            assert db.sql("from int2ba_copy.result").fetchall() == rows.fetchall()


def test_a_secret_stays_text_and_out_of_a_syntax_error(monkeypatch):
    monkeypatch.setenv("KEY", "x'; select 'hunter2")
    Path("orders.sql").write_text(
        "select '${KEY}' as user_id, 'milk' as item_id, '2026-03-14' as date"
    )
    assert purchases("orders.sql")[0][0] == "x'; select 'hunter2"
    for broken in ("select '${KEY}' oops oops", "select '${KEY}'::integer"):
        Path("orders.sql").write_text(broken)
        with pytest.raises(DataError) as caught:
            purchases("orders.sql")
        assert "hunter2" not in str(caught.value)


def test_a_day_is_as_written_unless_the_shop_has_a_zone():
    cells = [
        "2026-03-14 00:30+08:00",
        "2026-03-14T23:30:00Z",
        "3/14/2026 11:30 PM -0500",
        "2026-03-14 23:30",
    ]
    assert days(*cells) == ["2026-03-14"] * 4
    assert days(*cells, time_zone="Europe/Paris") == [
        "2026-03-13",
        "2026-03-15",
        "2026-03-15",
        "2026-03-14",
    ]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
@pytest.mark.parametrize("shift", range(3))
def test_a_long_file_shows_its_encoding_late_and_across_two_pieces(encoding, shift, monkeypatch):
    monkeypatch.setattr(unpacking, "MAX_LINE_BYTES", 1000)
    plain = "user_id,item_id,date\n" + "a,tea,2026-03-14\n" * 116
    Path("late.csv").write_text(f"{plain}b,{'x' * shift}é€€€é,2026-03-14\n", encoding)
    assert [row[2] for row in purchases("late.csv")] == ["tea", "x" * shift + "é€€€é"]


def test_purchases_are_the_same_when_grouped_a_few_customers_at_a_time(shop, history, monkeypatch):
    monkeypatch.setattr(blocks, "SHARD", 700)
    with trial_run(load_settings(source=shop.files), ["extract"]) as trial:
        made = History.load(trial.folder.history)
    assert made.customers.ids == history.customers.ids and made.items.ids == history.items.ids
    for name in ("start", "day", "line_start", "item"):
        assert getattr(made.baskets, name).tolist() == getattr(history.baskets, name).tolist()


@pytest.mark.slow
def test_past_a_limit_the_refusal_is_clear_under_a_memory_cap():
    with Path("long.csv").open("wb") as file:
        file.truncate(1900 << 20)
    piece = gzip.compress(b"a,milk,2026-03-14\n" * (1 << 20), 1)
    Path("large.csv.gz").write_bytes(piece * 130)

    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (1500 << 20, 1500 << 20))

    for name, limit in (("long.csv", "2 MiB"), ("large.csv.gz", "2 GiB")):
        refused = cold_cli(
            "check",
            "--transactions",
            name,
            preexec_fn=cap,
            env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
        )
        assert refused.returncode == 1 and limit in refused.stderr, refused.stderr


def test_an_id_past_the_limit_is_refused():
    with pytest.raises(DataError, match="1,000 characters"):
        read(f"user_id,item_id,date\na,{'x' * 1001},2026-03-14\n")


@pytest.mark.parametrize(
    ("module", "limit"), [(staging, "MAX_ROWS"), (grouping, "MAX_BASKET_ITEMS")]
)
def test_limits_on_rows_and_basket_size(module, limit, monkeypatch):
    monkeypatch.setattr(module, limit, 2)
    with pytest.raises(DataError, match="limit"):
        int2ba.run(frame(("a", 0, "x y z")))


@pytest.mark.slow
def test_a_wholesale_customer_does_not_derail_the_night(shop, first_night):
    orders = [
        ("trade", 60 + n, " ".join(f"w{i}" for i in range(size)))
        for n, size in enumerate([100_000, 5000, 5000])
    ]
    results = int2ba.run(pd.concat([shop.frame, frame(*orders)]), shop.items, as_of=day(90))
    [(usual,)] = query(first_night, "select ndcg_at_10 from runs")
    assert (
        results.run.chosen.source == "model"
        and results.run.chosen.held_out.ndcg_at_10 > 0.95 * usual
    )
    assert set(results.next_baskets.groupby("user_id").size()) == {20}


def test_ids_kept_as_decimals_or_bytes_read_as_they_look():
    query = "select 501::decimal(38, 9) as user_id, {} as item_id, date '2026-03-14' as date"
    duckdb.sql(query.format("encode('Zoë')")).write_parquet("orders.parquet")
    assert purchases("orders.parquet") == [("501", "2026-03-14", "Zoë", 1)]
    duckdb.sql(query.format("['milk', 'tea']")).write_parquet("orders.parquet")
    assert [row[2] for row in after_the_remedy("orders.parquet")] == ["milk", "tea"]


def test_a_view_of_a_table_that_is_gone_is_named():
    with duckdb.connect("shop.duckdb") as db:
        db.execute(f"create table t (user_id, date, item_id, qty) as {VALUES}")
        db.execute("create view transactions as from t; drop table t")
    with pytest.raises(DataError, match=r"shop\.duckdb cannot be read"):
        purchases("shop.duckdb")


def test_paths_in_a_query_are_beside_its_file():
    Path("shop").mkdir()
    for folder, item in ((".", "wrong"), ("shop", "milk")):
        Path(folder, "till.csv").write_text(f"user_id,item_id,date\na,{item},2026-03-14\n")
    Path("shop/orders.sql").write_text("from 'till.csv'")
    assert purchases("shop/orders.sql") == [("a", "2026-03-14", "milk", 1)]


def test_only_a_database_that_may_come_back_is_worth_retrying():
    for sql, passing in (("attach 'no/such.duckdb' (read_only)", True), ("selec 1", False)):
        Path("orders.sql").write_text(sql)
        with pytest.raises(DataError) as error:
            purchases("orders.sql")
        assert isinstance(error.value, TransientError) == passing

    holder = "import duckdb; db = duckdb.connect('shop.duckdb'); print(flush=True); input()"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", holder], **pipes) as writer:
        writer.stdout.readline()
        with pytest.raises(TransientError, match="lock"):
            purchases("shop.duckdb")
