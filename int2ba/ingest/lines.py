"""Reads one table of purchases into `all_lines`."""

from int2ba.database import Connection, make_room, step
from int2ba.errors import DataError
from int2ba.ingest.account import Reading
from int2ba.ingest.columns.choosing import CustomerChooser, ItemChooser
from int2ba.ingest.columns.header import Header
from int2ba.ingest.columns.names import EMAILS, ITEMS_NAMES, PEOPLES_NAMES
from int2ba.ingest.dates import read_dates
from int2ba.ingest.formats.tables import Table
from int2ba.ingest.numbers import read_numbers
from int2ba.ingest.remedies import refuse_lists
from int2ba.ingest.staging import Staged, refuse_bad_ids, stage
from int2ba.ingest.statuses.columns import status_columns
from int2ba.ingest.statuses.meanings import carry_statuses, mark_lines, read_statuses
from int2ba.settings import Column, Settings

BY_VALUES: tuple[Column, ...] = ("user_id", "item_id")
CARRIED = "a customer or date may stand on only one of an order's rows"


def read_lines(
    db: Connection, table: Table, header: Header, settings: Settings, first_row: int
) -> Reading:
    """The table's `ages` must be registered."""
    source = settings.source
    found = _by_name(table, header)
    undecided = [n for column in BY_VALUES for n in header.every(column)]
    undecided += [column.place for column in status_columns(header)]
    contacts = header.spelt(EMAILS | PEOPLES_NAMES)
    staged = stage(db, table, header, found, undecided + contacts, first_row)
    make_room(db, staged.rows + len(db.table("all_lines")))
    zone = settings.time_zone.key if settings.time_zone else None
    read_dates(staged, found["purchased_at"], source.date_format, zone)

    customer = CustomerChooser(staged, found.get("phone")).choose()
    item = ItemChooser(staged).choose(may_be_empty=bool(found.keys() & {"name", "listing_id"}))
    chosen: dict[Column, int] = {"user_id": customer.place, "item_id": item.place}
    found = _without_idle(header, chosen | found)
    table.recall.decide("columns", {"": sorted(found.items())})
    staged.name_columns(found)
    refuse_lists(staged, item.place)
    refuse_bad_ids(staged, found)
    statuses = read_statuses(staged, source)
    mark_lines(staged, statuses)
    read_numbers(staged, source.decimal)

    for contact in contacts:
        staged.view("candidate", value="user_id", other=f"text{contact}")
        are_names = header.is_one_of(contact, PEOPLES_NAMES)
        if step(db, "extract/may_share_ids", are_names=are_names):
            table.recall.needs_all("an id may stand for several people")
            step(db, "extract/shared_ids", are_names=are_names)
    step(
        db,
        "extract/add_lines",
        date_header=table.names[found["purchased_at"]],
        goes_by_name=item.place == found.get("name") and header.is_one_of(item.place, ITEMS_NAMES),
        has_quantities="quantity" in found,
        has_summaries=header.layout.has_summaries,
        has_orders=table.has_orders,
        stand_ins=list(header.layout.stand_ins),
    )
    _carry_down(staged, found)
    carry_statuses(staged, statuses)
    if found.keys() & {"parent_line_id", "product_type"}:
        table.recall.needs_all("a row may be a part of another")
        step(db, "extract/child_lines")
    if "phone" in found:
        table.recall.needs_all("a phone number may stand for an address")
    every_status = [status for of_a_column in statuses.values() for status in of_a_column]
    return Reading(staged, found, every_status, customer.notes + item.notes)


def _by_name(table: Table, header: Header) -> dict[Column, int]:
    found = {
        column: place
        for column in header.schema.names
        if column not in BY_VALUES and (place := header.by_name(table.name, column)) is not None
    }
    taken = {*found.values(), *header.every("item_id")[:1]}
    others = [n for n in header.quantities() if n not in taken]
    if others and "quantity" not in found and "quantity" not in header.chosen:
        raise DataError(
            f'{table.name}: is "{table.names[others[0]]}" the quantity bought? '
            f'{header.setting("quantity")} Set it to "" if there is none.'
        )
    return found


def _without_idle(header: Header, found: dict[Column, int]) -> dict[Column, int]:
    """Drops the columns that only help beside another, which this table lacks."""
    by_email = header.is_email(found["user_id"]) or "phone" in header.chosen
    idle = {
        "phone": not by_email,
        "time": found.get("time") == found["purchased_at"],
        "listing_id": found.get("listing_id") == found["item_id"],
        "line_id": "parent_line_id" not in found,
        "parent_line_id": "order_id" not in found,
        "product_type": "order_id" not in found,
    }
    return {column: place for column, place in found.items() if not idle.get(column)}


def _carry_down(staged: Staged, found: dict[Column, int]) -> None:
    """Gives the customer and the date on an order's first row to its other rows."""
    db, recall = staged.db, staged.table.recall
    db.execute(
        f"create or replace temp view new_lines as from all_lines where row >= {staged.first_row}"
    )
    is_numbered = "order_id" in found
    [gaps] = step(db, "extract/gaps", is_numbered=is_numbered)
    if gaps["dateless"] or gaps["unnumbered"]:
        recall.needs_all(CARRIED)
        step(db, "extract/carry_dates", is_numbered=is_numbered)
    if gaps["nameless"] or recall.was_measured("naming"):
        habit = staged.first_rows(
            "naming", lambda end: step(db, "extract/names_every_line", end=end)[0]
        )
        # An export that repeats the address on each line may still give the phone only once.
        if not habit["names_every_line"] or "phone" in found:
            recall.needs_all(CARRIED)
            step(db, "extract/carry_customers", only_phones=habit["names_every_line"])
