"""Works through many rows in blocks, on several threads, in bounded memory."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import pairwise
from typing import Any

import numpy as np

from int2ba.compute.arrays import Ints, keep_freed_memory
from int2ba.compute.storage import unload_mapped

BLOCK = 256  # queries that are scored at once
SHARD = 2_000_000  # lines, or the like, that one thread holds at once
SHARDS_AT_ONCE = min(os.cpu_count() or 1, 4)  # more would only wait on memory

# Has each job done by other processes, which were told the work beforehand. Results come in order.
Spread = Callable[[Iterable[Any]], Iterator[Any]]


def blocks(count: int, size: int = BLOCK) -> list[slice]:
    return [slice(first, min(first + size, count)) for first in range(0, count, size)]


def shards(start: Ints) -> list[slice]:
    """Offsets -> one or more runs of whole rows, of about equal length and about SHARD at most."""
    rows, total = len(start) - 1, int(start[-1])
    cuts = np.searchsorted(start, np.linspace(0, total, total // SHARD + 2)[1:-1])
    inner = np.unique(cuts[(cuts > 0) & (cuts < rows)]).tolist()
    return [slice(*ends) for ends in pairwise([0, *inner, rows])]


def in_turn[Job](jobs: Iterable[Job]) -> Iterator[Job]:
    """For a loop in which each job reads another part of the mapped files."""
    for job in jobs:
        yield job
        unload_mapped()


def in_threads[Job, Result](
    work: Callable[[Job], Result],
    jobs: Iterable[Job],
    threads: int = SHARDS_AT_ONCE,
    starting: Callable[[], object] | None = None,
) -> Iterator[Result]:
    """Results come in order, and few are made ahead of the one that is awaited."""
    keep_freed_memory()
    waiting: deque[Future[Result]] = deque()
    with ThreadPoolExecutor(threads, initializer=starting) as pool:
        for job in in_turn(jobs):
            waiting.append(pool.submit(work, job))
            if len(waiting) > threads + threads // 2:
                yield waiting.popleft().result()
        yield from (future.result() for future in in_turn(waiting))
