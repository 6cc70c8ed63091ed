"""Flattens nested orders into a row for each line, with columns such as `line_items.sku`."""

from collections.abc import Iterator
from dataclasses import replace

import pyarrow as pa

from int2ba.database import literal
from int2ba.ingest.formats.tables import Opening, Table


def flattened(table: Table, opening: Opening) -> Table:
    if not any("STRUCT(" in kind for kind in table.types):
        return table
    kinds = table.rows.limit(0).to_arrow_table().schema.types[1:]
    columns = list(zip(table.names, kinds, strict=True))
    item, rows = _item_path(columns, opening), table.rows
    while True:
        opened = [
            inner
            for place, (name, kind) in enumerate(columns)
            for inner in _opened(table.cell(place), name, kind, item)
        ]
        if columns == [(name, kind) for _, name, kind in opened]:
            names = [name for name, _ in columns]
            return replace(table, names=names, rows=rows, types=list(map(str, rows.types[1:])))
        cells = ", ".join(f"{cell} as column{n}" for n, (cell, _, _) in enumerate(opened))
        rows = rows.project(f"#1, {cells}")
        columns = [(name, kind) for _, name, kind in opened]


def _opened(
    cell: str, name: str, kind: pa.DataType, item: str
) -> Iterator[tuple[str, str, pa.DataType]]:
    """One level of it. Only the lists that lead to the item become rows: not taxes or refunds."""
    if pa.types.is_struct(kind):
        for field in kind:
            yield (
                f"struct_extract({cell}, {literal(field.name)})",
                f"{name}.{field.name}",
                field.type,
            )
    elif _is_list(kind) and item.startswith(f"{name}."):
        yield f"unnest({cell})", name, kind.value_type
    else:
        yield cell, name, kind


def _is_list(kind: pa.DataType) -> bool:
    return pa.types.is_list(kind) or pa.types.is_large_list(kind)


def _paths(name: str, kind: pa.DataType, listed: bool = False) -> Iterator[tuple[str, bool]]:
    """Every value's path, and whether it lies in a list of records."""
    if pa.types.is_struct(kind):
        for field in kind:
            yield from _paths(f"{name}.{field.name}", field.type, listed)
    elif _is_list(kind) and pa.types.is_nested(kind.value_type):
        yield from _paths(name, kind.value_type, True)
    else:
        yield name, listed


def _item_path(columns: list[tuple[str, pa.DataType]], opening: Opening) -> str:
    """With none in sight, the first list is opened, so that a refusal can show its columns."""
    paths = dict(path for name, kind in columns for path in _paths(name, kind))
    names = list(paths)
    for rank in opening.header(names).places("item_id"):
        return max((names[n] for n in rank), key=paths.__getitem__)
    return next((name for name in names if paths[name]), "")
