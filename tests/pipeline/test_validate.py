"""Broken data stops the run; ordinary retail data does not."""

import json
from datetime import UTC, datetime, time
from pathlib import Path

import pandas as pd
import pytest

import int2ba
from int2ba.pipeline.job import RunRequest, run_job
from int2ba.settings.loading import load_settings
from int2ba.shipped import SHIPPED
from tests.shops import day, frame, query


def spoilt(purchases, column, value, rows):
    purchases = purchases[purchases.purchased_at < day(90)].astype({column: object})
    purchases.iloc[:rows, purchases.columns.get_loc(column)] = value
    return purchases


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda p: p[:0], "expect_table_row_count_to_be_between.*\n.*0 rows read"),
        (lambda p: p.assign(user_id=None), "found 0.*\n.*no customer"),
        (lambda p: spoilt(p, "item_id", None, 900), "failed: 900 of .* on item_id"),
        (lambda p: spoilt(p, "purchased_at", "soon", 3), 'readable date" failed: 3 of.*\n.*"soon"'),
        (lambda p: spoilt(p, "purchased_at", "1970-01-01", 2), "placeholder.*failed: 2 of"),
        (lambda p: spoilt(p, "quantity", "some", 1), 'is a number" failed: 1 of'),
        (lambda p: p[: len(p) // 2], "shrunk sharply.*--allow-shrink"),
    ],
)
def test_broken_data_stops_the_run_and_keeps_the_results(home, shop, damage, message):
    before = query(home, "from next_baskets")
    damage(shop.frame).to_csv("orders.csv", index=False)
    with pytest.raises(int2ba.DataError, match=message):
        int2ba.run("orders.csv", as_of=day(91), home=home)
    assert query(home, "from next_baskets") == before


def test_an_export_that_ends_early_is_named_as_the_cause(home, shop):
    with pytest.raises(int2ba.DataError, match=f"end on {day(84)}.*up to {day(89)}.*cut short"):
        int2ba.run(shop.frame[shop.frame.purchased_at < day(85)], home=home)


@pytest.mark.slow
def test_an_item_file_that_is_cut_short_stops_the_run_until_it_is_accepted(home, shop):
    night = {"items": shop.catalogue[:150].to_pandas(), "home": home, "model": "trend"}
    with pytest.raises(int2ba.DataError, match=r"item file still lists.*--allow-shrink"):
        int2ba.run(shop.transactions, **night)
    for accepted in (True, False):
        assert (
            int2ba.run(shop.transactions, **night, allow_shrink=accepted).run.status == "published"
        )


@pytest.mark.slow
def test_a_smaller_history_can_be_accepted(home, shop):
    run = int2ba.run(shop.frame[:5000], as_of=day(91), home=home, allow_shrink=True).run
    assert run.status == "published"


def test_ordinary_retail_data_passes(shop):
    usual = shop.frame[shop.frame.purchased_at != day(98)]
    rush = frame(*((f"c{n}", 99, "i1 i2") for n in range(140))).assign(quantity=1)
    returns = usual[:50].assign(quantity=-1, amount=-2.0, purchased_at=day(98))
    guests = usual[:70].assign(user_id=None)
    items = shop.catalogue.to_pandas()
    items.loc[:30, "category"] = None
    run = int2ba.run(pd.concat([usual, rush, returns, guests]), items, model="trend").run
    assert (run.warnings, run.extracted.left_out) == ([], {"refund": 50, "no customer": 70})
    suites = (json.loads(path.read_text()) for path in (SHIPPED / "expectations").iterdir())
    assert len(run.validated.checks) == sum(len(suite["expectations"]) for suite in suites)


@pytest.mark.slow
def test_oddities_only_warn(shop):
    thin = frame(("c1", 100, "I1")).assign(quantity=1)
    items = shop.catalogue.to_pandas().assign(category=None, price=[-1.0] + [1.0] * 299)
    run = int2ba.run(pd.concat([shop.frame.assign(amount=-1.0), thin]), items).run
    assert [warning.split('"')[1] for warning in sorted(run.warnings)] == [
        "Most items have a category",
        "No item has a negative price",
        "No purchase has a negative amount",
        "No two ids differ only in letter case",
        "The last day had at least a quarter of the usual baskets",
    ]
    assert run.chosen.source == "model"
    assert query(Path("int2ba-home"), "select warnings from runs") == [("\n".join(run.warnings),)]


def own_suite(tmp_path, column, severity, most=2, **changes):
    check = {"type": "expect_column_values_to_be_between", "severity": severity} | changes
    check["kwargs"] = {"column": column, "max_value": most}
    (tmp_path / "suites").mkdir()
    (tmp_path / "suites/purchases.json").write_text(
        json.dumps({"name": "ours", "expectations": [check], "suite_parameters": {"two": 2}})
    )
    return {"folder": tmp_path / "suites"}


@pytest.mark.parametrize("most", [2, {"$PARAMETER": "two"}])
def test_a_users_own_suite_runs(shop, tmp_path, most):
    with pytest.raises(int2ba.DataError, match=r"purchases\.json: expect_column_values_to_be_betw"):
        int2ba.run(**shop.files, checks=own_suite(tmp_path, "quantity", "critical", most))


def test_a_check_that_crashes_is_not_a_mere_warning(shop, tmp_path):
    with pytest.raises(int2ba.DataError, match=r"could not run.*colour"):
        int2ba.run(**shop.files, checks=own_suite(tmp_path, "colour", "warning"))


@pytest.mark.parametrize(
    "fault", [{"severity": "warn"}, {"type": "expect_nothing"}, {"most": {"$PARAMETER": "three"}}]
)
def test_a_check_that_cannot_be_built_is_not_skipped(shop, tmp_path, fault):
    with pytest.raises(int2ba.UsageError, match=r"purchases\.json"):
        int2ba.run(
            **shop.files, checks=own_suite(tmp_path, "quantity", **{"severity": "info"} | fault)
        )


def scheduled(shop, number, hour, **flags):
    settings = load_settings(source=shop.files, model="trend", **flags)
    return run_job(
        settings, RunRequest(scheduled=True, due=datetime.combine(day(number), time(hour), UTC))
    )


def test_a_scheduled_run_bears_a_closure_but_not_a_stale_source(shop):
    assert scheduled(shop, 102, 3, time_zone="UTC").as_of == day(100)
    with pytest.raises(int2ba.DataError, match="stale: it has no sales for 5 days"):
        scheduled(shop, 105, 3, time_zone="UTC")


@pytest.mark.parametrize(
    ("zone", "as_of"), [(None, 49), ("America/Chicago", 49), ("Asia/Taipei", 50)]
)
@pytest.mark.slow
def test_an_unfinished_day_is_not_read(shop, zone, as_of):
    run = scheduled(shop, 50, 3, time_zone=zone)
    assert (run.as_of, run.extracted.last_day) == (day(as_of), day(as_of - 1))
