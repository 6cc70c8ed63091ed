"""A night that keeps lines from the one before must find just what a full read finds."""

import logging
import os
import random
import shutil
from datetime import date, timedelta
from pathlib import Path

import duckdb
import pandas as pd
import pytest

import int2ba
from int2ba.compute import blocks
from int2ba.ingest import staging
from int2ba.ingest.columns import values
from int2ba.ingest.formats import files
from int2ba.ingest.kept import store
from int2ba.operations.forget import forget
from int2ba.pipeline.job import RunRequest, begin, run_stage
from int2ba.settings.loading import load_settings
from int2ba.store.forgotten import Forgotten
from int2ba.store.home import Home
from tests.shops import day, query

COLUMNS = [
    "order_id",
    "user_id",
    "item_id",
    "name",
    "date",
    "quantity",
    "amount",
    "status",
    "store",
]
MEASURED = ("left_out", "items", "stand_ins", "trade", "recent", "lines")


@pytest.fixture(autouse=True)
def small_shops_are_large(monkeypatch):
    monkeypatch.setattr(staging, "FIRST_ROWS", 60)
    monkeypatch.setattr(values, "ENOUGH_TO_COMPARE", 20)
    monkeypatch.setattr(blocks, "SHARD", 100)
    monkeypatch.setattr(store, "UNSORTED_SHARE", 5)


@pytest.fixture
def opened(monkeypatch):
    """The names of the files that have been opened since it was last cleared."""
    names, open_tables = [], files.open_tables

    def noting(parts, opening):
        names.extend(part.name for part in parts)
        return open_tables(parts, opening)

    monkeypatch.setattr("int2ba.ingest.reader.open_tables", noting)
    return names


def extracted(home, as_of=date(2026, 6, 1), path="shop", **source):
    """All that an extract leaves behind, or its error."""
    settings = load_settings(home=home, source={"transactions": path, **source})
    home = Home(settings.home)
    try:
        run = run_stage(home, begin(settings, RunRequest(as_of=as_of)), "extract")
    except int2ba.DataError as error:
        return str(error)
    folder = home.folder(run)
    saved = (path for path in sorted(folder.history.rglob("*")) if path.is_file())
    found = {str(path.relative_to(folder.path)): path.read_bytes() for path in saved}
    with duckdb.connect(folder.extract, read_only=True) as db:
        store.attach(db, home.lines_of(run), read_only=True)
        for table in MEASURED:
            found[table] = db.sql(
                f"select columns(lambda c: c <> 'row') from {table} order by all"
            ).fetchall()
    return found | {"counts": run.extracted, "warnings": run.warnings}


def same_as_a_full_read(**options):
    shutil.rmtree("fresh", ignore_errors=True)
    if Path("home").exists():
        Home(Path("fresh")).set_up()
        Forgotten.of(Home(Path("home"))).save(Home(Path("fresh")))
    whole = extracted("fresh", **options, read_all=True)
    assert extracted("home", **options) == whole
    return whole


class Shop:
    """Writes a file a day, with guests, returns, statuses and items that go by their names."""

    def __init__(self, seed, suffix):
        self.random, self.suffix, self.clock, self.days = random.Random(seed), suffix, 0, 0
        self.files = {}
        Path("shop").mkdir()

    def rows(self, number, orders=9):
        draw = self.random
        for _ in range(orders):
            order, user = draw.randrange(1, 10**6), f"c{draw.randrange(15 + 2 * number)}"
            user = draw.choices([user, None, "guest"], [12, 1, 1])[0]
            status = draw.choices(["paid", "cancelled", "blorp"], [12, 1, 1])[0]
            for item in draw.choices(range(12 + number), k=draw.randint(2, 5)):
                count = draw.choices([1, 2, -1, 0], [8, 3, 2, 1])[0]
                sku, name = f"i{item}" if draw.random() < 0.9 else None, f"Item {item}"
                name += " XL" * (draw.random() < 0.1)
                when = f"{date(2026, 3, 13) + timedelta(number):%d/%m/%Y}"
                yield order, user, sku, name, when, count, count * 2.5, status, draw.choice("AB")

    def write(self, name, rows):
        self.files[name], path = list(rows), Path("shop", name).with_suffix(self.suffix)
        frame = pd.DataFrame(self.files[name], columns=COLUMNS)
        frame.to_csv(path, index=False) if self.suffix == ".csv" else frame.to_parquet(path)
        self.clock += 1000
        os.utime(path, (self.clock, self.clock))

    def new_day(self):
        self.write(f"day{self.days}", self.rows(self.days))
        self.days += 1

    def late_rows(self):
        self.write(f"late{self.clock}", self.rows(self.random.randrange(self.days), 2))

    def corrected_file(self):
        name = self.random.choice(list(self.files))
        self.write(name, [(*r[:5], abs(r[5]) + 1, *r[6:]) for r in self.files[name][2:]])

    def exported_again(self):
        rows = self.files[self.random.choice(list(self.files))]
        self.write(f"again{self.clock}", [(*r[:7], "cancelled", r[8]) for r in rows[:9]])

    def removed_file(self):
        del self.files[name := self.random.choice(list(self.files))]
        Path("shop", name).with_suffix(self.suffix).unlink()

    def forgotten_customer(self):
        forget(load_settings(home="home"), f"c{self.random.randrange(15)}")


