"""Exports and the report, with a shop whose text tries to be code."""

import csv
import subprocess
import sys
from pathlib import Path

import duckdb
import pandas as pd
import pytest

import int2ba
from int2ba.operations import export
from tests.commands import cli, cold_cli
from tests.shops import day, frame, query

NAMES = [
    '=HYPERLINK("http://x")',
    "<script>window.ran = 1</script>",
    "Thé, vert;@SUM(1)",
    "{{ 7 * 7 }}",
]


@pytest.fixture(scope="module")
def odd(tmp_path_factory):
    home = tmp_path_factory.mktemp("odd") / "home"
    purchases = frame(("+4470", 0, "a b"), ("+4470", 3, "a"), ("<img src=x>", 1, "c d"))
    int2ba.run(purchases, pd.DataFrame({"item_id": list("abcd"), "name": NAMES}), home=home)
    return home


@pytest.mark.slow
def test_csv_cells_stay_text_and_parquet_is_exact(odd):
    for name in ("plans.csv", "plans.parquet"):
        assert cli("export", name, "--home", odd).returncode == 0
    assert set(pd.read_parquet("plans.parquet").item_name) == set(NAMES)
    rows = list(csv.DictReader(Path("plans.csv").read_text("utf-8-sig").splitlines()))
    assert {row["user_id"] for row in rows} == {"'+4470", "<img src=x>"}
    assert {row["item_name"] for row in rows} == {
        f"'{NAMES[0]}",
        NAMES[1],
        "Thé, vert;'@SUM(1)",
        NAMES[3],
    }
    assert cli("export", "plans.csv", "--home", odd).returncode == 2


def test_a_wide_export_has_one_row_a_customer(first_night):
    cli("export", "plans.parquet", "--home", first_night, "--wide", "--top", "2", "--basket-only")
    wide = pd.read_parquet("plans.parquet")[["user_id", "item_id_1", "item_id_2"]].fillna("")
    assert list(wide.itertuples(index=False, name=None)) == query(
        first_night,
        """select user_id, list(item_id order by rank)[1],
               coalesce(list(item_id order by rank)[2], '')
           from next_baskets where in_basket group by 1 order by 1""",
    )


@pytest.mark.parametrize("rows_at_once", [7, 20, 100_000])
@pytest.mark.parametrize("basket_only", [False, True])
def test_a_wide_export_is_the_long_one_turned(first_night, rows_at_once, basket_only, monkeypatch):
    monkeypatch.setattr(export, "ROWS_AT_ONCE", rows_at_once)
    for name in ("long", "wide"):
        int2ba.export(f"{name}.parquet", first_night, basket_only=basket_only, wide=name == "wide")
    cells = ", ".join(
        f"any_value({column}) filter (rank = {rank}) as {column}_{rank}"
        for rank in range(1, 21)
        for column in ("item_id", "item_name", "probability", "reason")
    )
    turned = duckdb.sql(
        f"select user_id, as_of, {cells} from 'long.parquet' group by all order by 1"
    )
    wide = duckdb.sql("from 'wide.parquet'")
    assert (wide.description, wide.fetchall()) == (turned.description, turned.fetchall())


def test_an_export_with_no_rows_has_its_header(home):
    with duckdb.connect(home / "results.duckdb") as db:
        db.execute("delete from next_baskets")
    int2ba.export("plans.csv", home, top=1, wide=True)
    header = "\ufeffuser_id,as_of,item_id_1,item_name_1,probability_1,reason_1\n"
    assert Path("plans.csv").read_text("utf-8") == header


@pytest.mark.skipif(sys.platform != "linux", reason="it reads the peak from /proc")
@pytest.mark.slow
def test_an_export_of_many_customers_takes_little_memory(home):
    with duckdb.connect(home / "results.duckdb") as db:
        db.execute(
            """create or replace table next_baskets as
               select one.* replace ('c' || range as user_id)
               from range(150_000), (from next_baskets where user_id = 'c1') one
               order by user_id, rank"""
        )
    code = "from int2ba.cli import main\ntry: main()\n"
    code += "finally: print(open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"
    for options in (["long.csv"], ["wide.parquet", "--wide"]):
        command = [sys.executable, "-c", code, "export", *options, "--home", home]
        assert int(subprocess.check_output(command).split()[-1]) < 550_000  # kB


@pytest.fixture
def visit(page):
    def opened(file):
        fetched = []
        page.on("request", lambda request: fetched.append(request.url))
        page.goto(file.as_uri())
        assert fetched == [file.as_uri()]
        return page

    return opened


@pytest.mark.server
def test_names_and_ids_stay_text_in_the_report(odd, visit):
    page = visit(odd / "report.html")
    assert all(text in page.inner_text("body") for text in [*NAMES, "<img src=x>"])
    assert page.locator("script, img").count() == 0


@pytest.mark.slow
def test_the_report_is_quiet_for_a_user_with_no_home_folder(home, monkeypatch):
    for name in ("MPLCONFIGDIR", "XDG_CONFIG_HOME", "XDG_CACHE_HOME"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("HOME", "/dev/null")
    done = cold_cli("report", "--home", home)
    assert (done.returncode, done.stderr) == (0, "")


@pytest.mark.server
def test_the_report_shows_the_nights(home, shop, visit, tmp_path):
    run = int2ba.run(**shop.files, as_of=day(97), home=home).run
    page = visit(home / "report.html")
    assert page.locator("svg").count() == 2 and page.locator("h3").count() == 3
    for fact in (
        run.chosen.reason,
        "Buy again",
        "recent published plans",
        "There has been no control group",
        "purchases were expected and",
        *(name for (name,) in query(home, "select name from intentions")),
        run.validated.checks[0].name,
    ):
        assert fact in page.text_content("body")

    assert page.get_by_role("status").get_by_text('"Buy again" is what').is_visible()
    page.set_viewport_size({"width": 360, "height": 740})
    assert page.evaluate("document.documentElement.scrollWidth") == 360

    cli("run", "--transactions", "missing.csv", "--home", home)
    page.reload()
    assert "missing.csv" in page.get_by_role("alert").inner_text()
    cli("report", "--home", home, "--output", "now.html")
    assert "failed in extract" in (tmp_path / "now.html").read_text()
