"""What happens to a feed over months stops the run. What happens to trade does not."""

import shutil
from datetime import UTC, date, datetime, time, timedelta

import numpy as np
import pandas as pd
import pytest

import int2ba
from benchmarks.breaks import DAYS, SHARES, age, drawn
from benchmarks.synthetic import synthetic_shop
from int2ba.pipeline.job import RunRequest, begin, run_job, run_stage
from int2ba.settings.loading import load_settings
from int2ba.store.home import Home
from tests.commands import cli
from tests.shops import day, frame, query

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def busy():
    """(purchases, items) of a shop with regulars, in 20 stores."""
    purchases, items = (t.to_pandas() for t in synthetic_shop(1500, 300, 100, visits=20, size=2))
    return purchases.assign(store=(drawn(purchases.user_id) * 20).astype(int)), items


def night(purchases, items, number=100, **options):
    options = {"home": "home", "model": "trend", "as_of": day(number)} | options
    return int2ba.run(purchases, items, **options).run


@pytest.fixture(scope="module")
def last_week(busy, tmp_path_factory):
    night(*busy, 93, home=(folder := tmp_path_factory.mktemp("feed") / "home"))
    return folder


@pytest.fixture
def home(last_week, tmp_path):
    return shutil.copytree(last_week, tmp_path / "home", symlinks=True)


def checks_of(purchases, items, *accept):
    """Of a night that goes no further than them."""
    files = {"transactions": "orders.parquet", "items": "items.parquet"}
    for table, file in zip((purchases, items), files.values(), strict=True):
        table.to_parquet(file)
    settings = load_settings(source=files, home="home")
    run_id = begin(settings, RunRequest(as_of=day(100), accept=accept))
    run_stage(Home(settings.home), run_id, "extract")
    return run_stage(Home(settings.home), run_id, "validate").validated.checks


def broken(name, size):
    return lambda purchases: (SHARES | DAYS)[name](purchases.drop(columns="store"), size)


@pytest.mark.parametrize(
    ("damage", "change", "words"),
    [
        (broken("Customers cut from the export", 1 / 6), "shrink", "1,499 customers.* 1,2.. of"),
        (broken("Customers' ids gain a zero", 0.01), "ids", "15 of .* 1,499 .* leading zeros"),
        (broken("Customers get other ids", 1), "ids", "1,499 customers have gone, and 1,499"),
        (broken("Items get other ids", 0.5), "ids", "150 of .* 300 items have gone"),
        (broken("Days vanish from the past", 1), "shrink", r"On 1 of .* had \d+ baskets.* has 0"),
        (lambda p: p[age(p) < 20], "shrink", "on days that tonight's data no longer covers"),
        (lambda p: p[age(p) > 85], "shrink", f"end on {day(13)}, .* up to {day(92)}"),
        (lambda p: pd.concat([p, p.assign(user_id=p.user_id + "b")]), "growth", "read twice"),
        (broken("Last days: all customers get other ids", 1), "ids", r"0 of \d+ baskets had cust"),
        (broken("Last 7 days: customers' ids gain a zero", 0.05), "ids", "new customer ids differ"),
        (broken("Last days: all items get other ids", 7), "ids", "baskets had items from before"),
        (broken("Last 7 days: customers missing", 0.5), "shrink", "came as often as ever"),
        (lambda p: p[(p.store > 5) | (age(p) > 4)], "shrink", "6 of 20 stores have had no sale"),
        (broken("Last days: all amounts in cents", 1), "prices", "in cents"),
        (broken("Last days: all amounts in cents", 100), "prices", "in cents"),
    ],
)
def test_a_broken_feed_stops_until_it_is_accepted(home, busy, damage, change, words):
    purchases, items = damage(busy[0]), busy[1]
    other = "prices" if change == "shrink" else "shrink"
    flag = "--allow-shrink" if change == "shrink" else f"--accept {change}"
    with pytest.raises(int2ba.DataError, match=f"(?s){words}.*{flag}.*plans stay"):
        night(purchases, items, accept=other)
    assert query(home, "select distinct as_of from next_baskets") == [(day(93),)]

    run = night(purchases, items, accept=change)
    waived = [check for check in run.validated.checks if check.waived]
    assert waived and not any(check.passed for check in waived)
    [(warnings,)] = query(home, "select max(warnings) from runs")
    assert f'Waived: Check "{waived[0].name}"' in warnings
    assert ">waived<" in (home / "report.html").read_text()
    assert not any(check.waived for check in checks_of(purchases, items))


