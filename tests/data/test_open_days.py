"""One calendar, and what it does for trends, reasons and the visit forecast."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from int2ba.data.days import NamedDays, day_date, day_number
from int2ba.data.open_days import OpenDays
from int2ba.data.targets import Targets
from int2ba.evaluation.replay import replay
from int2ba.features.shop import shop_day
from int2ba.models.baselines.counting import Trend
from int2ba.models.next_visit import NextVisits
from int2ba.planning.calibration import Calibration
from int2ba.planning.planner import BasketPlanner
from tests.shops import day, frame, history_of

FIRST = day_number(day(0))  # a Wednesday


def calendar(baskets, today, *named):
    """`baskets` by day number."""
    days = sorted(baskets)
    visitors = np.array([baskets[n] for n in days])
    return OpenDays(FIRST + np.array(days), visitors, FIRST + today, NamedDays(named))


def daily(*ranges, baskets=40):
    return {n: baskets for days in ranges for n in days}


@pytest.mark.parametrize(
    ("baskets", "today", "silent"),
    [
        (daily(range(100)), 100, 0),
        (daily(range(100)), 120, 20),
        (daily(range(100)) | {-900: 1}, 120, 20),  # one row from years ago
        (daily(range(100)) | {119: 1}, 120, 20),  # one mistyped row, whose day has come
        (daily(range(100), baskets=3) | {119: 1}, 120, 20),
        (daily(range(50), range(230, 240)), 260, 20),  # a long closure before
        (daily(range(30), range(150, 400)), 420, 20),  # ... and on these dates a year ago
        (daily(range(30), range(42, 395)), 407, 0),  # a yearly holiday
        (daily(range(30), range(42, 395)), 420, 12),
        (daily(n for n in range(101) if day(n).weekday() < 5), 110, 5),  # weekends off
        (daily(n for n in range(280) if n % 30 < 10), 300, 0),  # billing days
        (daily(n for n in range(280) if n % 30 < 10), 310, 9),
        (daily(range(300, 357)), 368, 2),  # a first Christmas, to 3 January
        (daily(range(-30, 357)), 368, 11),  # it traded through the last one
        (daily(range(100)) | daily(range(100, 107), baskets=4), 107, 0),  # thin, but trade
    ],
)
def test_days_without_trade(baskets, today, silent):
    assert calendar(baskets, today).silent_days() == silent


def outlook(baskets, days):
    return NextVisits(baskets, days).outlook()


def test_named_days_are_no_silence():
    assert calendar(daily(range(100)), 120, f"{day(100)}..{day(117)}").silent_days() == 2


@pytest.mark.parametrize(
    ("name", "days"),
    [
        ("Sunday", ["12-28", "01-04"]),
        ("sat..mon", ["12-27", "12-28", "12-29", "01-03", "01-04"]),
        ("12-31..01-02", ["12-31", "01-01", "01-02"]),
        (" 2026-01-01 ", ["01-01"]),
        ("02-29", []),
    ],
)
def test_ways_to_name_days(name, days):
    named = [n for n in range(FIRST + 360, FIRST + 369) if n in NamedDays([name])]
    assert [f"{day_date(n):%m-%d}" for n in named] == days


@pytest.mark.parametrize("name", ["25-12", "12/25", "mon..12-25", "2026-02-01..2026-01-01", ""])
def test_a_day_that_cannot_be_read_is_named(name):
    with pytest.raises(ValueError, match=f'"{name}" is not a weekday'):
        NamedDays([name])


def test_chance_alone_closes_no_day_of_a_very_small_shop():
    for seed in range(20):
        baskets = np.random.default_rng(seed).poisson(1, 200)
        days = calendar({n: count for n, count in enumerate(baskets) if count}, 200)
        assert days.is_open.all() and len(days.coming(7)) == 7


def test_a_shop_that_bills_once_a_month_is_not_closed_in_between():
    days = calendar(daily(range(0, 360, 30), baskets=500), 350)
    assert days.is_open.all() and days.silent_days() < days.usual_gap


@given(st.dictionaries(st.integers(-400, 99), st.integers(1, 2000), min_size=1), st.integers(0, 50))
def test_any_sales_give_a_sound_calendar(baskets, later):
    days = calendar(baskets, 100 + later)
    assert set(days.day[days.traded]) <= set(days.past)
    assert days.trend_day in days.day[days.traded] and days.past[-1] < days.today
    assert len(days.before_trend) == days.trend_day - days.day[0] + 1
    assert 0 <= days.silent_days() < days.today - days.last_trade


def closed_for(purchases, first, days):
    late = purchases.purchased_at >= day(first)
    return purchases.assign(
        purchased_at=purchases.purchased_at.mask(
            late, purchases.purchased_at + (day(days) - day(0))
        )
    )


@pytest.mark.parametrize("first", [98, 100])
def test_a_closure_changes_neither_the_trend_nor_the_visit_chances(shop, history, first):
    reopened = history_of(closed_for(shop.frame, first, 14), shop.catalogue)
    usual, after = history.sales.open_days(FIRST + 100), reopened.sales.open_days(FIRST + 114)
    np.testing.assert_allclose(
        reopened.sales.recent_share(after), history.sales.recent_share(usual), rtol=1e-5
    )
    np.testing.assert_allclose(
        shop_day(reopened, after.today).demand, shop_day(history, usual.today).demand, rtol=1e-5
    )
    np.testing.assert_allclose(
        outlook(reopened.baskets, after).within_week,
        outlook(history.baskets, usual).within_week,
        atol=1e-4,
    )


def test_a_week_with_a_tenth_of_the_baskets_makes_nobody_look_lapsed(shop, history):
    purchases = shop.frame
    thin = history_of(
        purchases[(purchases.purchased_at < day(93)) | purchases.user_id.str.endswith("1")]
    )
    usual, found = (
        outlook(known.baskets, known.sales.open_days(FIRST + 100)).within_week.mean()
        for known in (history, thin)
    )
    assert found == pytest.approx(usual, rel=0.15)


def test_someone_who_came_all_through_a_thin_spell_has_a_chance_like_any_other():
    usual = [(f"c{n}", d, "milk") for n in range(10) for d in range(70) if d % 35 < 25 or n == 0]
    history = history_of(frame(*usual))
    assert (outlook(history.baskets, history.sales.open_days(FIRST + 70)).within_week > 0.9).all()


def test_no_visit_is_expected_on_a_closed_day(shop):
    history = history_of(shop.frame[[when.weekday() < 5 for when in shop.frame.purchased_at]])

    def forecast(*named):
        return outlook(history.baskets, history.sales.open_days(FIRST + 100, NamedDays(named)))

    def weekdays(found):
        return {day(100 + int(n)).weekday() for n in found.days_to_visit if n >= 0}

    assert weekdays(forecast()) == {0, 1, 2, 3, 4} and weekdays(forecast("Mon")) == {1, 2, 3, 4}
    holiday = forecast(f"{day(100)}..{day(110)}")
    assert not holiday.within_week.any() and not set(holiday.days_to_visit) & set(range(11))
    assert (forecast("mon..sun").days_to_visit == -1).all()


@pytest.mark.parametrize(("today", "is_news"), [(31, True), (32, True), (45, False)])
def test_only_fresh_sales_are_called_fast(today, is_news):
    usual = [(f"c{n}", d, "milk") for n in range(20) for d in range(31)]
    history = history_of(frame(*usual, *((f"c{n}", 30, "kite") for n in range(1, 20))))
    planner = BasketPlanner(history, FIRST + today, Trend(), Calibration())
    [rows] = next(planner.plan_customers(np.array([0]))).records(history)
    assert rows[1]["item_id"] == "kite" and ("selling fast" in rows[1]["reason"]) == is_news


def test_a_test_order_of_everything_moves_nobody_else(shop, history):
    everything = " ".join([*shop.catalogue["item_id"].to_pylist(), *map(str, range(5000))])
    order = frame(("tester", 97, "i1"), ("tester", 99, everything))
    usual, tested = (
        history_of(pd.concat([shop.frame, rows]), shop.catalogue) for rows in (order[:1], order)
    )

    def chances(known):
        judged = replay(Trend(), known, Targets.of_days(known.baskets, FIRST + 90, FIRST + 99))
        planner = BasketPlanner(known, FIRST + 100, Trend(), judged.calibration())
        return next(planner.plan_customers(np.arange(200))).probability

    np.testing.assert_allclose(chances(tested), chances(usual), atol=1e-5)
