"""Exports and the report, with a shop whose text tries to be code."""

import csv
from pathlib import Path

import pandas as pd
import pytest

import int2ba
from tests.shops import cli, day, frame, query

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


@pytest.fixture
def visit(page):
    def opened(file):
        fetched = []
        page.on("request", lambda request: fetched.append(request.url))
        page.goto(file.as_uri())
        assert fetched == [file.as_uri()]
        return page

    return opened


def test_names_and_ids_stay_text_in_the_report(odd, visit):
    page = visit(odd / "report.html")
    assert all(text in page.inner_text("body") for text in [*NAMES, "<img src=x>"])
    assert page.locator("script, img").count() == 0


def test_the_report_shows_the_nights(home, shop, visit, tmp_path):
    run = int2ba.run(**shop.files, as_of=day(97), home=home).run
    page = visit(home / "report.html")
    assert page.locator("svg").count() == 2 and page.locator("h3").count() == 3
    for fact in (
        run.reason,
        "Buy again",
        "recent published plans",
        "Category ",
        run.checks[0].name,
    ):
        assert fact in page.text_content("body")

    cli("run", "--transactions", "missing.csv", "--home", home)
    cli("report", "--home", home, "--output", "now.html")
    assert "failed in extract" in (tmp_path / "now.html").read_text()
