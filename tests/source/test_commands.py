"""`int2ba check` and `int2ba init`."""

import shutil
import tomllib
from pathlib import Path

import pytest

import int2ba
from int2ba.cli.starter import write_starter
from int2ba.settings import load_settings
from tests.shops import cli, frame
from tests.source.test_exports import INPUTS, purchases


@pytest.mark.parametrize("sample", sorted(INPUTS.glob("*.csv")), ids=lambda path: path.stem)
def test_every_sample_through_check_print(sample):
    checked = cli("check", "--transactions", sample, "--print", encoding="utf-8")
    if (refused := sample.with_suffix(".refused")).exists():
        assert (checked.returncode, checked.stdout) == (1, "")
        assert refused.read_text().strip() in checked.stderr
    else:
        assert checked.stdout == sample.with_suffix(".expected").read_text("utf-8")


def test_check_shows_the_reading_and_points_out_charges(tmp_path):
    text = (INPUTS / "invoices_with_returns.csv").read_text()
    Path("orders.csv").write_text(text + "900004,POST,POSTAGE,1,12/15/2025 17:45,9,502,Spain\n")
    shown = " ".join(cli("check", "--transactions", "orders.csv").stdout.split())
    for fact in (
        "StockCode item_id",
        "2025-12-01 to 2025-12-15",
        "Not used: Country",
        "refund 1 row 4",
        "no customer 1 row 3",
    ):
        assert fact in shown
    assert shown.endswith('ignore_items = ["POST"]') and len(list(tmp_path.iterdir())) == 1


def test_ignored_lines_are_left_out_by_id_or_name():
    lines = frame(("a", 0, "POST tip-5 tipple x? xy 17")).assign(
        description=[None] * 5 + ["Bag fee"]
    )
    results = int2ba.run(lines, source={"ignore_items": ["post", "Tip-*", "x?", "bag fee"]})
    assert sorted(results.next_baskets.item_id) == ["tipple", "xy"]
    assert results.run.left_out == {"ignored item": 4}


@pytest.mark.parametrize("sample", sorted(INPUTS.glob("*.expected")), ids=lambda path: path.stem)
def test_the_file_that_init_writes_reads_the_export_the_same(sample, tmp_path):
    export = Path(shutil.copy(sample.with_suffix(".csv"), 'o "r" é.csv'))
    direct = purchases(export)
    assert write_starter(export, None, tmp_path / "int2ba.toml") is None
    assert load_settings().source.transactions == export.absolute()
    assert "user_id" in load_settings().source.columns and purchases(None) == direct


def test_init_leaves_doubts_as_questions_and_overwrites_nothing():
    Path("orders.csv").write_text("Customer ID,Member ID,SKU,Date\na,b,milk,01/02/2026\n")
    assert '"Customer ID" or "Member ID"' in cli("init", "orders.csv").stdout
    text = Path("int2ba.toml").read_text()
    assert "user_id" not in tomllib.loads(text)["source"]["columns"]
    assert cli("init", "orders.csv").returncode == 2

    for answer in ('user_id = "Member ID"', "date_format"):
        text = text.replace(f"# {answer}", answer)
    Path("int2ba.toml").write_text(text)
    assert purchases(None) == [("b", "2026-02-01", "milk", 1)]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_settings_file_as_windows_saves_it(encoding):
    Path("int2ba.toml").write_text(
        'Train = "Full"\r\n[Rules]\r\nBlocked_Items = ["Müsli", 17]\r\n', encoding
    )
    settings = load_settings()
    assert (settings.train, settings.rules.blocked_items) == ("full", ["Müsli", "17"])
