"""Sets out a plan as `show` and the report do: the basket by intention, and then the rest."""

from collections import defaultdict
from collections.abc import Sequence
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