def test_a_second_break_is_caught_after_the_first_was_accepted(home, busy):
    purchases = DAYS["Last days: all amounts in cents"](busy[0], 5)
    night(purchases, busy[1], 97, accept="prices")
    night(purchases, busy[1], 98)
    with pytest.raises(int2ba.DataError, match="--accept prices"):
        night(DAYS["Last days: all amounts in cents"](purchases, 1), busy[1])


def test_a_fault_that_lasts_does_not_become_the_usual(busy):
    night(*busy, 60)
    with pytest.raises(int2ba.DataError, match="Known customers still come"):
        night(DAYS["Last days: all customers get other ids"](busy[0], 40), busy[1])


def test_a_first_night_is_judged_by_its_own_past_and_check_agrees(busy):
    DAYS["Last days: all amounts in cents"](busy[0], 3).to_parquet("orders.parquet")
    for command in ("check", "run"):
        ran = cli(command, "--transactions", "orders.parquet")
        assert ran.returncode == 1 and "--accept prices" in ran.stderr
    assert cli("run", "--transactions", "orders.parquet", "--accept", "price").returncode == 2
    ran = cli("run", "--transactions", "orders.parquet", "--accept=prices", "--model=trend")
    assert ran.returncode == 0 and "1 waived" in ran.stderr


def test_check_says_that_a_run_would_stop(home, busy):
    SHARES["Customers cut from the export"](busy[0], 0.05).to_parquet("orders.parquet")
    ran = cli("check", "--transactions", "orders.parquet", "--home", home)
    assert ran.returncode == 0 and "A run would stop" in ran.stderr


def visits(purchases):
    return drawn(purchases.user_id + purchases.purchased_at.astype(str))


@pytest.mark.parametrize(
    ("trade", "warnings"),
    [
        (lambda p: p[age(p) < 70], []),  # the oldest days are dropped
        (lambda p: p[drawn(p.user_id) > 0.002], []),  # a few accounts are deleted
        (lambda p: p.assign(amount=p.amount * np.where(age(p) < 3, 0.15, 1)), []),  # a sale
        (lambda p: p[(age(p) > 6) | (age(p) == 0)], []),  # a reopening
        (lambda p: p[(age(p) > 6) | (visits(p) < 0.5)], ["usual baskets"]),  # a holiday week
        (lambda p: p[(p.store > 5) | (age(p) > 1)], ["Most stores"]),  # a regional holiday
        (lambda p: p.assign(store=p.store + 50 * (age(p) < 7)), []),  # stores are renumbered
        (lambda p: p.assign(store=p.store.where(age(p) > 6)), []),  # or no longer named
        (  # a campaign for newcomers and a new item
            lambda p: pd.concat([p, frame(*((f"n{n}", 99, "launch") for n in range(1000)))]),
            ["five times the usual"],
        ),
    ],
)
def test_real_trade_never_stops_it(home, busy, trade, warnings):
    found = night(trade(busy[0]), busy[1]).warnings
    assert all(map(str.__contains__, found, warnings, strict=True))


def test_a_new_season_may_bring_a_new_range_and_new_customers(home, busy):
    purchases, items = busy
    later = purchases[age(purchases) < 5].assign(item_id=lambda p: "new " + p.item_id)
    later = SHARES["Customers get other ids"](later, 0.7)
    later["purchased_at"] += timedelta(days=200)
    assert night(pd.concat([purchases, later]), items, 300).status == "published"


