"""Fills the `all_lines`, `item_lines` and `exclusion_lines` tables from a shop's files."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from int2ba.database import Connection, step
from int2ba.errors import DataError
from int2ba.ingest.account import Account, Reading
from int2ba.ingest.columns.header import Header
from int2ba.ingest.columns.names import EMAILS, EXCLUSIONS, ITEMS, TRANSACTIONS, Schema
from int2ba.ingest.completing import completed
from int2ba.ingest.formats.ages import with_ages
from int2ba.ingest.formats.files import find_files, naming_faults, open_tables
from int2ba.ingest.formats.tables import Opening, Part, Table
from int2ba.ingest.kept.choosing import Choice
from int2ba.ingest.kept.recall import ReadAllError
from int2ba.ingest.lines import BY_VALUES, read_lines
from int2ba.ingest.numbers import read_numbers
from int2ba.ingest.orders import are_orders, with_orders
from int2ba.ingest.quoting import masked
from int2ba.ingest.remedies import refuse_numbered_columns
from int2ba.ingest.staging import refuse_bad_ids, stage
from int2ba.settings import Column, Settings

JOINED = "its orders are in other files than their lines"


def read_source(
    db: Connection,
    settings: Settings,
    scratch: Path,
    choice: Choice,
    headers: list[Header] | None = None,
) -> Account:
    """`headers` gains those of the purchases as soon as they are open, so even if reading fails."""
    account = Account()
    with opening_for(db, settings, scratch, TRANSACTIONS) as opening:
        tables = _tables_of_lines(settings, opening, account, choice)
        if headers is not None:
            headers.extend(opening.header(table.names) for table in tables)
        _read_transactions(tables, settings, opening, account, choice.before.next_row)
        account.passed_over |= opening.passed_over

    read_items(db, settings, scratch, account)
    for name, rules in {"": settings.rules, **settings.lists}.items():
        for reading in _read_list(db, settings, scratch, EXCLUSIONS, rules.exclusions):
            if len(reading.found) < 2:
                raise DataError(
                    f"{reading.staged.table.name}: exclusions need an item_id or a category column."
                )
            step(db, "extract/add_exclusions", list=name)
            account.others.append(reading)
    step(db, "extract/unstage")
    return account


def read_items(db: Connection, settings: Settings, scratch: Path, account: Account) -> None:
    source = settings.source
    for reading in _read_list(db, settings, scratch, ITEMS, source.items):
        for odd in step(db, "extract/odd_availability"):
            file, row = reading.staged.place(odd["row"])
            raise DataError(
                f'{file}: "{reading.columns["available"]}" must be yes or no, or a stock count '
                f"(row {row}: {masked(odd['cell'])})."
            )
        read_numbers(reading.staged, source.decimal)
        step(db, "extract/add_items", has_stock="available" in reading.found)
        account.others.append(reading)


@contextmanager
def opening_for(
    db: Connection, settings: Settings, scratch: Path, schema: Schema
) -> Iterator[Opening]:
    source = settings.source
    chosen, table = {
        TRANSACTIONS: (source.columns, source.table),
        ITEMS: (source.item_columns, source.item_table),
    }.get(schema, ({}, None))
    for name in ("macros/cells", "macros/numbers", "macros/times", "extract/tables"):
        step(db, name)
    with TemporaryDirectory(dir=scratch) as folder, ExitStack() as closing:
        yield Opening(db, Path(folder), closing, schema, chosen, source.encoding, table)


def _tables_of_lines(
    settings: Settings, opening: Opening, account: Account, choice: Choice
) -> list[Table]:
    """With the columns of their orders, where those are in other tables."""
    source = settings.source
    assert source.transactions
    named = opened(source.orders, settings, replace(opening, table=None)) if source.orders else []
    parts = _files(source.transactions, settings, {p.file for table in named for p in table.parts})
    chosen = choice.to_read(parts, source)
    found = open_tables(chosen, replace(opening, since=choice.asked_since))
    tables = _some(choice.whole([completed(table, opening) for table in found], opening), parts)
    for table in tables:
        refuse_numbered_columns(table, opening.header(table.names))
    kinds = list(zip(tables, are_orders(tables, opening), strict=True))
    orders = [*(completed(t, opening) for t in named), *(t for t, is_orders in kinds if is_orders)]
    lines = _fitting_sheets(
        [table for table, is_orders in kinds if not is_orders], orders, opening, account
    )
    account.orders = [table.name for table in orders]
    if orders and choice.staying:
        raise ReadAllError(JOINED)
    lines = with_orders(lines, orders, opening) if orders else lines
    for table in lines:
        if orders or not table.kind:
            table.recall.needs_all(JOINED if orders else "it is JSON, a workbook or a database")
    return lines


def opened(pattern: Path, settings: Settings, opening: Opening) -> list[Table]:
    parts = _files(pattern, settings)
    return _some(open_tables(parts, opening), parts)


def _some(tables: list[Table], parts: Sequence[Part]) -> list[Table]:
    if not tables:
        raise DataError(f"{parts[-1].name} has no header and no rows.")
    return tables


def _files(pattern: Path, settings: Settings, taken: Collection[Path] = ()) -> list[Part]:
    source = settings.source
    named = (
        source.transactions,
        source.orders,
        source.items,
        *(rules.exclusions for rules in (settings.rules, *settings.lists.values())),
        settings.home,
    )
    return find_files(pattern, {*filter(None, named), *taken} - {pattern})


def _fitting_sheets(
    tables: list[Table], orders: list[Table], opening: Opening, account: Account
) -> list[Table]:
    """A workbook also has sheets of notes and sums. A file that does not fit is an error."""

    def lacks(table: Table) -> list[Column]:
        header = opening.header(table.names)
        return (
            []
            if orders and header.places("item_id") and header.places("order_id")
            else header.lacks()
        )

    fitting = [table for table in tables if not lacks(table)]
    books = {part.file for table in fitting for part in table.parts}
    kept = []
    for table in sorted(tables, key=lambda t: -opening.header(t.names).resemblance()):
        if lacks(table) and all(p.sheet is not None and p.file in books for p in table.parts):
            why = f"it has no column for {' or '.join(lacks(table))}"
            opening.passed_over.update(dict.fromkeys((part.name for part in table.parts), why))
            if len(lacks(table)) == 1 and opening.header(table.names).places("quantity"):
                account.lost_sheets += [part.name for part in table.parts]
        else:
            kept.append(table)
    return kept


def _read_transactions(
    tables: list[Table], settings: Settings, opening: Opening, account: Account, rows: int
) -> None:
    """Their rows are numbered on from `rows`."""
    for table in tables:
        opening.header(table.names).require(table.name)
    # The largest has the most values to judge columns by, and the others follow it where they can.
    for table, ages in sorted(with_ages(tables), key=lambda aged: -aged[0].size):
        opening.db.register("ages", ages)
        header = _following(opening.header(table.names), account.transactions)
        try:
            with naming_faults(table.parts, table.copies):
                reading = read_lines(opening.db, table, header, settings, rows)
        except DataError:
            table.recall.needs_all("something in it is amiss")  # the other files may clear it up
            raise
        account.files.append(ages)
        account.transactions.append(reading)
        rows += reading.staged.rows
    _refuse_two_kinds_of_customer(account.transactions)


def _following(header: Header, earlier: Sequence[Reading]) -> Header:
    """Takes over the choice of a table that had this one's likeliest columns to choose from."""
    settled = {
        column: reading.columns[column]
        for reading in reversed(earlier)
        for column in BY_VALUES
        if set(header.find(reading.columns[column])) & set(header.every(column))
        and all(reading.staged.header.find(header.names[n]) for n in header.places(column)[0])
    }
    return replace(header, chosen={**settled, **header.chosen})


