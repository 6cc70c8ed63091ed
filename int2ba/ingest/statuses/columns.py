"""Finds the columns of a header that may say whether a row was bought."""

import re
from dataclasses import dataclass
from typing import Literal

from int2ba.ingest.columns.header import Header
from int2ba.ingest.columns.layouts import BOUGHT, CANCELLED, REFUNDED, REVERSAL, listed
from int2ba.ingest.columns.names import is_of_a_line, joined, plain, words
from int2ba.ingest.statuses.words import TAKEN_BACK, wording

PART_LABEL = "(name of the sheet, file or folder)"

_NO_SALES = re.compile(
    "(cancell?ed|cancellations|voids|voided|refunded|returned|quotes|estimates|wish ?lists?"
    "|abandoned)( (orders|carts|checkouts))?( export)?"
)

Kind = Literal["state", "row type", "event", "return", "flag", "time"]
# What a value on one row may speak for. "either" is for the column's values to show.
Reach = Literal["line", "either", "order", "order, for certain"]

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
_VAGUE = words("type typ kind state estado stato event eventname action activity")
_VAGUE |= words("test purchase purchased bought refund refunded return returned")
# Any other such name is vague too, unless it is plainly about something else than the sale.
_LIKE_A_STATE = re.compile(
    "(?!.*(customer|client|member|user|account|loyalty|marital|employ|subscri|mail|sms|market|tax"
    "|product|stock|listing|catalog|payout|verif|dispute|return|refund))"
    "(.*status.*|(current|order|sale|payment|transaction)?(state|stage|result|outcome))"
)
_NAMES: dict[Kind, set[str]] = {
    "state": joined(f"_ {_OF_AN_ORDER} item line lineitem shipping delivery", "status")
    | joined("status orderstatus", "name label text desc description")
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
    "return": joined("return refund rma", "status"),
    "flag": set(_FLAGS),
    "time": joined(
        "cancelled canceled voided deleted cancel void cancellation", "at on date reason"
    ),
}


@dataclass(frozen=True)
class StatusColumn:
    place: int
    name: str
    kind: Kind
    reach: Reach
    is_vague: bool
    if_set: str  # what a flag or a time says of its row


def status_columns(header: Header) -> list[StatusColumn]:
    """Those that the user names are read as well as those that we find. "" switches off a kind."""
    kinds = {n: kind for kind, names in _NAMES.items() for n in header.spelt(names)}
    others = [n for n, name in enumerate(header.names) if _LIKE_A_STATE.fullmatch(plain(name))]
    others = [n for n in others if n not in kinds]
    for place in others:
        kinds[place] = "state"
    if header.chosen.get("status") == "":
        kinds = {n: kind for n, kind in kinds.items() if kind == "time"}
    if header.chosen.get("cancelled_at") == "":
        kinds = {n: kind for n, kind in kinds.items() if kind != "time"}
    named = [*header.find(header.chosen.get("status", "")), *header.find(PART_LABEL)]
    for place in named:
        kinds.setdefault(place, "state")
    for place in header.find(header.chosen.get("cancelled_at", "")):
        kinds[place] = "time"
    named += [n for name in header.layout.only for n in header.find(name)]
    return [
        StatusColumn(
            place,
            header.names[place],
            kind,
            _reach(header, place, kind),
            is_vague=place not in named and (place in others or header.is_one_of(place, _VAGUE)),
            if_set=next((_FLAGS[n] for n in _FLAGS if header.is_one_of(place, {n})), CANCELLED),
        )
        for place, kind in sorted(kinds.items())
    ]


def _reach(header: Header, place: int, kind: Kind) -> Reach:
    name = header.names[place]
    if any(place in header.find(fact) for fact in listed(header.layout.on_first_row)):
        return "order, for certain"
    if is_of_a_line(name):
        return "line"
    is_the_orders = kind == "time" or plain(name).startswith(tuple(_OF_AN_ORDER.split()))
    return "order" if is_the_orders else "either"


def label_of(title: str) -> str | None:
    """A sheet, file or folder called Returns says so of each of its rows."""
    label = re.sub(r" ?\d+ ?", "", wording(title))
    return label if TAKEN_BACK.fullmatch(label) or _NO_SALES.fullmatch(label) else None
