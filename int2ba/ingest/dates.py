"""Reads the ways a table spells its days, and does not guess between day-first and month-first."""

import re
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from datetime import date, datetime, timedelta
from functools import cache

import pyarrow as pa

from int2ba.database import step
from int2ba.errors import DataError
from int2ba.ingest.remedies import day_numbers
from int2ba.ingest.staging import Staged

MAX_DAYS = 50_000
MOST_FAILURES = 50  # in a row. Trying every language on a cell that is no date is slow.
SPREADSHEET_EPOCH = date(1899, 12, 30)
_THREE_NUMBERS = re.compile(r"\D*(?<!\w)(\d{1,4}([-./_ ]+)\d\d?\2\d{1,4})(?!\d)")
_ORDERS = {
    "day-first": ("%d %m %Y", "%d %m %y"),
    "month-first": ("%m %d %Y", "%m %d %y"),
    "year-first": ("%y %m %d",),
}

Spellings = Mapping[str, int]  # a file's distinct date texts, less the time, with their first rows
Readings = dict[str, dict[str, date]]  # for each of the orders, the texts that fit it


def read_dates(staged: Staged, place: int, date_format: str | None, time_zone: str | None) -> None:
    """Makes the table `days`: the shop's own time for each date text of each part."""
    db, column, recall = staged.db, staged.table.names[place], staged.table.recall
    [size] = step(db, "extract/date_spellings")
    if size["days"] > MAX_DAYS:
        raise DataError(
            f'{staged.table.name}: the dates in "{column}" are not dates: they name over '
            f"{MAX_DAYS:,} different days. Set source.columns.purchased_at in int2ba.toml."
        )
    parts: dict[int, dict[str, int]] = {}
    for row in recall.of_every_part("dates", step(db, "extract/part_spellings")):
        parts.setdefault(row["part"], {})[row["spelling"]] = row["row"]
    texts = dict.fromkeys(text for spellings in parts.values() for text in spellings)
    certain = _certain(texts, date_format)
    numbers = [text for text in texts if re.search(r"\d", text)]
    if numbers and not certain and all(re.fullmatch(r"\d{1,4}", text) for text in numbers):
        raise day_numbers(staged.table, place)

    doubtful = {
        part: {text: row for text, row in spellings.items() if text not in certain}
        for part, spellings in parts.items()
    }
    settled = {} if date_format else _in_their_order(staged, column, doubtful)
    read = {
        (part, text): certain.get(text) or settled.get(part, {}).get(text)
        for part, spellings in parts.items()
        for text in spellings
    }
    recall.decide(
        "dates", {(recall.numbers[part], text): day for (part, text), day in read.items()}
    )
    days = [{"part": p, "spelling": t, "written_day": day} for (p, t), day in read.items() if day]
    schema = pa.schema({"part": pa.int32(), "spelling": pa.string(), "written_day": pa.date32()})
    db.register("spelt_days", pa.Table.from_pylist(days, schema))

    zone = time_zone or staged.table.zones.get(column)
    offset = datetime.strptime(zone, "%z").utcoffset() if zone and zone[0] in "+-" else None
    zone = zone if offset is None else "UTC"
    in_utc = staged.header.is_in_utc(place)
    is_cut = step(db, "extract/days", zone=zone, offset=offset or timedelta(), in_utc=in_utc)
    if is_cut and zone is None:
        raise DataError(
            f'{staged.table.name}: the dates in "{column}" are in UTC, and the shop is busy at '
            "midnight UTC, so its days would be cut in two. Set time_zone in int2ba.toml, such as "
            'time_zone = "America/Chicago".'
        )


def _certain(texts: Iterable[str], date_format: str | None) -> dict[str, date]:
    # A time of day such as 18:40 is already cut off, so its part of the user's format may go too.
    own = (date_format, re.split(r"[ T]*%[HI]", date_format)[0]) if date_format else ()
    days, failures, in_words = {}, 0, cache(_reader_of_words)
    for text in texts:
        day = _parsed(text, own) or _parsed(_numbers(text), own) or _in_figures(text, ("%Y %m %d",))
        if not day and re.fullmatch(r"[2-6]\d{4}", text):
            day = SPREADSHEET_EPOCH + timedelta(days=int(text))
        elif not day and re.fullmatch(r"(19|20)\d{6}", text):
            day = _parsed(text, ("%Y%m%d",))
        elif not day and _has_words(text) and failures < MOST_FAILURES:
            day = in_words()(text)
            failures = 0 if day else failures + 1
        if day:
            days[text] = day
    return days


