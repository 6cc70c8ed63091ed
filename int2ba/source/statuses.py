"""Finds a table's status columns, and leaves out the rows that they say were not bought."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Literal, NamedTuple

import pyarrow as pa

from int2ba.database import step
from int2ba.errors import DataError
from int2ba.settings import Source
from int2ba.source import status_words as known
from int2ba.source.columns import Header
from int2ba.source.layouts import BOUGHT, CANCELLED, NOT_A_SALE, REFUNDED, REVERSAL, listed
from int2ba.source.names import is_of_a_line, joined, plain, words
from int2ba.source.quoting import masked
from int2ba.source.staging import Staged
from int2ba.source.status_words import wording

MOST_VALUES = 1000  # a column with more is no status
PART_LABEL = "(name of the sheet or file)"
SET = "(any time)"

Kind = Literal["state", "row type", "event", "flag", "time"]

_OF_AN_ORDER = "order financial payment transaction sale receipt ticket invoice"
_FLAGS = {
    name: meaning
    for meaning, names in (
        (CANCELLED, "void voided cancel cancelled canceled deleted test testmode fraud"),
        (REFUNDED, "refunded returned"),
        (REVERSAL, "refund return"),
        (BOUGHT, "purchase purchased bought"),
    )
    for name in joined("_ is was order", names) | joined(names, "flag")
}
# These names are often something else: a wine's type, a concert, where the customer lives.
_VAGUE = words("type typ kind state event eventname action activity")
_NAMES: dict[Kind, set[str]] = {
    "state": joined(
        f"_ {_OF_AN_ORDER} item line lineitem return refund shipping delivery", "status"
    )
    | joined("_ order lineitem", "fulfillmentstatus fulfilmentstatus")
    | joined("_ order", "state")
    | words("statut estado stato bestellstatus"),
    "row type": joined(
        "_ line row record entry transaction trans txn document doc invoice sale order orderitem "
        "saleline display",
        "type kind",
    )
    | words("typ orderorreturn"),
    "event": joined("event action behavior behaviour interaction activity", "_ type")
    | {"eventname"},
    "flag": set(_FLAGS),
    "time": joined("cancelled canceled voided deleted cancel void cancellation", "at on date"),
}


class Status(NamedTuple):
    column: str
    value: str
    rows: int
    meaning: str
    is_guess: bool  # the word is not one that we know


@dataclass(frozen=True)
class StatusColumn:
    place: int
    name: str
    kind: Kind
    is_vague: bool


def status_columns(header: Header) -> list[StatusColumn]:
    """Those that the user names are read as well as those that we find. "" switches off a kind."""
    kinds = {n: kind for kind, names in _NAMES.items() for n in header.spelt(names)}
    if header.chosen.get("status") == "":
        kinds = {n: kind for n, kind in kinds.items() if kind == "time"}
    if header.chosen.get("cancelled_at") == "":
        kinds = {n: kind for n, kind in kinds.items() if kind != "time"}
    sure = {
        *header.find(header.chosen.get("status", "")),
        *header.find(PART_LABEL),
        *(n for name in header.layout.only for n in header.find(name) if n in kinds),
    }
    kinds = dict.fromkeys(sure, "state") | kinds  # type: ignore[assignment]
    kinds |= dict.fromkeys(header.find(header.chosen.get("cancelled_at", "")), "time")
    return [
        StatusColumn(n, header.names[n], kind, n not in sure and header.is_one_of(n, _VAGUE))
        for n, kind in sorted(kinds.items())
    ]


def label_of(title: str) -> str | None:
    """A sheet or file called Returns says so of each of its rows."""
    label = re.sub(r" ?\d+ ?", "", wording(title))
    undone = known.TAKEN_BACK.fullmatch(label) or re.fullmatch(
        "(cancell?ed|cancellations|voids|voided|refunded|returned|quotes|estimates)( orders)?",
        label,
    )
    return label if undone else None


def read_statuses(staged: Staged, source: Source) -> dict[StatusColumn, list[Status]]:
    """Each column that holds statuses, with what its values mean."""
    read = {}
    for column in status_columns(staged.header):
        _show(staged, column)
        rows = step(staged.db, "extract/status_values", header=column.name, most=MOST_VALUES + 1)
        counts = {row["cell"]: row["rows"] for row in rows}
        if 0 < len(counts) <= MOST_VALUES and (found := _statuses(staged, column, counts, source)):
            read[column] = found
    return read


def mark_lines(staged: Staged, read: Mapping[StatusColumn, list[Status]]) -> None:
    for _ in _each_that_bars(staged, read):
        step(staged.db, "extract/mark_lines")


def mark_orders(staged: Staged, read: Mapping[StatusColumn, list[Status]]) -> None:
    """Takes a status that stands on an order's first row down its other rows."""
    header = staged.header
    certain = {n for name in listed(header.layout.on_first_row) for n in header.find(name)}
    for column in _each_that_bars(staged, read):
        if not is_of_a_line(column.name) and step(staged.db, "extract/status_gaps"):
            of_an_order = column.kind == "time" or plain(column.name).startswith(
                tuple(_OF_AN_ORDER.split())
            )
            step(
                staged.db,
                "extract/mark_orders",
                certain=column.place in certain,
                of_an_order=of_an_order,
            )
            step(staged.db, "extract/mark_lines")


