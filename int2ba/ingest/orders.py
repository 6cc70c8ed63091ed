"""Joins tables of orders to the tables of their lines."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import product
from typing import NamedTuple
from uuid import uuid4

from int2ba.database import sql_text, step
from int2ba.errors import DataError
from int2ba.ingest.columns.header import Header
from int2ba.ingest.columns.names import ITEMS_NAMES, TRANSACTIONS, plain
from int2ba.ingest.formats.ages import with_ages
from int2ba.ingest.formats.files import naming_faults
from int2ba.ingest.formats.tables import Opening, Table
from int2ba.ingest.staging import as_text
from int2ba.ingest.statuses.columns import status_columns
from int2ba.settings import Column

OF_AN_ORDER: tuple[Column, ...] = ("user_id", "purchased_at", "phone", "store", "time")
OWN_IDS = {"id", "entityid", "number", "incrementid"}
LEAST_SHARE = 0.5  # of the lines, that must find their order


class Match(NamedTuple):
    share: float  # of the lines that find an order
    is_unique: bool
    is_named_alike: bool
    ours: int  # the places of the two keys
    theirs: int


def are_orders(tables: Sequence[Table], opening: Opening) -> list[bool]:
    """Which of a folder's or a workbook's tables have a row for each order, and not each line."""
    headers = [opening.header(table.names) for table in tables]
    lines = [h for h in headers if h.places("item_id") and _keys(h)]
    lacking = {column for header in lines for column in header.lacks()}

    def is_orders(header: Header) -> bool:
        if not (lines and _facts(header) and (_keys(header) or header.spelt(OWN_IDS))):
            return False
        # An order, too, can have a description.
        items = header.every("item_id")
        is_described = all(header.is_one_of(n, ITEMS_NAMES) for n in items)
        fills_gaps = bool(lacking) and not lacking & set(header.lacks())
        return not items or (is_described and fills_gaps and not header.places("quantity"))

    return list(map(is_orders, headers))


def with_orders(lines: Sequence[Table], orders: Sequence[Table], opening: Opening) -> list[Table]:
    """The lines with their orders' columns. Where files repeat an order, the newest is right."""
    joined: list[Table] = []
    used: set[int] = set()
    for table in lines:
        header = opening.header(table.names)
        if not _keys(header) and header.lacks():
            raise DataError(
                f"{table.name} has no column that says which order of {orders[0].name} a line is "
                f"in. {header.setting('order_id')}"
            )
        table = _copied(table, opening) if _keys(header) else table
        matches = {n: m for n, other in enumerate(orders) if (m := _match(table, other, opening))}
        if header.lacks() and sum(match.share for match in matches.values()) < LEAST_SHARE:
            raise DataError(
                f"Most orders of {table.name} are not in {orders[0].name}. Export both for the "
                "same days, or join them in a .sql file."
            )
        for key in dict.fromkeys(match.ours for match in matches.values()):
            alike = [(orders[n], m.theirs) for n, m in matches.items() if m.ours == key]
            table = _joined(table, key, alike, opening)
        joined.append(table)
        used |= matches.keys()
    # These may well be purchases, under a name for the item that we do not know.
    for stray in (table for n, table in enumerate(orders) if n not in used):
        raise DataError(
            f"{stray.name} has no column for item_id, and no other file has lines of its orders. "
            f"{opening.header(stray.names).setting('item_id')} Or leave the file out."
        )
    return joined


def _copied(table: Table, opening: Opening) -> Table:
    """Finding the keys reads the lines several times."""
    name = f"lines_{uuid4().hex}"
    with naming_faults(table.parts, table.copies):
        opening.db.execute(f"create temp table {name} as from {opening.view_of(table.rows)}")
    opening.closing.callback(opening.db.execute, f"drop table {name}")
    return replace(table, rows=opening.db.table(name), copies=())


def _keys(header: Header) -> list[int]:
    usual = [n for names in TRANSACTIONS.names["order_id"] for n in header.spelt(names)]
    return list(dict.fromkeys([*header.every("order_id"), *usual]))


def _facts(header: Header) -> list[int]:
    """An order's total, name or count of items must not be taken for a line's."""
    usual = replace(header, chosen={})
    facts = [n for column in OF_AN_ORDER for h in (header, usual) for n in h.every(column)]
    return list(dict.fromkeys([*facts, *(column.place for column in status_columns(header))]))


def _match(lines: Table, orders: Table, opening: Opening) -> Match | None:
    """The two columns that join the most lines, each to one order."""
    db, header = opening.db, opening.header(orders.names)
    facts = ", ".join(as_text(orders, n) for n in _facts(header)) or "null"
    candidates = dict.fromkeys([*_keys(header), *header.spelt(OWN_IDS), 0])
    matches = []
    for ours, theirs in product(_keys(opening.header(lines.names)), candidates):
        db.register("line_numbers", lines.rows.project(f"{as_text(lines, ours)} as number"))
        cells = f"{as_text(orders, theirs)} as number, #1 as part, hash({facts}) as facts"
        db.register("order_numbers", orders.rows.project(cells))
        with naming_faults(orders.parts, orders.copies):
            [fit] = step(db, "extract/key_fit")
        is_alike = plain(lines.names[ours]) == plain(orders.names[theirs])
        matches.append(Match(fit["share"], fit["is_unique"], is_alike, ours, theirs))
    best = max(matches, key=lambda match: match[:3], default=None)
    if best and best.share and not best.is_unique:
        raise DataError(
            f'{orders.name}: one "{orders.names[best.theirs]}" stands for several orders, so the '
            f"lines of {lines.name} cannot be told apart. Join the two in a .sql file, by the day "
            "or the store as well."
        )
    return best if best and best.share else None


def _joined(lines: Table, key: int, orders: list[tuple[Table, int]], opening: Opening) -> Table:
    names: list[str] = []
    selects = []
    tables, their_keys = zip(*orders, strict=True)
    for (table, ages), their_key in zip(with_ages(tables), their_keys, strict=True):
        header = opening.header(table.names)
        statuses = {column.place for column in status_columns(header)}
        cells = [f"{as_text(table, their_key)} as number", "#1 as part"]
        for place in _facts(header):
            name = table.names[place]
            if opening.header(lines.names).find(name):
                if place not in statuses:
                    continue
                name = f"order.{name}"
            names += [name] * (name not in names)
            cells.append(f"{as_text(table, place)} as fact{len(lines.names) + names.index(name)}")
        facts = opening.view_of(table.rows.project(", ".join(cells)))
        selects.append(f"from {facts} left join {opening.view_of(ages)} using (part)")
    if not names:
        return lines
    query = sql_text("extract/join_orders").format(
        lines=opening.view_of(lines.rows),
        key=as_text(lines, key),
        orders=" union all by name ".join(selects),
        facts=", ".join(f"orders.fact{len(lines.names) + n}" for n in range(len(names))),
    )
    return replace(
        lines,
        names=[*lines.names, *names],
        rows=opening.db.sql(query),
        types=[*lines.types, *["VARCHAR"] * len(names)],
        zones={name: zone for table in (lines, *tables) for name, zone in table.zones.items()},
        counts_quickly=False,
        has_orders=True,
    )
