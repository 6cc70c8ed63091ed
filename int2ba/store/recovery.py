"""Finishes whatever a killed process left half done, so that nobody has to repair it by hand."""

from int2ba.store import results
from int2ba.store.home import Home
from int2ba.store.pruning import prune


def settle(home: Home) -> None:
    """Any run still open loses its claim on the home. The caller holds the lock."""
    results.swap_in(home)
    prune(home)  # before any writing, since a full disk may be why the last run ended
    for run in home.runs():
        if run.status == "running":
            run.status = "interrupted"
            home.save(run)
