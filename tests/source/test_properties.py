"""However a set of purchases is saved, the same purchases come back."""

import csv
from collections import Counter
from datetime import date, datetime
from pathlib import Path

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.source.test_exports import purchases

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
        total[user, str(when), item] += max(quantity, 0)
    return sorted((*key, quantity) for key, quantity in total.items() if quantity)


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
