"""Works through many visits in blocks, on all cores, in bounded memory."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

import torch

from int2ba.compute.arrays import keep_freed_memory

BLOCK = 256  # queries that are scored at once

Job = TypeVar("Job")
Result = TypeVar("Result")


def blocks(count: int, size: int = BLOCK) -> list[slice]:
    return [slice(first, min(first + size, count)) for first in range(0, count, size)]


@contextmanager
def on_one_core() -> Iterator[None]:
    """For sums whose rounding must not depend on the core count."""
    cores = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(cores)


def in_parallel(work: Callable[[Job], Result], jobs: Iterable[Job]) -> Iterator[Result]:
    """Results come in order. Each job has one core, so they do not depend on the core count."""
    keep_freed_memory()
    cores = torch.get_num_threads()
    waiting: deque[Future[Result]] = deque()
    try:
        with ThreadPoolExecutor(cores, initializer=torch.set_num_threads, initargs=(1,)) as pool:
            for job in jobs:
                waiting.append(pool.submit(work, job))
                if len(waiting) > 2 * cores:
                    yield waiting.popleft().result()
            while waiting:
                yield waiting.popleft().result()
    finally:
        torch.set_num_threads(cores)
