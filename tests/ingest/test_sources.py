"""Sources other than plain CSV, and the limits on all of them."""

import gzip
import json
import os
import resource
import shutil
import sqlite3
import subprocess
import sys
import tempfile
import zipfile
from datetime import date, datetime
from importlib.resources import files
from pathlib import Path
from urllib.parse import unquote, urlsplit

import duckdb
import openpyxl
import pandas as pd
import pytest

import int2ba
from benchmarks.servers import free_ports
from int2ba import DataError
from int2ba.data.history import History
from int2ba.errors import TransientError
from int2ba.ingest import settling, staging
from int2ba.ingest.formats import copying, unpacking
from int2ba.pipeline import extract
from int2ba.pipeline.job import trial_run
from int2ba.settings import load_settings
from int2ba.trials.check import check
from tests.exports import after_the_remedy, days, purchases, workbook
from tests.shops import cli, day, frame, query

ROWS = [("007", "2026-03-14", "Café", 1.234), ("501", "2026-03-15", "4710047502011", 2)]
VALUES = """values ('007', date '2026-03-14', 'Café', 1.234),
    ('501', date '2026-03-15', '4710047502011', 2)"""


def extension(name):
    package = Path(str(files(f"duckdb_extension_{name}_scanner")))
    return f"load '{next(package.rglob('*.duckdb_extension'))}';"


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


@pytest.fixture(scope="module")
def postgres():
    found = shutil.which("initdb") or next(Path("/usr/lib/postgresql").glob("*/bin/initdb"), None)
    programs = Path(found or pytest.skip("no PostgreSQL server")).resolve().parent
    port, password = free_ports(1), "pa55'word"
    user = "postgres" if os.geteuid() == 0 else None  # it refuses to run as root
    with tempfile.TemporaryDirectory() as folder:

        def run(program, *arguments):
            subprocess.run(
                [programs / program, *arguments],
                user=user,
                cwd=folder,
                check=True,
                stdout=subprocess.DEVNULL,
            )

        if user:
            shutil.chown(folder, user)
        Path(folder, "password").write_text(password)
        run(
            "initdb",
            "-D",
            "data",
            "-U",
            "shop",
            "-E",
            "UTF8",
            "--pwfile",
            "password",
            "--auth-host",
            "scram-sha-256",
        )
        run("pg_ctl", "-D", "data", "-w", "-o", f"-h 127.0.0.1 -p {port} -k {folder}", "start")
        try:
            table = f"create table lines as select * from ({VALUES}) t(customer, day, sku, qty)"
            run("psql", "-h", folder, "-p", str(port), "-U", "shop", "postgres", "-c", table)
            yield f"shop:pa55%27word@127.0.0.1:{port}/postgres"
        finally:
            run("pg_ctl", "-D", "data", "-w", "-m", "immediate", "stop")


@pytest.mark.parametrize(
    ("placeholder", "variable"), [("${SHOP}", "SHOP"), ("${conn:shop}", "AIRFLOW_CONN_SHOP")]
)
def test_sql_over_postgresql_keeps_its_secret(
    postgres, placeholder, variable, monkeypatch, tmp_path
):
    Path("orders.sql").write_text(
        f"{extension('postgres')}\n"
        f"attach '{placeholder}' as pg (type postgres, read_only);\nfrom pg.lines"
    )
    monkeypatch.setenv("AIRFLOW_HOME", str(tmp_path / "airflow"))
    outputs = [cli("run", "--transactions", "orders.sql")]
    for address in (
        postgres,
        postgres.replace("word", "wrong"),
        postgres.replace("/postgres", "/gone"),
    ):
        monkeypatch.setenv(variable, f"postgres://{address}")
        outputs.append(cli("run", "--transactions", "orders.sql"))
    assert [output.returncode for output in outputs] == [2, 0, 1, 1]
    assert variable in outputs[0].stderr and "password authentication failed" in outputs[2].stderr
    assert query(tmp_path / "int2ba-home", "select user_id from customers") == [("007",), ("501",)]
    assert cli("report").returncode == 0
    stored = b"".join(path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())
    assert b"pa55" not in stored and not any("pa55" in output.stderr for output in outputs)


@pytest.fixture
def connection(postgres, monkeypatch, tmp_path):
    """Sets a connection's extras. The query's item is the name that the server has for us."""
    Path("orders.sql").write_text(
        f"{extension('postgres')} attach '${{conn:shop}}' as pg (type postgres, read_only);"
        "from postgres_query('pg', $$select customer, day, current_setting('application_name') "
        "as sku from lines$$)"
    )
    monkeypatch.setenv("AIRFLOW_HOME", str(tmp_path / "airflow"))
    uri = urlsplit(f"//{postgres}")
    fields = {"conn_type": "postgres", "host": uri.hostname, "port": uri.port, "schema": "postgres"}
    fields |= {"login": uri.username, "password": unquote(uri.password)}

    def checked(**extras):
        monkeypatch.setenv("AIRFLOW_CONN_SHOP", json.dumps(fields | {"extra": extras}))
        return cli("check", "--print", "--transactions", "orders.sql")

    return checked


