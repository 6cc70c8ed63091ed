"""Loads a benchmark folder through the product's own extract stage, and prints tables."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from int2ba.core.history import History
from int2ba.job import trial_run
from int2ba.settings import Settings, Source


def load_history(folder: Path) -> History:
    """The folder holds transactions.parquet and items.parquet."""
    source = Source(transactions=folder / "transactions.parquet", items=folder / "items.parquet")
    with trial_run(Settings(source=source), ["extract"]) as (home, run):
        return History.load(home.history(run))


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """As Markdown, each row as soon as it is known."""
    print("\n| " + " | ".join(header) + " |\n|" + "---|" * len(header))
    for row in rows:
        cells = (f"{cell:.4f}" if isinstance(cell, float) else str(cell) for cell in row)
        print("| " + " | ".join(cells) + " |", flush=True)
