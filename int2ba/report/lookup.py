"""Finds whatever some text may name in the published results: a customer, an item, or several."""

from typing import NamedTuple

from int2ba.database import Connection, step
from int2ba.errors import UsageError
from int2ba.ids import MAX_ID_LENGTH, customer_id, item_id
from int2ba.report.grouping import Row, grouped, told_apart
from int2ba.store.home import Home
from int2ba.store.reading import read_results

LONGEST_TEXT = MAX_ID_LENGTH
MOST_ROWS = 20


class Customer(NamedTuple):
    facts: Row
    plan: dict[str, list[Row]]
    due: list[Row]
    names: dict[str, str]


class Item(NamedTuple):
    facts: Row
    planned: Row


class Found(NamedTuple):
    """A customer and an item may have the same id."""

    customer: Customer | None
    item: Item | None
    matches: list[Row]  # other items, by the words in their names


def look_up(home: Home, text: str) -> Found:
    if not 0 < len(text := text.strip()) <= LONGEST_TEXT:
        raise UsageError(f"Type an id or a name, of up to {LONGEST_TEXT} characters.")
    with read_results(home) as db:
        if not step(db, "read/has_items"):
            raise UsageError("The live plans are from an earlier release. The next run mends that.")
        asked = {"item_id": item_id(text), "words": text.split(), "most": MOST_ROWS}
        matches = step(db, "read/items_named", **asked)
        return Found(_customer(db, customer_id(text)), _item(db, item_id(text)), matches)


def _customer(db: Connection, user: str) -> Customer | None:
    for facts in step(db, "read/customer", user_id=user):
        plan = step(db, "read/plan_of", user_id=user)
        due = step(db, "read/due_of", user_id=user, most=MOST_ROWS)
        groups = grouped(plan, step(db, "read/intentions"))
        return Customer(facts, groups, due, told_apart(plan + due))
    return None


def _item(db: Connection, item: str) -> Item | None:
    for facts in step(db, "read/item", item_id=item):
        [planned] = step(db, "read/item_planned", item_id=item, most=MOST_ROWS)
        return Item(facts, planned)
    return None