@pytest.mark.parametrize(
    "extras",
    [
        {"cursor": "dictcursor"},
        {"iam": False, "connect_timeout": 10, "keepalives": True, "sslcert": None},
    ],
)
def test_the_driver_gets_its_own_extras_and_none_of_airflows(connection, extras):
    done = connection(application_name="a shop & more", **extras)
    assert "007,2026-03-14,a shop & more" in done.stdout, done.stderr
    assert next(iter(extras)) in done.stderr


@pytest.mark.parametrize(
    ("extras", "cause"),
    [
        ({"sslmode": "require"}, "SSL was required"),
        ({"sqlalchemy_query": {"sslmode": "require"}}, "SSL was required"),
        ({"ssl_mode": "require"}, "ssl_mode"),
    ],
)
def test_an_extra_that_guards_the_connection_is_never_dropped(connection, extras, cause):
    done = connection(iam=False, sslpassword="hunter 2", aws_conn_id="hunter3", **extras)
    assert done.returncode == 1 and cause in done.stderr, done.stderr
    assert "hunter" not in done.stderr and "pa55" not in done.stderr


RUNAWAY = "select a.range as user_id, b.range as item_id, date '2026-03-14' as date "
RUNAWAY += "from range(1_000_000) a, range(1_000_000) b"


@pytest.mark.parametrize("ending", ["", "order by hash(user_id, item_id)"])
def test_a_runaway_query_is_refused_before_it_is_copied(ending, monkeypatch):
    monkeypatch.setattr(copying, "UNCOUNTED_ROWS", 100_000)
    monkeypatch.setattr(copying, "UNCOUNTED_SPILL", 0)
    monkeypatch.setattr("int2ba.database.memory_limit", lambda: "200MB")
    Path("orders.sql").write_text(f"{RUNAWAY} {ending}")
    with pytest.raises(DataError, match=r"orders\.sql gives more than 500,000,000 rows"):
        purchases("orders.sql")


def test_a_runaway_view_is_refused():
    with duckdb.connect("shop.duckdb") as db:
        db.execute(f"create view transactions as {RUNAWAY} where hash(a.range + b.range) > 0")
    with pytest.raises(DataError, match="more than 500,000,000 rows"):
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


@pytest.mark.parametrize("machine", ["America/Los_Angeles", "Asia/Tokyo"])
def test_the_machines_zone_never_matters(machine, monkeypatch):
    monkeypatch.setenv("TZ", machine)
    sale = pd.Timestamp("2026-03-14 00:30+08:00")
    pd.DataFrame({"user_id": ["a"], "item_id": "milk", "date": sale}).to_parquet("orders.parquet")
    monkeypatch.setenv("INT2BA_TIME_ZONE", "Asia/Taipei")
    assert (
        "a,2026-03-14,milk,1" in cli("check", "--transactions", "orders.parquet", "--print").stdout
    )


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
    with check(load_settings(source={"transactions": "late.csv"})) as checked:
        found = checked.db.sql("select item_id from purchases order by user_id").fetchall()
    assert found == [("tea",), ("x" * shift + "é€€€é",)]


def test_purchases_are_the_same_when_grouped_a_few_customers_at_a_time(shop, history, monkeypatch):
    monkeypatch.setattr(settling, "LINES_AT_ONCE", 700)
    with trial_run(load_settings(source=shop.files), ["extract"]) as trial:
        read = History.load(trial.folder.history)
    assert read.customers.ids == history.customers.ids and read.items.ids == history.items.ids
    for name in ("start", "day", "line_start", "item"):
        assert getattr(read.baskets, name).tolist() == getattr(history.baskets, name).tolist()


def test_past_a_limit_the_refusal_is_clear_under_a_memory_cap():
    with Path("long.csv").open("wb") as file:
        file.truncate(1900 << 20)
    piece = gzip.compress(b"a,milk,2026-03-14\n" * (1 << 20), 1)
    Path("large.csv.gz").write_bytes(piece * 130)
    Path("id.csv").write_text(f"user_id,item_id,date\na,{'x' * 1001},2026-03-14\n")

    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (1500 << 20, 1500 << 20))

    for name, limit in (
        ("long.csv", "2 MiB"),
        ("large.csv.gz", "2 GiB"),
        ("id.csv", "1,000 characters"),
    ):
        refused = cli(
            "check",
            "--transactions",
            name,
            preexec_fn=cap,
            env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
        )
        assert refused.returncode == 1 and limit in refused.stderr, refused.stderr


@pytest.mark.parametrize(
    ("module", "limit"), [(staging, "MAX_ROWS"), (extract, "MAX_BASKET_ITEMS")]
)
def test_limits_on_rows_and_basket_size(module, limit, monkeypatch):
    monkeypatch.setattr(module, limit, 2)
    with pytest.raises(DataError, match="limit"):
        int2ba.run(frame(("a", 0, "x y z")))


def test_a_wholesale_customer_does_not_derail_the_night(shop, first_night):
    orders = [
        ("trade", 60 + n, " ".join(f"w{i}" for i in range(size)))
        for n, size in enumerate([100_000, 5000, 5000])
    ]
    results = int2ba.run(pd.concat([shop.frame, frame(*orders)]), shop.items, as_of=day(90))
    [(usual,)] = query(first_night, "select ndcg_at_10 from runs")
    assert results.run.source == "model" and results.run.ndcg_at_10 > 0.95 * usual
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
