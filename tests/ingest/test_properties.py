"""However a set of purchases is saved, the same purchases come back."""

import csv
import json
import os
import shutil
from collections import Counter
from datetime import date, datetime
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import HealthCheck, assume, given, settings
from hypothesis import strategies as st

from tests.exports import purchases, workbook

pytestmark = pytest.mark.slow

ids = st.text("ab07,;'\"é€ \n=", max_size=5).map(lambda text: f"0{text}z")
lines = st.lists(
    st.tuples(ids, st.dates(date(2025, 1, 1), date(2025, 1, 5)), ids, st.integers(-2, 2000)),
    max_size=12,
).map(lambda rows: [*rows, ("c", date(2025, 1, 31), "crème", 1)])
styles = st.fixed_dictionaries(
    {
        "encoding": st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
        "separator": st.sampled_from(",;\t|"),
        "newline": st.sampled_from(["\n", "\r\n", "\r"]),
        "quoting": st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
        "dates": st.sampled_from(["%Y-%m-%d", "%d.%m.%Y %H:%M", "%m/%d/%Y %I:%M %p", "%d %b %Y"]),
        "header": st.sampled_from(
            [
                ("user_id", "purchased_at", "item_id", "quantity"),
                ("CLIENT CODE", " Order date", "Stock-Code", "Qty"),
            ]
        ),
        "title": st.sampled_from([[], [["Sales report"], []], [["Sales", "", "", ""]]]),
        "blank": st.sampled_from([[], [[]], [["", "", "", ""]]]),
    }
)
quick = settings(max_examples=30, suppress_health_check=[HealthCheck.function_scoped_fixture])


def save(name, rows, style):
    with Path(name).open("w", encoding=style["encoding"], newline=style["newline"]) as file:
        writer = csv.writer(
            file,
            delimiter=style["separator"],
            lineterminator="\n",
            quoting=style["quoting"],
        )
        writer.writerows([*style["title"], style["header"]])
        for user, when, item, quantity in rows:
            written = datetime.combine(when, datetime.max.time()).strftime(style["dates"])
            writer.writerows([[user, written, item, quantity], *style["blank"]])


def added_up(rows):
    total = Counter()
    for user, when, item, quantity in rows:
        total[user, str(when), item] += quantity
    return sorted((*key, quantity) for key, quantity in total.items() if quantity > 0)


@quick
@given(lines, styles)
def test_the_style_of_saving_changes_nothing(rows, style):
    save("orders.csv", rows, style)
    assert purchases("orders.csv") == added_up(rows)


@quick
@given(lines, styles, styles, st.integers(1, 5))
def test_overlapping_exports_count_nothing_twice(rows, first, second, cut):
    save("part1.csv", [row for row in rows if row[1].day != cut + 1], first)
    save("part2.csv", [row for row in rows if row[1].day >= cut], second)
    assert purchases("part*.csv") == added_up(rows)


HEADER = ["order_id", "customer_id", "sku", "order_date", "quantity", "status"]
shoppers, goods = st.sampled_from(["ana", "bo", "007"]), st.sampled_from(["tea", "jam", "12E3"])
# Receipt numbers start again each day, and an item can be scanned twice, or returned.
sales = st.lists(
    st.tuples(
        st.integers(1, 3), shoppers, goods, st.integers(1, 4), st.sampled_from([1, 1, 2, 5, -1])
    ),
    min_size=1,
    max_size=25,
)


def save_as(kind, folder, rows, random):
    """One export, and its files. Only the parts of one job may have one line in several."""
    folder.mkdir(parents=True)
    frame = pd.DataFrame(rows, columns=HEADER)
    if kind == "parts":
        part = [random.randrange(3) for _ in rows]
        for n, some in frame.groupby(pd.Series(part)):
            some.to_parquet(folder / f"part-{n:05}-c000.snappy.parquet", index=False)
    elif kind == "partitions":
        frame.to_parquet(folder, partition_cols=["order_date"], index=False)
    elif kind == "sheets":
        sheets = {
            f"{item} sales": [HEADER, *some.to_numpy().tolist()]
            for item, some in frame.groupby("sku")
        }
        workbook(folder / "orders.xlsx", Notes=[["By item"]], **sheets)
    elif kind == "json":
        keys = ["order_id", "customer_id", "order_date", "status"]
        orders = [
            dict(zip(keys, map(str, key), strict=True))
            | {"items": some[["sku", "quantity"]].to_dict("records")}
            for key, some in frame.groupby(keys)
        ]
        (folder / "orders.jsonl").write_text("\n".join(map(json.dumps, orders)))
    else:
        frame.to_csv(folder / f"orders.{kind}", index=False, sep=random.choice(",;"))
    return [path for path in folder.rglob("*") if path.is_file()]


@quick
@given(sales, st.randoms(use_true_random=True), st.integers(1, 3), st.integers(0, 3))
def test_however_purchases_are_split_and_exported_again_the_rows_are_the_same(
    sales, random, files, repeats
):
    cancelled = {(order, user, day) for order, user, _, day, _ in sales if order == 3}

    def rows(lines, is_final):
        return [
            [
                order,
                user,
                item,
                f"2026-03-0{day}",
                quantity,
                "cancelled" if is_final and (order, user, day) in cancelled else "paid",
            ]
            for order, user, item, day, quantity in lines
            if quantity > 0 or (order, user, day) not in cancelled
        ]

    # The first exports split the lines at random, and know of no cancellation yet.
    home = {line[:4]: random.randrange(files) for line in sales}
    exports = [rows([line for line in sales if home[line[:4]] == n], False) for n in range(files)]
    ranges = [sorted(random.choices(range(1, 5), k=2)) for _ in range(repeats)]
    exports += [rows([line for line in sales if a <= line[3] <= b], True) for a, b in ranges]
    shutil.rmtree("exports", ignore_errors=True)
    for age, lines in enumerate(filter(None, exports)):
        random.shuffle(lines)
        kind = random.choice(["csv", "csv.gz", "parts", "partitions", "sheets", "json"])
        for file in save_as(kind, Path("exports", f"{random.random()}"), lines, random):
            os.utime(file, (age, age))

    right = [
        (user, f"2026-03-0{day}", item, quantity)
        for order, user, item, day, quantity in sales
        if (order, user, day) not in cancelled
        or (quantity > 0 and not any(a <= day <= b for a, b in ranges))
    ]
    assume(any(exports))
    assert purchases("exports") == added_up(right)
