"""Sets out a plan as `show` and the report do: the basket by intention, and then the rest."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

Row = dict[str, Any]


def grouped(plan: Sequence[Row], intentions: Sequence[Row]) -> dict[str, list[Row]]:
    """Headings and their rows, in the order of their best ranks."""
    names = {
        row["intention"]: row.get("name") or f"Intention {row['intention']}" for row in intentions
    }
    groups = defaultdict(list)
    for row in plan:
        unnamed = "Other" if names else "The basket"
        groups[names.get(row["intention"], unnamed) if row["in_basket"] else "Also likely"].append(
            row
        )
    return groups


def told_apart(rows: Iterable[Row]) -> dict[str, str]:
    """Each item's name by its id. One whose name reads like another's has its id too."""
    names = {row["item_id"]: " ".join((row["item_name"] or "").split()) for row in rows}
    uses = Counter(name.casefold() for name in names.values())
    return {
        item: f"{name} ({item})" if name and uses[name.casefold()] > 1 else name or item
        for item, name in names.items()
    }
