"""Decides which of the kept lines are purchases, and of what: each is counted once."""

import re
from datetime import date

import pyarrow as pa

from int2ba.database import Connection, step
from int2ba.errors import DataError
from int2ba.ids import customer_id
from int2ba.ingest.account import Account
from int2ba.settings import Source

MOST_GUESTS = 0.95


def settle_lines(db: Connection, account: Account, source: Source) -> None:
    """Makes the view `settled`."""
    db.register("aged_files", pa.concat_tables(account.files))
    step(db, "extract/settled")
    if account.columns & {"name", "listing_id"}:
        step(db, "extract/link_items")
    if len(db.table("files")) > 1 and step(db, "extract/shared_days"):
        step(db, "extract/overlaps")
    if step(db, "extract/returns"):
        step(db, "extract/reversals")
    if source.ignore_items:
        patterns = [re.sub(r"[?\[\\]", r"[\g<0>]", text.lower()) for text in source.ignore_items]
        step(db, "extract/ignore", patterns=patterns)


def find_customers(db: Connection, source: Source, as_of: date) -> None:
    """Leaves in `whole_lines` those before `as_of` that name a real customer."""
    step(db, "extract/customer_lines", as_of=as_of)
    named = [customer_id(text).lower() for text in source.stand_ins]
    step(db, "extract/stand_ins", named=named, kept=list(map(customer_id, source.real_customers)))


def number_ids(db: Connection, source: Source, as_of: date) -> None:
    """Counts what became of the lines, and gives customers and items their places in a history."""
    find_customers(db, source, as_of)
    step(db, "extract/sold_labels")
    [size] = step(db, "extract/numbering")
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
