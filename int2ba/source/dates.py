"""Reads the ways a file spells its days, and refuses to guess between day-first and month-first."""

import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import date, datetime, timedelta

from int2ba.errors import DataError

SPREADSHEET_EPOCH = date(1899, 12, 30)
_WEEKDAY = r"\b(mon|tue|wed|thu|fri|sat|sun)[a-z]*\b"
_CERTAIN = (
    "%Y %m %d",
    *(
        pattern.format(month)
        for month in ("%b", "%B")
        for pattern in ("%d {} %Y", "{} %d %Y", "%Y {} %d", "%d {} %y", "{} %d %y")
    ),
)
_ORDERS = {
    "day-first": ("%d %m %Y", "%d %m %y"),
    "month-first": ("%m %d %Y", "%m %d %y"),
    "year-first": ("%y %m %d",),
}


def read_days(where: str, spellings: Mapping[str, int], date_format: str | None) -> dict[str, date]:
    """`spellings` gives each distinct date text its first row. Unreadable ones are left out."""
    known: dict[str, date] = {}
    readings: dict[str, dict[str, date]] = {order: {} for order in _ORDERS}
    # The time of day is already cut off, so its part of the user's format goes too.
    own_format = date_format and re.split(r"[ T]*%[HI]", date_format)[0]
    for text in spellings:
        day = (own_format and _parsed(text, (own_format,))) or _certain(text)
        if day:
            known[text] = day
        elif not own_format:
            for order, formats in _ORDERS.items():
                if day := _parsed(_words(text), formats):
                    readings[order][text] = day
    return known | _only_reading(where, spellings, readings)


def _words(text: str) -> str:
    text = re.sub(rf"{_WEEKDAY}|(?<=\d)(st|nd|rd|th)\b|\b(of|at)\b", " ", text.lower())
    return " ".join(re.findall(r"\d+|[^\W\d_]+", re.sub(r"\bsept\b", "sep", text)))


def _certain(text: str) -> date | None:
    if re.fullmatch(r"[2-6]\d{4}", text):
        return SPREADSHEET_EPOCH + timedelta(days=int(text))
    if re.fullmatch(r"(19|20)\d{6}", text):
        return _parsed(text, ("%Y%m%d",))
    return _parsed(_words(text), _CERTAIN)


def _parsed(text: str, formats: tuple[str, ...]) -> date | None:
    for pattern in formats:
        with suppress(ValueError, re.error):
            return datetime.strptime(text, pattern).date()
    return None


def _only_reading(
    where: str, spellings: Mapping[str, int], readings: dict[str, dict[str, date]]
) -> dict[str, date]:
    # Year-first with a short year is rare. It is a rival only where it makes a tighter history.
    year_first = readings.pop("year-first")
    others = list(readings.values())
    if year_first and all(
        len(other) < len(year_first)
        or (len(other) == len(year_first) and _span(other) > _span(year_first))
        for other in others
    ):
        readings["year-first"] = year_first
    readable = {text for reading in readings.values() for text in reading}
    complete = {order: days for order, days in readings.items() if len(days) == len(readable)}
    if not complete:
        strays = [min(readable - days.keys(), key=spellings.__getitem__) for days in others]
        examples = "; ".join(f"row {spellings[text]}: {text}" for text in strays)
        raise DataError(
            f"{where} mix day-first and month-first ({examples}). Export them again in one form."
        )
    first, *rest = complete.values()
    doubtful = [text for text in first if any(days[text] != first[text] for days in rest)]
    if doubtful:
        text = min(doubtful, key=spellings.__getitem__)
        formats = " or ".join(f'"{_format_of(text, order)}"' for order in complete)
        raise DataError(
            f"{where} could be {' or '.join(complete)} (row {spellings[text]}: {text}).\n"
            f"Set source.date_format = {formats} in int2ba.toml."
        )
    return first


def _span(days: dict[str, date]) -> timedelta:
    return max(days.values()) - min(days.values())


def _format_of(text: str, order: str) -> str:
    fields = iter(_ORDERS[order][0 if re.search(r"\d{4}", text) else -1].split())
    return re.sub(r"\d+", lambda _: next(fields, ""), text)