def _each_that_bars(
    staged: Staged, read: Mapping[StatusColumn, list[Status]]
) -> Iterator[StatusColumn]:
    for column, statuses in read.items():
        if barring := {s.value: s.meaning for s in statuses if s.meaning != BOUGHT}:
            _show(staged, column)
            staged.db.register(
                "barring", pa.table({"cell": list(barring), "meaning": list(barring.values())})
            )
            yield column


def _show(staged: Staged, column: StatusColumn) -> None:
    cell = f"text{column.place}"
    value = f"if(is_no_time({cell}), null, '{SET}')" if column.kind == "time" else f"said({cell})"
    staged.view("status_cells", cell=value, written=cell)


def _statuses(
    staged: Staged, column: StatusColumn, counts: Mapping[str, int], source: Source
) -> list[Status]:
    said = {cell: wording(cell) for cell in counts}
    found = _meanings(staged.header, column, set(said.values()))
    own = {wording(word): CANCELLED for word in source.not_bought}
    own |= {wording(word): BOUGHT for word in source.bought}
    understood = sum(counts[cell] for cell, text in said.items() if text in found or text in own)
    if column.kind == "flag" and understood < sum(counts.values()):
        return []  # "Refunded" can hold amounts
    if column.is_vague and 2 * understood < sum(counts.values()):
        return []
    # The user's word decides whether it was bought, and ours in which way it was not.
    found |= {
        text: meaning
        for text, meaning in own.items()
        if text in said.values() and (meaning == BOUGHT or found.get(text, BOUGHT) == BOUGHT)
    }
    unknown = [cell for cell, text in said.items() if text not in found]
    if column.kind == "event" and unknown and BOUGHT not in found.values():
        values = ", ".join(f'"{masked(cell)}"' for cell in unknown[:10])
        raise DataError(
            f'{staged.table.name}: which events in "{column.name}" are purchases ({values})? List '
            'them in int2ba.toml, as in source.bought = ["4"]. `int2ba check` then counts each.'
        )
    if column.kind == "row type" and not found:
        return []  # "Order type" is often just pickup or delivery
    otherwise = NOT_A_SALE if column.kind == "event" else BOUGHT
    # Once the user has listed the events that count, the rest need no mention.
    is_listed = column.kind == "event" and BOUGHT in map(own.get, said.values())
    return [
        Status(
            column.name,
            cell,
            counts[cell],
            found.get(text, otherwise),
            cell in unknown and not is_listed,
        )
        for cell, text in said.items()
    ]


def _meanings(header: Header, column: StatusColumn, texts: set[str]) -> dict[str, str]:
    """Of those texts that we know."""
    if column.kind == "time":
        return dict.fromkeys(texts, CANCELLED)
    if column.kind == "flag":
        name = next((name for name in _FLAGS if header.is_one_of(column.place, {name})))
        yes, no = _FLAGS[name], NOT_A_SALE if _FLAGS[name] == BOUGHT else BOUGHT
        answers = {text: yes for text in texts if known.YES.fullmatch(text) or text in _FLAGS}
        return answers | {text: no for text in texts if known.NO.fullmatch(text)}

    found = {}
    for text in texts:
        fitting = (meaning for meaning, pattern in known.MEANINGS if pattern.fullmatch(text))
        if meaning := header.layout.statuses.get(text) or next(fitting, None):
            # An event happens after the sale that it undoes, and has a row of its own.
            undoes = (
                column.kind == "event" and meaning in (CANCELLED, REFUNDED) and "fail" not in text
            )
            found[text] = REVERSAL if undoes else meaning
    rest = texts - found.keys()
    for name, sales in header.layout.only.items():
        if column.place in header.find(name):
            only = set(map(wording, listed(sales)))
            return found | {text: BOUGHT if text in only else NOT_A_SALE for text in rest}
    if column.kind == "state":
        return found | dict.fromkeys(filter(known.UNDER_WAY.fullmatch, rest), BOUGHT)

    tiers = [set(filter(tier.fullmatch, rest)) for tier in known.SALES]
    if column.kind == "event":  # "detail" and "product" are pages there
        tiers[0] &= {"ordered product"}
    sales_rows = next(filter(None, tiers), set())
    others = set().union(*tiers)
    if column.kind == "event" or NOT_A_SALE in found.values():
        others |= set(
            filter(known.BROWSING.fullmatch, rest if sales_rows or column.kind == "event" else ())
        )
    if sales_rows - tiers[-1]:
        others |= set(filter(known.BOOKKEEPING.fullmatch, rest))
    return found | dict.fromkeys(others, NOT_A_SALE) | dict.fromkeys(sales_rows, BOUGHT)
