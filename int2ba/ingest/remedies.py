"""Refuses shapes that we do not read, each with a query for this very file that we do."""

import re
from typing import Any

from int2ba.database import literal, sql_text, step
from int2ba.errors import DataError
from int2ba.ingest.columns.header import Header
from int2ba.ingest.columns.names import LISTS_OF_ITEMS, LOOKS_LIKE_QUANTITY, TRANSACTIONS, plain
from int2ba.ingest.formats.tables import Table
from int2ba.ingest.staging import Staged

_NUMBERED_ITEMS = [
    *TRANSACTIONS.names["item_id"],
    *({f"productitem{field}"} for field in ("sku", "id", "name")),
    {"lineitem", "line"},
]
_COUNT = r"^\d+ ?[x×X] |( [x×X] ?|[*:]| \(([Qq]ty:? ?)?)\d{1,2}\)?$"  # 2 x Tea, Tea x2, Tea (2)


def _refusal(table: Table, cause: str, remedy: str, /, **parts: str) -> DataError:
    query = sql_text(f"remedies/{remedy}").format(source=table.as_sql, **parts)
    if table.parts[0].sheet is not None:
        cause += f" Save the sheet as {table.parts[0].file.with_suffix('.csv').name}, in UTF-8."
    return DataError(
        f"{table.name}: {cause} Save this query as orders.sql, name that file instead, and see "
        f"that `int2ba check --print` gives the rows that you expect:\n\n{query}"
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
    is_plural = header.is_one_of(place, LISTS_OF_ITEMS)
    for found in step(staged.db, "extract/lists_in_cells", count=_COUNT, is_plural=is_plural):
        is_certain = found["in_brackets"] or found["are_counted"]
        if not is_certain and header.is_settled("item_id"):
            return
        column = _name(table.names[place])
        cause = f"{column} holds several items in a row."
        if not is_certain:
            cause += f" If each is one item after all, set source.columns.item_id = {column}."
        elif header.chosen.keys() & {"item_id", "quantity", "amount", "price"}:
            cause += " Take item_id, quantity, amount and price out of [source.columns]."
        replaced = _names(table, _of_the_whole_order(header))
        keys = re.findall(r"""[{,]\s*["'](\w+)["']\s*:""", found["example"])
        if keys and found["example"].startswith("[{"):
            fields = ", ".join(f"{_name(key)} varchar" for key in dict.fromkeys(keys))
            raise _refusal(
                table, cause, "records_in_a_cell", items=column, replaced=replaced, fields=fields
            )
        counts = "null::varchar[]"
        for quantity in header.every("quantity")[:1]:
            if found["has_counts"] or table.types[quantity].endswith("]"):
                counts = _split(_name(table.names[quantity]), found | {"are_counted": False})
        raise _refusal(
            table,
            cause,
            "list_in_a_cell",
            replaced=replaced,
            entries=_split(column, found),
            counts=counts,
            count=literal(_COUNT),
        )


def _split(column: str, found: dict[str, Any]) -> str:
    separator = literal(found["separator"])
    if found["in_brackets"]:
        return f"translate({column}::varchar, '{{}}', '[]')::varchar[]"
    if found["are_counted"] and found["example"][0].isdigit():  # a name may hold the separator too
        before_a_count = literal(rf"{re.escape(found['separator'])}\s*(\d+ ?[x×X] )")
        return rf"string_split(regexp_replace({column}, {before_a_count}, '¶\1', 'g'), '¶')"
    return f"string_split({column}, {separator})"
