"""Joins tables of orders to the tables of their lines."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import product
from uuid import uuid4

from int2ba.database import sql_text, step
from int2ba.errors import DataError
from int2ba.settings import Column
from int2ba.source.columns import Header
from int2ba.source.files import age, naming_faults
from int2ba.source.names import ITEMS_NAMES, TRANSACTIONS, plain
from int2ba.source.staging import as_text
from int2ba.source.statuses import status_columns
from int2ba.source.tables import Opening, Table

OF_AN_ORDER: tuple[Column, ...] = ("user_id", "purchased_at", "phone", "store", "time")
OWN_IDS = {"id", "entityid", "number", "incrementid"}


def are_orders(tables: Sequence[Table], opening: Opening) -> list[bool]:
    """Which of a folder's or a workbook's tables have a row for each order, and not each line."""
    headers = [opening.header(table.names) for table in tables]
    lines = [h for h in headers if h.places("item_id") and _keys(h)]
    lacking = {column for header in lines for column in header.lacks()}

    def is_orders(header: Header) -> bool:
        facts = {c for c in ("user_id", "purchased_at") if header.places(c)}
        if not (lines and facts and (_keys(header) or header.spelt(OWN_IDS))):
            return False
        items = header.every("item_id")
        # An order, too, can have a description.
        is_described = all(header.is_one_of(n, ITEMS_NAMES) for n in items) and not header.places(
            "quantity"
        )
        return not items or (is_described and bool(lacking) and not set(header.lacks()) & lacking)

    return list(map(is_orders, headers))


def with_orders(lines: Table, orders: Sequence[Table], opening: Opening) -> Table:
    """The lines with their orders' columns. Where files repeat an order, the newest has it right."""
    db, header = opening.db, opening.header(lines.names)
    if not (keys := _keys(header)):
        if header.lacks():
            raise DataError(
                f"{lines.name} has no column that says which order of {orders[0].name} a line is "
                f"in. {header.setting('order_id')}"
            )
        return lines
    kept = f"lines_{uuid4().hex}"
    with naming_faults(lines.parts, lines.copies):
        db.execute(f"create temp table {kept} as from {opening.view_of(lines.rows)}")
    opening.closing.callback(db.execute, f"drop table {kept}")
    lines = replace(lines, rows=db.table(kept), copies=(), has_orders=True)

    by_key: dict[int, list[tuple[Table, int]]] = {}
    for table in orders:
        with naming_faults(table.parts, table.copies):
            if match := _match(lines, keys, table, opening):
                by_key.setdefault(match[0], []).append((table, match[1]))
    if not by_key and header.lacks():
        raise DataError(
            f'Most orders of {lines.name} ("{lines.names[keys[0]]}") are not in {orders[0].name}, '
            "or one number stands for several orders there. Export both for the same days, or "
            "join them in a .sql file."
        )
    for key, tables in by_key.items():
        lines = _joined(lines, key, tables, opening)
    return lines


def _keys(header: Header) -> list[int]:
    usual = [n for names in TRANSACTIONS.names["order_id"] for n in header.spelt(names)]
    return list(dict.fromkeys([*header.every("order_id"), *usual]))


def _facts(header: Header) -> list[int]:
    """An order's total, name or count of items must not be taken for a line's."""
    usual = replace(header, chosen={})
    facts = [n for column in OF_AN_ORDER for h in (header, usual) for n in h.every(column)]
    return list(dict.fromkeys([*facts, *(column.place for column in status_columns(header))]))


def _match(
    lines: Table, keys: list[int], orders: Table, opening: Opening
) -> tuple[int, int] | None:
    """The two columns that join the most lines, each to one order."""
    header = opening.header(orders.names)
    facts = ", ".join(orders.cell(n) for n in _facts(header)) or "null"
    shares = {}
    for ours, theirs in product(keys, dict.fromkeys([*_keys(header), *header.spelt(OWN_IDS), 0])):
        opening.db.register(
            "line_keys", lines.rows.project(f"order_key({as_text(lines, ours)}) as key")
        )
        opening.db.register(
            "order_keys",
            orders.rows.project(
                f"order_key({as_text(orders, theirs)}) as key, #1 as part, hash({facts}) as facts"
            ),
        )
        [fit] = step(opening.db, "extract/key_fit")
        if fit["is_unique"] and fit["share"] >= (
            0.5 if opening.header(lines.names).lacks() else 1e-9
        ):
            shares[ours, theirs] = (
                fit["share"],
                plain(lines.names[ours]) == plain(orders.names[theirs]),
            )
    return max(shares, key=shares.__getitem__, default=None)


def _joined(lines: Table, key: int, orders: list[tuple[Table, int]], opening: Opening) -> Table:
    names: list[str] = []
    selects = []
    for table, their_key in orders:
        header = opening.header(table.names)
        statuses = {column.place for column in status_columns(header)}
        ages = table.of_each_part([age(part.file)[0] for part in table.parts], "bigint")
        cells = [f"order_key({as_text(table, their_key)}) as key", f"{ages} as age"]
        for place in _facts(header):
            name = table.names[place]
            if opening.header(lines.names).find(name):
                if place not in statuses:
                    continue
                name = f"order.{name}"
            names += [name] * (name not in names)
            cells.append(f"{as_text(table, place)} as fact{len(lines.names) + names.index(name)}")
        selects.append(f"from {opening.view_of(table.rows.project(', '.join(cells)))}")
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
        zones={
            name: zone
            for table in (lines, *(t for t, _ in orders))
            for name, zone in table.zones.items()
        },
        counts_quickly=False,
    )