SETTINGS = [
    {"ignore_items": ["i1", "item 2*"]},
    {"stand_ins": ["c3"]},
    {"not_bought": ["blorp"]},
    {"columns": {"amount": ""}},
    {"as_of": date(2026, 3, 17)},
]


@pytest.mark.parametrize(("seed", "suffix"), [(1, ".csv"), (2, ".parquet")])
def test_whatever_happens_to_the_files_a_night_equals_a_full_read(seed, suffix, opened):
    shop, spared = Shop(seed, suffix), 0
    for _ in range(7):
        shop.new_day()
    same_as_a_full_read()
    events = [shop.late_rows, shop.corrected_file, shop.exported_again, shop.removed_file]
    events += [shop.forgotten_customer, shop.new_day]
    shop.random.shuffle(events)
    settings = [{}, {}, {}, *shop.random.sample(SETTINGS, 3)]
    for night, (event, source) in enumerate(zip(events, settings, strict=True)):
        event(), events[shop.random.randrange(len(events))]()
        opened.clear()
        assert isinstance(same_as_a_full_read(**source), dict), f"night {night}"
        spared += len(opened) < 2 * len(shop.files)
    assert spared >= 3


def daily(name, *rows, header="user_id,item_id,date,quantity,amount"):
    Path("shop").mkdir(exist_ok=True)
    Path("shop", name).write_text("\n".join([header, *rows, ""]))


def usual(days, spelt="2026-03-{:02}", more=",1,2"):
    return [f"c{n},i{n % 4},{spelt.format(d)}{more}" for d in days for n in range(20)]


def test_only_the_new_and_the_changed_are_opened(opened):
    for number in range(1, 7):
        daily(f"{number}.csv", *usual([number]))
    extracted("home")
    daily("7.csv", *usual([7]))
    before = Path("shop/5.csv").stat()
    daily("5.csv", *usual([5], more=",3,2"))  # as a tool would that keeps a file's size and date
    os.utime("shop/5.csv", ns=(before.st_atime_ns, before.st_mtime_ns))
    opened.clear()
    found = extracted("home")
    assert sorted(opened) == ["5.csv", "7.csv"] and found == same_as_a_full_read()


@pytest.mark.parametrize(
    ("first", "second", "third"),
    [
        # A short file follows the decimal mark of another, which is then replaced.
        ('z,i1,2026-03-09,1,"1,500"', 'y,i1,2026-03-10,1,"2,5"', "y,i1,2026-03-10,1,2.5"),
        ("z,i1,03/04/2026,1,2", "y,i1,13/04/2026,1,2", "y,i1,04/13/2026,1,2"),
        ("z,i1,03/04/2026,1,2", "y,i1,13/04/2026,1,2", "y,i1,05/04/2026,1,2"),
        ("z,i1,2026-03-09,1,2", "y,i1,2026-03-10,1,2", "4.71499E+12,i1,2026-03-10,1,2"),
        ("z,i1,2026-03-09,1,2", "y,i1,2026-03-10,1,2", ",i2,,1,2"),
    ],
)
def test_a_new_file_can_change_what_an_old_one_means(first, second, third):
    daily("0.csv", *usual(range(1, 5)))
    daily("1.csv", first)
    daily("2.csv", second)
    before = extracted("home")
    daily("2.csv", third)
    assert same_as_a_full_read() != before


def test_damaged_lines_are_read_again():
    daily("1.csv", *usual(range(1, 9)))
    daily("2.csv", *usual([9]))
    whole, file = extracted("home"), Home(Path("home")).lines / store.FILE
    size = file.stat().st_size
    for kept in (0, 12288):  # all of it, and all but its headers
        with file.open("r+b") as damaged:
            damaged.seek(kept)
            damaged.write(b"x" * (size - kept))
        assert extracted("home") == whole


def test_a_query_is_asked_for_recent_days_and_now_and_then_for_all(shop, home, caplog, monkeypatch):
    caplog.set_level(logging.INFO, "int2ba")
    monkeypatch.setattr(blocks, "SHARD", 10_000)
    Path("sales.sql").write_text("from 'table.parquet' where purchased_at >= date '${run:since}'")
    sales = shop.frame

    def night(number):
        sales[sales.purchased_at < day(number)].to_parquet("table.parquet")
        caplog.clear()
        source = {"full_read_days": 3, "recent_days": 5}
        run = int2ba.run(
            "sales.sql", shop.items, as_of=day(number), home=home, train="none", source=source
        ).run
        whole = extracted("fresh", day(number), "sales.sql", read_all=True)["counts"]
        return run.extracted.purchases - whole.purchases, "for the days since" in caplog.text

    def without_a_line(number):
        once = sales[sales.purchased_at == day(number)].drop_duplicates("item_id", keep=False)
        return sales.drop(once.index[0])

    assert night(91) == (0, False)
    sales = without_a_line(86)
    assert night(92) == (0, True)
    sales = without_a_line(20)
    assert night(93) == (1, True)
    assert night(94) == (0, False)
    assert query(home, "select count(*) from runs") == [(5,)]
