"""Decides which of all the lines are purchases, and of what: each is counted once."""

import re
from datetime import date

from int2ba.database import Connection, step
from int2ba.errors import DataError
from int2ba.ids import PADDING, customer_id
from int2ba.ingest.account import Account
from int2ba.settings import Source
from int2ba.store.forgotten import Forgotten

MOST_GUESTS = 0.95
LINES_AT_ONCE = 2_000_000  # grouped and sorted together, which then fit in memory


def settle_lines(db: Connection, account: Account, source: Source, forgotten: Forgotten) -> None:
    found = {column for reading in account.transactions for column in reading.found}
    if "phone" in found:
        step(db, "extract/link_phones")
    if found & {"name", "listing_id"}:
        step(db, "extract/link_items")
    if forgotten.digests:
        endings = {
            reading.staged.dropped_ending(reading.found["user_id"])
            for reading in (*account.transactions, *account.others)
            if "user_id" in reading.found
        }
        step(
            db,
            "extract/forget",
            salt=forgotten.salt,
            digests=forgotten.digests,
            loose_digests=forgotten.loose_digests,
            padding=PADDING,
            endings=sorted({"", ".0", *endings}),
        )
    if sum(len(reading.staged.table.parts) for reading in account.transactions) > 1:
        step(db, "extract/overlaps")
    step(db, "extract/reversals")
    if source.ignore_items:
        patterns = [re.sub(r"[?\[\\]", r"[\g<0>]", text.lower()) for text in source.ignore_items]
        step(db, "extract/ignore", patterns=patterns)


def find_customers(db: Connection, source: Source, as_of: date) -> None:
    """Makes `whole_lines`: those before `as_of` that name a real customer."""
    step(db, "extract/customer_lines", as_of=as_of)
    named = [customer_id(text).lower() for text in source.stand_ins]
    step(db, "extract/stand_ins", named=named, kept=list(map(customer_id, source.real_customers)))


def group_purchases(db: Connection, source: Source, as_of: date) -> None:
    find_customers(db, source, as_of)
    [size] = step(db, "extract/purchases")
    if (
        not source.mostly_guests
        and size["guests"] > MOST_GUESTS * (size["guests"] + size["lines"])
        and size["lines"]
    ):
        raise DataError(
            f"Only {size['lines']:,} of {size['guests'] + size['lines']:,} rows of sales name a "
            "customer. If another column names more, set source.columns.user_id in int2ba.toml. If "
            "the rest really are guests, set source.mostly_guests = true."
        )
    at_once = max(1, size["customers"] * LINES_AT_ONCE // max(size["lines"], 1))
    for first in range(0, size["customers"], at_once):
        step(db, "extract/add_purchases", first=first, end=first + at_once)
