"""Which day a time belongs to."""

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from int2ba import DataError
from tests.exports import purchases

OPEN = pd.date_range("2026-01-05", "2026-01-12", freq="7min", inclusive="left")
OPEN = OPEN[(OPEN.hour >= 8) & (OPEN.hour < 21)]
DAYS = sorted(OPEN.strftime("%Y-%m-%d"))


def days(times, file, **options):
    orders = pd.DataFrame({"user_id": range(len(times)), "item_id": "milk", "date": times})
    (orders.to_csv if file.endswith("csv") else orders.to_parquet)(file, index=False)
    return sorted(row[1] for row in purchases(file, columns={"user_id": "user_id"}, **options))


@pytest.mark.parametrize(
    ("zone", "unit"),
    [("America/Los_Angeles", "us"), ("Pacific/Auckland", "ns"), ("-08:00", "ns"), ("+09:30", "us")],
)
def test_parquet_keeps_the_zone_that_it_was_saved_in(zone, unit):
    assert days(OPEN.tz_localize(zone).as_unit(unit), "orders.parquet") == DAYS


@pytest.mark.parametrize("file", ["orders.csv", "orders.parquet"])
def test_utc_times_need_a_zone_only_where_their_days_would_be_wrong(file):
    def utc(zone):
        return OPEN.tz_localize(zone).tz_convert("UTC")

    assert days(utc("Europe/Berlin"), file) == DAYS
    assert days(utc("America/Chicago"), file, time_zone="America/Chicago") == DAYS
    assert days(utc("America/Chicago"), file, time_zone="UTC") != DAYS
    with pytest.raises(DataError, match=r"busy at midnight UTC.*Set time_zone"):
        days(utc("America/Chicago"), file)


def test_even_trade_round_the_clock_needs_no_zone():
    times = pd.date_range("2026-01-05", periods=5000, freq="7min", tz="UTC")
    assert days(times, "orders.parquet") == sorted(times.strftime("%Y-%m-%d"))


def test_sparks_int96_times_are_in_utc():
    utc = OPEN.tz_localize("America/Chicago").tz_convert("UTC").tz_localize(None)
    orders = pa.table({"user_id": range(len(utc)), "item_id": ["milk"] * len(utc), "date": utc})
    pq.write_table(
        orders, "orders.parquet", use_deprecated_int96_timestamps=True, store_schema=False
    )
    assert (
        sorted(row[1] for row in purchases("orders.parquet", time_zone="America/Chicago")) == DAYS
    )
    with pytest.raises(DataError, match="busy at midnight UTC"):
        purchases("orders.parquet")


@pytest.mark.parametrize("file", ["orders.csv", "orders.parquet"])
def test_a_columns_name_can_say_that_it_is_in_utc(file):
    orders = pd.DataFrame(
        {"user_id": ["a"], "sku": "milk", "created_at_utc": pd.Timestamp("2026-03-14 23:30")}
    )
    (orders.to_csv if file.endswith("csv") else orders.to_parquet)(file, index=False)
    assert purchases(file, time_zone="Asia/Tokyo")[0][1] == "2026-03-15"
