"""Days as whole numbers since 1970-01-01, which is how the arrays hold them."""

import re
from collections.abc import Iterable
from datetime import date, timedelta

EPOCH = date(1970, 1, 1)
WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
LEAP_YEAR = 2000


def day_number(day: date) -> int:
    return (day - EPOCH).days


def day_of(text: str) -> int:
    return day_number(date.fromisoformat(text))


def day_date(number: int) -> date:
    return EPOCH + timedelta(days=int(number))


class NamedDays:
    """Weekdays, dates, days of every year such as 12-25, and ranges of one kind, as in A..B."""

    def __init__(self, names: Iterable[str] = ()) -> None:
        self._ranges = [_range(name) for name in names]

    def __contains__(self, number: int) -> bool:
        if not self._ranges:
            return False
        day = day_date(number)
        places = {
            "weekday": day.weekday(),
            "yearly": day_number(day.replace(year=LEAP_YEAR)),
            "date": number,
        }
        return any(
            first <= places[kind] <= last if first <= last else not last < places[kind] < first
            for kind, first, last in self._ranges
        )


def _range(name: str) -> tuple[str, int, int]:
    try:
        ends = [_place(end.strip().lower()) for end in name.split("..", maxsplit=1)]
        (kind, first), (other, last) = ends[0], ends[-1]
        if kind == other and (kind != "date" or first <= last):
            return kind, first, last
    except ValueError:
        pass
    raise ValueError(
        f'"{name}" is not a weekday, a date such as 2026-12-25, a month and day such as 12-25, or '
        "a range such as 12-24..01-02"
    )


def _place(text: str) -> tuple[str, int]:
    if re.fullmatch(r"\d\d-\d\d", text):
        return "yearly", day_of(f"{LEAP_YEAR}-{text}")
    for number, weekday in enumerate(WEEKDAYS):
        if text in (weekday, weekday[:3], f"{weekday}s"):
            return "weekday", number
    return "date", day_of(text)


NONE_NAMED = NamedDays()
