"""Writes a published table or list to a file, a part at a time."""

import logging
from dataclasses import dataclass, replace
from pathlib import Path

import pyarrow as pa
from duckdb import DuckDBPyRelation

from int2ba.database import Connection, connect, identifier, literal, step
from int2ba.errors import UsageError
from int2ba.operations.export.delivery import Delivery
from int2ba.operations.export.wide import wide
from int2ba.planning.lists import list_named
from int2ba.store.home import Home
from int2ba.store.reading import read_results

log = logging.getLogger(__name__)

ROWS_AT_ONCE = 100_000
USUAL_ROWS = 20  # of a customer, so that a wide file has the same columns every night
RANKED = ("next_baskets", "due", "lists")
WIDE_COLUMNS = ("item_id", "item_name", "probability", "usual_quantity", "reason")
MAILED_COLUMNS, MAILED_ROWS = ("item_id", "item_name", "reason"), 5


@dataclass(frozen=True)
class Selection:
    table: str | None = None
    list: str | None = None
    top: int | None = None
    basket_only: bool = False
    wide: bool = False
    with_control: bool = False


def export(home: Home, chosen: Selection, delivery: Delivery) -> list[Path]:
    if chosen.list is not None:
        lists = sorted(home.folder(home.require_published()).lists.glob("*"))
        chosen = replace(chosen, list=list_named(chosen.list, [own.name for own in lists]))
    with read_results(home), connect() as db:
        # Its own connection, since the limits would bind any other that this process has.
        db.execute(f"attach {literal(home.results)} as results (read_only); use results")
        # The scan needs little memory, but with more DuckDB would keep every block that it reads.
        db.execute("set memory_limit = '192MB'")
        step(db, "export/streaming")
        table = _table(db, chosen, delivery)
        is_addressed = bool(delivery.tool or delivery.contacts)
        is_wide = table in RANKED and (chosen.wide or bool(delivery.tool))
        top = chosen.top or (_width(db, table, delivery) if is_wide else 0)
        customers = db.sql(f"select user_id from customers where {is_addressed}").to_arrow_table()
        found = _selected(db, table, replace(chosen, top=top), table in RANKED or is_addressed)
        rows = found.to_arrow_reader(ROWS_AT_ONCE)
        rows = side_by_side(rows, top, delivery) if is_wide else rows
        return delivery.send(rows, customers[0], (chosen.list or table).replace("-", "_"))


def _width(db: Connection, table: str, delivery: Delivery) -> int:
    if delivery.tool:
        return MAILED_ROWS
    return max(db.table(table).max("rank").fetchall()[0][0] or 0, USUAL_ROWS)


def _selected(db: Connection, table: str, chosen: Selection, is_campaign: bool) -> DuckDBPyRelation:
    conditions = ["in_basket" if chosen.basket_only else "true"]
    conditions += [f"list = {literal(chosen.list)}"] if chosen.list else []
    conditions += [f"rank <= {int(chosen.top)}"] if chosen.top else []
    if is_campaign and not chosen.with_control and (aside := _control_size(db)):
        log.info(f"The {aside:,} customers of the control group are left out.")
        conditions.append("user_id not in (select user_id from customers where in_control)")
    columns = "* exclude list" if chosen.list else "*"
    return db.sql(f"select {columns} from {identifier(table)} where {' and '.join(conditions)}")


def side_by_side(rows: pa.RecordBatchReader, top: int, delivery: Delivery) -> pa.RecordBatchReader:
    names = MAILED_COLUMNS if delivery.tool else WIDE_COLUMNS
    return wide(rows, top, [name for name in names if name in rows.schema.names])


def _table(db: Connection, chosen: Selection, delivery: Delivery) -> str:
    table = (chosen.table or ("lists" if chosen.list else "next_baskets")).lower()
    tables = [name for (name,) in db.sql("show tables").fetchall()]
    if table not in tables:
        raise UsageError(f'The results have no table "{table}", only {", ".join(tables)}.')
    columns = db.table(table).columns
    if chosen.list and table != "lists":
        raise UsageError("Name a --table or a --list. A list's settings say what it is drawn from.")
    if table == "lists" and not chosen.list and (chosen.wide or delivery.tool):
        raise UsageError("For one row a customer, name one list with --list.")
    needs = {
        "--top": (chosen.top, "rank"),
        "--wide": (chosen.wide, "rank"),
        "--basket-only": (chosen.basket_only, "in_basket"),
        "--for": (delivery.tool, "user_id"),
        "--contacts": (delivery.contacts, "user_id"),
    }
    for option, (is_given, column) in needs.items():
        if is_given and column not in columns:
            raise UsageError(f"{option} does not fit the table {table}, which has no {column}.")
    return table


def _control_size(db: Connection) -> int:
    customers = db.table("customers")
    return len(customers.filter("in_control")) if "in_control" in customers.columns else 0
