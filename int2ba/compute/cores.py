"""Shares the cores between PyTorch's own threads and ours."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial

import torch

from int2ba.compute.blocks import in_threads


@contextmanager
def on_one_core() -> Iterator[None]:
    """For sums whose rounding must not depend on the core count, and steps too small to share."""
    cores = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(cores)


def in_parallel[Job, Result](
    work: Callable[[Job], Result], jobs: Iterable[Job]
) -> Iterator[Result]:
    """Results come in order. Each job has one core, so they do not depend on the core count."""
    cores = torch.get_num_threads()
    try:
        yield from in_threads(work, jobs, cores, partial(torch.set_num_threads, 1))
    finally:
        torch.set_num_threads(cores)
