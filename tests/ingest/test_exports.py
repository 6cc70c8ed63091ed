"""Files as shops have them."""

import gzip
import os
import re
from datetime import date
from pathlib import Path

import pandas as pd
import pytest

import int2ba
from int2ba import DataError
from tests.exports import (
    INPUTS,
    SAMPLES,
    after_the_remedy,
    brief,
    days,
    expected_of,
    purchases,
    read,
    write,
)


def quantities(*cells, **options):
    rows = "".join(f"c{n};milk;2026-03-14;{cell}\n" for n, cell in enumerate(cells))
    return [row[3] for row in read("user_id;item_id;date;qty\n" + rows, **options)]


# Their values do not settle the question, or their shape needs a query.
ASKED = {"list_in_a_cell", "one_id_per_order_olist"}
# It reads well, and the checks refuse it, as the tests of `check` show.
EMPTY = INPUTS / "header_only.csv"


@pytest.mark.parametrize("sample", sorted({*SAMPLES} - {EMPTY}), ids=lambda path: path.stem)
def test_samples(sample):
    if sample.with_suffix(".expected").exists() and sample.stem not in ASKED:
        assert purchases(sample) == expected_of(sample)
    else:
        with pytest.raises(DataError, match=sample.with_suffix(".refused").read_text().strip()):
            purchases(sample)


def test_the_remedies_for_the_refused_samples_work():
    lists, per_order = INPUTS / "list_in_a_cell.csv", INPUTS / "one_id_per_order_olist.csv"
    assert after_the_remedy(lists) == expected_of(lists)
    assert purchases(per_order, columns={"user_id": "customer_unique_id"}) == expected_of(per_order)
    assert brief(after_the_remedy(INPUTS / "numbered_columns_woo.csv")) == (
        "7 14 JAM 1, 7 14 TEA 2, 8 15 JAM 3"
    )
    assert brief(after_the_remedy(INPUTS / "day_numbers.csv")) == (
        "1 2025-01-02 11 2, 1 2025-01-10 11 1, 2 2025-01-03 12 1"
    )


@pytest.mark.parametrize(
    "rows",
    [
        """customer,date,items,total,qty
        a,2026-03-14,"Tea, Jam, Tea",9,3
        b,2026-03-15,Jam,2,1""",
        """customer,date,description
        a,2026-03-14,"2 x Tea, 1 x Jam"
        b,2026-03-15,1 x Jam""",
        """customer,date,description
        a,2026-03-14,"Tea x2, Jam x1"
        b,2026-03-15,Jam x1""",
        """customer,date,sku,quantity
        a,2026-03-14,"Tea,Jam","2,1"
        b,2026-03-15,Jam,1""",
        """customer,date,products
        a,2026-03-14,"[{'sku': 'Tea', 'qty': 2}, {'sku': 'Jam', 'qty': 1}]"
        b,2026-03-15,"[{'sku': 'Jam', 'qty': 1}]" """,
        """customer,date,sku,quantity
        a,2026-03-14,Tea|Jam,2|1
        b,2026-03-15,Jam,1""",
        """customer,date,products
        a,2026-03-14,"[{""sku"": ""Tea"", ""qty"": 2}, {""sku"": ""Jam"", ""qty"": 1}]"
        b,2026-03-15,"[{""sku"": ""Jam"", ""qty"": 1}]" """,
        """Sales
        customer;date;SKU 1;Qty 1;SKU 2;Qty 2;Amount
        a;2026-03-14;Tea;2;Jam;1;9
        b;2026-03-15;Jam;1;;;2""",
        """customer,date,Item,Item 2,Item 3
        a,2026-03-14,Tea,Jam,Tea
        b,2026-03-15,Jam,,""",
    ],
)
def test_several_items_in_a_row_get_a_query_that_works(rows):
    fixed = after_the_remedy(write("it's.csv", rows))
    assert brief(fixed) == "a 14 Jam 1, a 14 Tea 2, b 15 Jam 1"


