"""Spares our own processes Python's full garbage collections. A library call leaves them alone."""

import atexit
import gc
import os

FULL_COLLECTION_EVERY = 1000  # middling ones; Python's default is 10


def collect_seldom() -> None:
    """Each walks through all of PyTorch and Great Expectations, and finds next to nothing. While
    importing them and on exit, that takes over a second."""
    young, middling, _ = gc.get_threshold()
    gc.set_threshold(young, middling, FULL_COLLECTION_EVERY)
    atexit.register(_leave_uncollected)


def _leave_uncollected() -> None:
    """DuckDB would then list on stderr, as leaks, those of its objects that are in the garbage."""
    gc.freeze()
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
