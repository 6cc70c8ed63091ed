"""The keys and types of JSON records, as DuckDB's `json_group_structure` gives them."""

from collections.abc import Iterator, Sequence
from typing import Any

NUMBERS = ("DOUBLE", "HUGEINT", "BIGINT", "UBIGINT")  # the widest first


def leaves(shape: Any, path: str = "") -> Iterator[tuple[str, str]]:
    if isinstance(shape, dict):
        for key, inner in shape.items():
            yield from leaves(inner, f"{path}.{key}" if path else key)
    elif isinstance(shape, list):
        yield from leaves(shape[0], path)
    else:
        yield path, shape


def with_text_leaves(shape: Any) -> Any:
    """DuckDB would round long ids, and move times with an offset to UTC."""
    if isinstance(shape, dict):
        return {key: with_text_leaves(inner) for key, inner in shape.items()}
    return [with_text_leaves(shape[0])] if isinstance(shape, list) else "VARCHAR"


def merged(shapes: Sequence[Any]) -> Any:
    """The shape of all their records together, or None if they clash and the records must tell.

    "JSON" stands both for mixed types and for an empty object, which merge differently.
    """
    shapes = [shape for shape in shapes if shape != "NULL"] or ["NULL"]
    if all(isinstance(shape, dict) for shape in shapes):
        keys = dict.fromkeys(key for shape in shapes for key in shape)
        fields = {key: merged([shape[key] for shape in shapes if key in shape]) for key in keys}
        return None if None in fields.values() else fields
    if all(isinstance(shape, list) for shape in shapes):
        return [inner] if (inner := merged([shape[0] for shape in shapes])) else None
    if all(shape in NUMBERS for shape in shapes):
        return min(shapes, key=NUMBERS.index)
    return shapes[0] if all(shape == shapes[0] for shape in shapes) else None
