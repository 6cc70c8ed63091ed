"""Short ways to read a shop's files as far as the clean rows."""

import csv
import os
from contextlib import contextmanager
from datetime import date
from pathlib import Path
from tempfile import TemporaryDirectory

import openpyxl
import pytest

from int2ba import DataError
from int2ba.database import connect
from int2ba.ingest.history import table_purchases
from int2ba.ingest.intake import take_in
from int2ba.ingest.settling import number_ids
from int2ba.settings.loading import load_settings
from int2ba.store.forgotten import Forgotten

INPUTS = Path(__file__).parent / "inputs"
SAMPLES = sorted(path for path in INPUTS.iterdir() if path.suffix not in (".expected", ".refused"))


@contextmanager
def reading(path, time_zone=None, forgotten=None, **source):
    settings = load_settings(source={"transactions": path, **source}, time_zone=time_zone)
    with TemporaryDirectory() as scratch, connect() as db:
        account = take_in(db, settings, forgotten or Forgotten(), Path(scratch))
        number_ids(db, settings.source, date.max)
        table_purchases(db)
        yield db, account


def purchases_in(db):
    return db.sql(
        "select user_id, day::text, item_id, quantity from purchases order by all"
    ).fetchall()


def left_out_of(db):
    return dict(db.sql("select why, rows from left_out").fetchall())


def purchases(path, **options):
    with reading(path, **options) as (db, _):
        return purchases_in(db)


def left_out(path, **options):
    with reading(path, **options) as (db, _):
        return left_out_of(db)


def write(name, text, age=None):
    """Without the indentation of a test's own text. A higher `age` is a newer file."""
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(
        "".join(f"{line.lstrip(' ')}\n" for line in text.strip(" \n").split("\n")), "utf-8"
    )
    if age is not None:
        os.utime(path, (age, age))
    return path


def read(text, **options):
    Path("orders.csv").write_text(text, "utf-8")
    return purchases("orders.csv", **options)


def brief(rows):
    """Rows of March 2026 as in "ana 14 TEA 2, bo 15 JAM 1"."""
    return ", ".join(
        f"{user} {day.removeprefix('2026-03-')} {item} {quantity:g}"
        for user, day, item, quantity in rows
    )


def bought(text, **options):
    return brief(purchases(write("orders.csv", text), **options))


def expected_of(sample):
    _, *rows = csv.reader(sample.with_suffix(".expected").read_text("utf-8").splitlines())
    return [(*row[:3], float(row[3])) for row in rows]


def after_the_remedy(path, **options):
    """The rows from the query that the refusal of this file offers."""
    with pytest.raises(DataError, match=r"orders\.sql") as refusal:
        purchases(path, **options)
    return purchases(write("orders.sql", str(refusal.value).partition("\n\n")[2]))


def workbook(name="orders.xlsx", **sheets):
    book = openpyxl.Workbook()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(name)
    return name


def days(*cells, **options):
    rows = "".join(f"c{n};milk;{cell}\n" for n, cell in enumerate(cells))
    return [row[1] for row in read("user_id;item_id;date\n" + rows, **options)]
