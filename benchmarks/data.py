"""Loads a benchmark folder through the product's own extract stage."""

from pathlib import Path

from int2ba.data.history import History
from int2ba.pipeline.job import trial_run
from int2ba.settings import Settings, Source


def load_history(folder: Path) -> History:
    """The folder holds transactions.parquet and items.parquet."""
    source = Source(transactions=folder / "transactions.parquet", items=folder / "items.parquet")
    with trial_run(Settings(source=source), ["extract"]) as trial:
        return History.load(trial.folder.history)
