"""Opens JSON and JSON Lines, with every value kept as it was written."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import duckdb

from int2ba.database import literal, step
from int2ba.errors import DataError
from int2ba.ingest.formats.json_shapes import leaves, merged, with_text_leaves
from int2ba.ingest.formats.nesting import flattened
from int2ba.ingest.formats.tables import Opening, Part, Table, path_list, pattern_for
from int2ba.ingest.formats.unpacking import utf8_copy

MAX_RECORD_BYTES = 256 * 1024**2


def open_json(parts: Sequence[Part], opening: Opening) -> Iterator[Table]:
    """A day's file may lack a key that no record needed, so files need not have the same keys."""
    copies = {part: utf8_copy(part.file, opening, has_lines=False) for part in parts}
    by_number = _shapes(copies, opening, apart=True)
    shapes = {part: by_number.get(number, {}) for number, part in enumerate(copies)}
    alike: dict[tuple[bool, ...], dict[Part, Path]] = {}
    for part, copy in copies.items():
        if not (names := list(leaves(shapes[part]))):
            opening.passed_over[part.name] = "it has no header and no rows"
            continue
        lacks = opening.header([name for name, _ in names]).lacks()
        alike.setdefault(("item_id" in lacks, "purchased_at" in lacks), {})[part] = copy
    for same in alike.values():
        shape = merged([shapes[part] for part in same]) or _shapes(same, opening, apart=False)[0]
        yield _table(same, shape, opening)


def _records(copies: dict[Part, Path]) -> str:
    largest = min(max(copy.stat().st_size for copy in copies.values()) + 1, MAX_RECORD_BYTES)
    return (
        f"select file_index::integer as part, json from read_json_objects("
        f"{path_list(list(copies.values()))}, format = 'auto', maximum_object_size = {largest},"
        " hive_partitioning = false)"
    )


def _shapes(copies: dict[Part, Path], opening: Opening, apart: bool) -> dict[int, Any]:
    try:
        opening.db.execute(f"create or replace temp view records as {_records(copies)}")
        shapes = step(opening.db, "extract/json_shapes", apart=apart)
    except duckdb.InvalidInputException as error:
        raise _fault(copies, str(error)) from None
    return {row["part"]: json.loads(row["shape"]) for row in shapes}


def _fault(copies: dict[Part, Path], message: str) -> DataError:
    part = next((part for part, copy in copies.items() if str(copy) in message), next(iter(copies)))
    if "maximum_object_size" in message:
        return DataError(f"{part.name} has a record of over 256 MiB, the limit. Export JSON Lines.")
    place = re.search(r"at byte \d+ in (line|record/value) \d+", message)
    return DataError(
        f"{part.name} cannot be read: it is not valid JSON {place[0] if place else 'throughout'}."
    )


def _table(copies: dict[Part, Path], shape: Any, opening: Opening) -> Table:
    parts = list(copies)
    if not isinstance(shape, dict):
        raise DataError(f"{parts[0].name} must hold JSON objects, one for each order or line.")
    record = f"json_transform(json, {literal(json.dumps(with_text_leaves(shape)))})"
    rows = opening.db.sql(f"select part, unnest({record}) from ({_records(copies)})")
    as_sql = f"read_json({pattern_for(parts)})"
    types = list(map(str, rows.types[1:]))
    table = Table(parts, list(shape), rows, types, as_sql, decimal=".", counts_quickly=False)
    table = flattened(table, opening)
    # pandas writes the id 501 as 501.0 as soon as another is missing.
    numbers = {name for name, kind in leaves(shape) if kind == "DOUBLE"}
    return replace(
        table,
        types=[
            "DECIMAL" if kind == "VARCHAR" and name in numbers else kind
            for name, kind in zip(table.names, table.types, strict=True)
        ],
    )
