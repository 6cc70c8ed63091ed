"""Ways to time work."""

import resource
import time
from collections.abc import Callable, Iterable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from statistics import median
from typing import NamedTuple

Figures = dict[str, float]


class Row(NamedTuple):
    """`ratio` is above one where Int2Ba is ahead."""

    measure: str
    ours: str
    peer: str = ""
    theirs: str = ""
    ratio: str = ""


def seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def medians(rounds: Iterable[Figures]) -> Figures:
    taken = list(rounds)
    return {name: median(figures[name] for figures in taken) for name in taken[0]}


def apart(work: Callable[..., Figures | None], *arguments: object) -> Figures:
    """Runs `work` in a new process, and adds its "peak" in bytes, or that of its largest child."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(_with_peak, work, *arguments).result()


def _with_peak(work: Callable[..., Figures | None], *arguments: object) -> Figures:
    figures = work(*arguments) or {}
    # Not getrusage for this process, which would start from the size of its parent.
    own = Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0]
    largest_child = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
    return figures | {"peak": 1024 * max(int(own), largest_child)}


def shown(time_taken: float, peak: float | None = None) -> str:
    text = f"{1000 * time_taken:.3g} ms" if time_taken < 0.1 else f"{time_taken:.3g} s"
    return text if peak is None else f"{text}, {peak / 1e9:.1f} GB"


def times(ahead: float, behind: float) -> str:
    return f"{behind / ahead:.2f}x"