def _refuse_two_kinds_of_customer(readings: Sequence[Reading]) -> None:
    """One person would be two customers if some files went by their id and others by address."""
    by_email = [r for r in readings if r.staged.header.is_one_of(r.found["user_id"], EMAILS)]
    for reading in readings if by_email else ():
        header, place = reading.staged.header, reading.found["user_id"]
        if (emails := header.spelt(EMAILS)) and place not in emails:
            why = f", which {by_email[0].staged.table.name} goes by"
            raise header.which(reading.staged.table.name, "user_id", [place, emails[0]], why)


def _read_list(
    db: Connection, settings: Settings, scratch: Path, schema: Schema, pattern: Path | None
) -> Iterator[Reading]:
    """Stages each table of items or exclusions in turn."""
    if pattern is None:
        return
    with opening_for(db, settings, scratch, schema) as opening:
        tables = opened(pattern, settings, opening)
        if opening.passed_over and not any(t.parts[0].sheet is not None for t in tables):
            raise DataError(f"{next(iter(opening.passed_over))} has no header and no rows.")
        for table, ages in with_ages(_likest_sheets(tables, opening)):
            db.register("ages", ages)
            header = opening.header(table.names)
            header.require(table.name)
            places = {column: header.by_name(table.name, column) for column in schema.names}
            found = {column: place for column, place in places.items() if place is not None}
            with naming_faults(table.parts, table.copies):
                staged = stage(db, table, header, found)
            refuse_bad_ids(staged, found)
            yield Reading(staged, found)


def _likest_sheets(tables: list[Table], opening: Opening) -> list[Table]:
    """A sheet of sales has items and customers too, so only the best of a workbook will do."""

    def likeness(table: Table) -> tuple[bool, int]:
        is_sales = not Header(table.names, TRANSACTIONS, {}).lacks()
        return not is_sales, opening.header(table.names).resemblance()

    best: dict[Path, tuple[bool, int]] = {}
    for table in sorted(tables, key=likeness):
        best |= {part.file: likeness(table) for part in table.parts}
    return [t for t in tables if any(best[part.file] == likeness(t) for part in t.parts)]