def _has_words(text: str) -> bool:
    return len(re.findall(r"\d+", text)) > 1 and any(map(str.isalpha, text)) and not _numbers(text)


def _reader_of_words() -> Callable[[str], date | None]:
    """For dates such as 3 février 2026 and 2026年3月14日."""
    from dateparser.date import DateDataParser

    parser = DateDataParser(settings={"STRICT_PARSING": True, "PARSERS": ["absolute-time"]})
    return lambda text: (time := parser.get_date_data(text).date_obj) and time.date()


def _numbers(text: str) -> str:
    """A date in figures, without a weekday or whatever else stands around it."""
    return found[1] if (found := _THREE_NUMBERS.match(text)) else ""


def _in_figures(text: str, formats: Iterable[str]) -> date | None:
    return _parsed(re.sub(r"\D+", " ", _numbers(text)), formats)


def _parsed(text: str, formats: Iterable[str]) -> date | None:
    for pattern in formats:
        with suppress(ValueError, re.error):
            return datetime.strptime(text, pattern).date()
    return None


def _in_their_order(
    staged: Staged, column: str, parts: Mapping[int, Spellings]
) -> dict[int, dict[str, date]]:
    """A file's own dates show its order. A short one follows the files that write theirs alike."""
    parsed = cache(lambda text, order: _in_figures(text, _ORDERS[order]))

    def readings(spellings: Iterable[str]) -> Readings:
        return {
            order: {text: day for text in spellings if (day := parsed(text, order))}
            for order in _ORDERS
        }

    alike: dict[frozenset[str], dict[int, Spellings]] = {}
    for part, spellings in parts.items():
        marks = frozenset(re.sub(r"\d", "", "".join(map(_numbers, spellings))))
        alike.setdefault(marks, {})[part] = spellings
    settled = {}
    for files in alike.values():
        together = _possible(readings({text for spellings in files.values() for text in spellings}))
        for part, spellings in files.items():
            own = readings(spellings)
            orders = together or _possible(own)
            if staged.header.layout.date_order in orders:
                orders = [staged.header.layout.date_order]
            _refuse_doubt(staged, column, spellings, own, orders)
            settled[part] = own[orders[0]]
    return settled


def _possible(readings: Readings) -> list[str]:
    """The orders that fit every text that any order fits."""
    usual = {order: days for order, days in readings.items() if order != "year-first"}
    rare = readings["year-first"]
    # Year-first with a short year is a rival only where it makes a tighter history.
    is_rival = rare and all(
        len(days) < len(rare) or (len(days) == len(rare) and _span(days) > _span(rare))
        for days in usual.values()
    )
    rivals = readings if is_rival else usual
    readable = set().union(*rivals.values())
    return [order for order, days in rivals.items() if len(days) == len(readable)]


def _refuse_doubt(
    staged: Staged, column: str, spellings: Spellings, readings: Readings, orders: list[str]
) -> None:
    def first(texts: Iterable[str]) -> tuple[str, str, str]:
        text = min(texts, key=spellings.__getitem__)
        file, row = staged.place(spellings[text])
        return f'{file}: the dates in "{column}"', f"row {row}: {_numbers(text)}", _numbers(text)

    if not orders:
        readable = set().union(*readings.values())
        strays = [first(readable - readings[o].keys()) for o in ("day-first", "month-first")]
        raise DataError(
            f"{strays[0][0]} mix day-first and month-first ({strays[0][1]}; {strays[1][1]}). "
            "Export them again in one form."
        )
    days = readings[orders[0]]
    if doubtful := [t for t in days if any(readings[order][t] != days[t] for order in orders)]:
        where, example, text = first(doubtful)
        formats = " or ".join(f'"{_format_of(text, order)}"' for order in orders)
        raise DataError(
            f"{where} could be {' or '.join(orders)} ({example}).\n"
            f"Set source.date_format = {formats} in int2ba.toml."
        )


def _span(days: dict[str, date]) -> timedelta:
    return max(days.values()) - min(days.values())


def _format_of(text: str, order: str) -> str:
    fields = iter(_ORDERS[order][0 if re.search(r"\d{4}", text) else -1].split())
    return re.sub(r"\d+", lambda _: next(fields, ""), text)