def test_rows_that_always_come_late_are_accepted_once(busy):
    def export(number):
        known = busy[0][busy[0].purchased_at < day(number)]
        return known[(known.store < 10) | (known.purchased_at < day(number - 10))], busy[1], number

    assert any(check.waived for check in night(*export(65), accept="shrink").validated.checks)
    for number in (80, 99, 100):
        assert night(*export(number)).status == "published"


def test_what_the_settings_now_leave_out_is_no_loss(home, busy):
    source = {"ignore_items": [f"i{n}" for n in range(25)], "stand_ins": ["c1", "c2", "c3", "c4"]}
    run = night(*busy, source=source)
    assert run.extracted.left_out["ignored item"] > len(busy[0]) / 5 and not run.warnings


def test_a_bad_stock_file_does_not_empty_the_table(home, busy):
    purchases, items = busy
    for place in (home, "first"):
        with pytest.raises(int2ba.DataError, match=r"299 items that sell, 0 are.*--accept stock"):
            night(purchases, items.assign(available=0), home=place)
    night(purchases, items.assign(available=items.index >= 30))
    with pytest.raises(int2ba.DataError, match=r"100 are available.* was 269 of 299"):
        night(purchases, items.assign(available=items.index % 3 == 0))


def test_a_users_suite_can_move_a_bound(home, busy, tmp_path):
    suite = (int2ba.shipped.SHIPPED / "expectations/changes.json").read_text()
    (tmp_path / "suites").mkdir()
    (tmp_path / "suites/changes.json").write_text(suite.replace("0.03", "0.08"))
    purchases = SHARES["Customers cut from the export"](busy[0], 0.05)
    assert night(purchases, busy[1], checks={"folder": "suites"}).status == "published"


def scheduled(purchases, number, **settings):
    purchases.to_parquet("orders.parquet")
    source = {"transactions": "orders.parquet"}
    return run_job(
        load_settings(source=source, model="trend", time_zone="UTC", **settings),
        RunRequest(scheduled=True, due=datetime.combine(day(number), time(3), UTC)),
    )


@pytest.mark.parametrize("stray", [-900, 119, 121, 400])
def test_a_stray_row_does_not_keep_a_dead_source_alive(shop, stray):
    with pytest.raises(int2ba.DataError, match=f"stale: .* 20 days, since {day(99)}.*closed_days"):
        scheduled(pd.concat([shop.frame, frame(("c1", stray, "i1"))]), 120)


def test_named_closed_days_excuse_a_silence_and_get_no_visit(shop, tmp_path):
    (tmp_path / "int2ba.toml").write_text(f'closed_days = ["{day(100)}..{day(119)}", {day(120)}]')
    assert not scheduled(shop.frame, 120).warnings
    sql = "select min(expected_next_visit), max(visit_within_7_days) from customers"
    [(first, chance)] = query(tmp_path / "int2ba-home", sql)
    assert first > day(120) and chance == 0


def test_a_day_past_tomorrow_is_refused_and_tomorrow_blocks_nothing():
    today = date.today()
    purchases = frame(("a", 0, "milk")).assign(purchased_at=today - timedelta(days=3))
    with pytest.raises(int2ba.UsageError, match="latest day is tomorrow"):
        int2ba.run(purchases, as_of=today + timedelta(days=2))
    for as_of in (today + timedelta(days=1), None):
        assert int2ba.run(purchases, as_of=as_of).run.as_of == today + timedelta(days=1)


def test_a_far_day_that_an_earlier_release_published_blocks_nothing(home, busy):
    record = home / "records/000001.json"
    record.write_text(record.read_text().replace(f'"as_of": "{day(93)}"', '"as_of": "2999-01-01"'))
    assert night(*busy, as_of=None).as_of == day(100)
