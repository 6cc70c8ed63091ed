"""When memory that is no longer used is looked for, and when it goes back to the system."""

import atexit
import ctypes
import gc
import os

FULL_COLLECTION_EVERY = 1000  # middling ones; Python's default is 10


def hand_back_memory() -> None:
    """Arrow and glibc each keep what has been freed, where DuckDB and the other cannot use it."""
    import pyarrow as pa  # late: `int2ba --help` does without

    pa.default_memory_pool().release_unused()
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        trim(0)


def collect_seldom() -> None:
    """For our own processes, not a caller's. A full collection walks through all of PyTorch and
    Great Expectations, and finds next to nothing. While importing them and on exit, that takes
    over a second."""
    young, middling, _ = gc.get_threshold()
    gc.set_threshold(young, middling, FULL_COLLECTION_EVERY)
    atexit.register(_leave_uncollected)


def _leave_uncollected() -> None:
    """DuckDB and Triton would then list their objects in the garbage on stderr, as leaks."""
    gc.freeze()
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
