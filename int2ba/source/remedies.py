"""Refuses shapes that we do not read, each with a query for this very file that we do."""

import json
import re
from contextlib import suppress

from int2ba.database import literal, sql_text, step
from int2ba.errors import DataError
from int2ba.source.columns import Header
from int2ba.source.names import LOOKS_LIKE_QUANTITY, TRANSACTIONS, joined, plain
from int2ba.source.staging import NESTED, Staged
from int2ba.source.tables import Table

_NUMBERED_ITEMS = [
    *TRANSACTIONS.names["item_id"],
    joined("productitem", "sku id name"),
    {"lineitem", "line"},
]


def _refusal(table: Table, cause: str, remedy: str, /, **parts: str) -> DataError:
    query = sql_text(f"remedies/{remedy}").format(source=table.as_sql, **parts)
    return DataError(
        f"{table.name}: {cause} Save this query as orders.sql, and name that file instead:"
        f"\n\n{query}"
    )


def _name(column: str) -> str:
    return '"' + column.replace('"', '""') + '"'


def _names(table: Table, places: list[int]) -> str:
    return ", ".join(_name(table.names[n]) for n in dict.fromkeys(places))


def _of_the_whole_order(header: Header) -> list[int]:
    """Beside a list of items, these would be taken for each item's."""
    return [
        *header.every("item_id"),
        *header.quantities(),
        *header.every("quantity"),
        *header.every("amount"),
        *header.every("price"),
    ]


def day_numbers(table: Table, place: int) -> DataError:
    column = table.names[place]
    cause = f'"{column}" holds numbers of days, not dates. The query needs the date of day 0.'
    return _refusal(table, cause, "day_numbers", day=_name(column))


def refuse_numbered_columns(table: Table, header: Header) -> None:
    """As in "SKU 1", "Qty 1", "SKU 2", "Qty 2"."""
    series: dict[str, dict[str, int]] = {}
    for place, name in enumerate(map(plain, table.names)):
        series.setdefault(re.sub(r"\d+", "", name), {})[re.sub(r"\D+", "", name)] = place
    best = header.every("item_id")[:1]
    stems = [
        stem
        for rank in _NUMBERED_ITEMS
        for stem in sorted(rank & series.keys())
        if any(series[stem]) and set(best) <= set(series[stem].values())
    ]
    if not stems or "item_id" in header.chosen:
        return
    items = series["lineitem" if "lineitem" in stems else stems[0]]
    cause = f"each row has several items, in {_names(table, [*items.values()][:2])} and so on."
    numbered = [
        n for places in series.values() if places.keys() == items.keys() for n in places.values()
    ]
    parts = {
        "items": _names(table, list(items.values())),
        "replaced": _names(table, numbered + _of_the_whole_order(header)),
    }
    if "lineitem" in stems:
        raise _refusal(table, cause, "packed_columns", **parts)
    counts = next(
        (
            places
            for stem, places in series.items()
            if LOOKS_LIKE_QUANTITY.search(stem) and places.keys() == items.keys()
        ),
        None,
    )
    quantities = f"unnest([{_names(table, [counts[n] for n in items])}])" if counts else "1"
    raise _refusal(table, cause, "numbered_columns", quantities=quantities, **parts)


def refuse_lists(staged: Staged, place: int) -> None:
    """As in "['Tea', 'Jam']" or "2 x Tea, 1 x Jam"."""
    table, header = staged.table, staged.header
    found = step(staged.db, "extract/lists_in_cells")
    is_typed = table.types[place].endswith("]")
    if not is_typed and not (
        found and (found[0]["is_certain"] or not header.is_settled("item_id"))
    ):
        return
    column = _name(table.names[place])
    cause = f"{column} holds several items in a row."
    parts = {"items": column, "replaced": _names(table, _of_the_whole_order(header))}
    with suppress(ValueError, TypeError, IndexError, KeyError, AttributeError):
        fields = json.dumps([dict.fromkeys(json.loads(found[0]["example"])[0].keys(), "varchar")])
        raise _refusal(table, cause, "records_in_a_cell", fields=literal(fields), **parts)
    if not is_typed and not found[0]["is_certain"]:
        cause += f" If each is one item after all, set source.columns.item_id = {column}."
    separator = found[0]["separator"] if found else ","
    listed = [
        n
        for n in header.every("quantity")[:1]
        if NESTED.fullmatch(table.types[n]) or (found and found[0]["has_quantities"])
    ]
    counts = f"{_name(table.names[listed[0]])}::varchar" if listed else "null::varchar"
    raise _refusal(
        table, cause, "list_in_a_cell", separator=literal(separator), counts=counts, **parts
    )