@pytest.mark.parametrize("cell", ["['Tea, green', 'Jam']", "1× Tea, green, 1× Jam"])
def test_a_query_for_lists_keeps_a_comma_within_a_name(cell):
    fixed = after_the_remedy(write("a.csv", f'customer,date,product\na,2026-03-14,"{cell}"'))
    assert [row[2] for row in fixed] == ["Jam", "Tea, green"]


def test_a_name_with_a_comma_is_one_item():
    names = ["Tea, green", "Tea, black", "Jam, plum", "Jam", "[A1] Salt, fine"]
    rows = "".join(f'a,2026-03-14,"{name}"\n' for name in names)
    assert [row[2] for row in read("customer,date,product\n" + rows)] == sorted(names)


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.csv", '{"email": "ana@example.com", "street": "12 High St", "sku": "A"}', "JSON"),
        ("a.csv", "Ana Example,12 High St,TEA,2026-03-14", "no row looks like a header"),
        ("a.jsonl", '{"email": "ana@example.com"}\n{"street": "12 High St" oops', "not valid JSON"),
        ("a.sql", "select 'Ana Example 12 High St'::date as date", "Conversion"),
    ],
)
def test_no_refusal_quotes_a_person(name, text, cause):
    with pytest.raises(DataError, match=cause) as refusal:
        purchases(write(name, text))
    assert not re.search("Ana|ana@|High", str(refusal.value))


@pytest.mark.slow
def test_unreadable_cells_stop_the_night_and_are_quoted_only_if_harmless():
    rows = "customer,sku,date,qty\na,TEA,Ana Example 12 High St,1\na,TEA,2026-03-14,#DIV/0!"
    with pytest.raises(DataError, match=r"Could not read.*#DIV/0!") as refusal:
        int2ba.run(write("a.csv", rows))
    assert not re.search("Ana|High", str(refusal.value))


@pytest.mark.parametrize(
    "cells",
    [
        # Each of these is read by itself, so they can share a file.
        [
            *("2026-03-14", "2026/3/14 23:59", "2026-03-14T23:30:00.123-07:00", "20260314"),
            *("46095", "46095.99", "1773489600", "1773489600000000"),
        ],
        [
            *("14-Mar-26", "Mar-14-26", "March 14th, 2026", "Sat, 14 Mar 2026 01:00:00 +0900"),
            *("Sat Mar 14 23:00:00 UTC 2026", "Sat Mar 14 2026 23:00:00 GMT+0100 (CET)"),
        ],
        ["14 mars 2026", "14. März 2026", "14 de marzo de 2026", "2026年3月14日"],
        # Each of these must show its own order.
        *(["14.03.2026"], ["14/03/26"], ["3/14/26 11:59 PM"], ["Sat 14/03/2026 9h30"]),
    ],
    ids=lambda cells: cells[0],
)
def test_date_spellings(cells):
    assert days(*cells) == ["2026-03-14"] * len(cells)


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (
            ["01/02/2026"],
            r'day-first or month-first \(row 1: 01/02/2026\).\n.*"%d/%m/%Y" or "%m/%d/%Y"',
        ),
        (["13/02/2026", "02/14/2026"], "mix day-first and month-first"),
        (["26-03-14", "26-03-20"], "day-first or year-first"),
    ],
)
def test_doubtful_dates_are_a_question(cells, message):
    with pytest.raises(DataError, match=message):
        days(*cells)


@pytest.mark.slow
def test_a_time_with_dots_is_not_taken_for_the_date():
    assert days("14-MAR-26 09.10.11") == []
    assert days("14-MAR-26 09.10.11", date_format="%d-%b-%y %H.%M.%S") == ["2026-03-14"]


def test_a_date_format_answers_it():
    assert days("01/02/2026 10:00", date_format="%m/%d/%Y %H:%M") == ["2026-01-02"]


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1,234", "0.5"], [1234, 0.5]),
        (["1.234", "0,5"], [1234, 0.5]),
        (["1 234,5", "2 pcs", "1'000"], [1234.5, 2, 1000]),
        (["(1)", "1-", "-1", "\u22121", "0", "", "+3"], [1, 3]),
    ],
)
def test_number_spellings(cells, expected):
    assert quantities(*cells) == expected


def test_a_doubtful_number_is_a_question():
    with pytest.raises(DataError, match=r"row 2: 1\.234\).\nSet source.decimal"):
        quantities("1", "1.234")
    assert quantities("1.234", decimal=",") == [1234]


def test_utf_8_is_not_taken_for_cp1252():
    sample = INPUTS / "invoices_with_returns.csv"
    text = sample.read_text()
    assert read(text.replace(",-1,", ",\u22121,")) == expected_of(sample)


def test_ids_stay_text_however_late_they_show_it():
    rows = "".join(f"{n},7,2026-03-14\n" for n in range(1, 60_000))
    assert read("user_id,item_id,date\n" + rows + "007,1.6,2026-03-14\n")[0][::2] == ("007", "1.6")


def test_ids_that_a_spreadsheet_rounded_are_refused():
    with pytest.raises(DataError, match=r"rounded.*row 1: 4\.71499E\+12"):
        read("user_id,item_id,date\nc1,4.71499E+12,2026-03-14\n")


def test_whole_floats_in_parquet_are_whole_ids():
    pd.DataFrame({"user_id": [501, None], "item_id": 7, "date": date(2026, 3, 14)}).to_parquet(
        "o.parquet"
    )
    assert purchases("o.parquet") == [("501", "2026-03-14", "7", 1)]


def test_two_candidate_columns_are_a_question():
    text = "Customer ID,Member No,SKU,Date\na,b,milk,2026-03-14\n"
    with pytest.raises(DataError, match='"Customer ID" or "Member No"'):
        read(text)
    assert read(text, columns={"user_id": "member no"})[0][0] == "b"


def test_a_row_with_too_many_cells_is_named():
    with pytest.raises(DataError, match="Line: 3"):
        read("user_id,item_id,date\na,milk,2026-03-14\na,salt, fine,2026-03-14\n")


def test_lines_add_up_within_a_file_and_the_newest_file_wins_a_line():
    header = "user_id,item_id,date,qty\n"
    Path("b.csv").write_text(header + "a,milk,2026-03-01,1\n" * 2 + "a,tea,2026-03-02,1\n")
    Path("a.csv.gz").write_bytes(gzip.compress(f"{header}a,tea,2026-03-02,3\n".encode()))
    os.utime("b.csv", (0, 0))
    assert purchases("*.csv*") == [("a", "2026-03-01", "milk", 2), ("a", "2026-03-02", "tea", 3)]


@pytest.mark.parametrize("rows_after", [0, 3, 150_000])
def test_a_quote_that_is_never_closed_does_not_swallow_the_rest(rows_after):
    start = 'user_id,item_id,date,note\na,12" pizza,2026-03-14,"ring,\n"\n'
    rest = "b,tea,2026-03-15,\n" * rows_after
    assert len(read(start + rest)) == 1 + bool(rows_after)
    with pytest.raises(DataError, match=r"Line: \d has a quote") as error:
        read(f'{start}private,milk,2026-03-14,"leave at door\n{rest}')
    assert "private" not in str(error.value)


def test_a_broken_line_is_not_quoted_in_the_error():
    with pytest.raises(DataError, match="Line: 2 has more cells") as error:
        read('user_id,item_id,date\n"a\nprivate",private,2026-03-14,b\n')
    assert "private" not in str(error.value)


@pytest.mark.parametrize("title", ['"Sales\nMarch\nShop",,', '"Shop" sales', '"Sales', "\nSales\n"])
def test_quotes_in_a_title_lose_no_rows(title):
    table = "user_id,item_id,date\na,milk,2026-03-14\nb,tea,2026-03-14"
    assert read(f"{title}\n{table}") == [
        ("a", "2026-03-14", "milk", 1),
        ("b", "2026-03-14", "tea", 1),
    ]
