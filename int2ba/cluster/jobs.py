"""What a stage tells its Ray driver, and how it hears of a failure."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from int2ba import errors
from int2ba.errors import Int2BaError
from int2ba.settings import Ray
from int2ba.store.records import Run

if TYPE_CHECKING:  # only training and planning load PyTorch
    from int2ba.models.training_job import Training

FAULT = "fault.json"


@dataclass(frozen=True)
class Grouping:
    database: Path  # a copy of the extract
    lines: Path


@dataclass(frozen=True)
class Planning:
    home: Path
    run: Run  # with its week's calibration
    outlook: Path
    device: str


@dataclass(frozen=True)
class Tabling:
    home: Path
    run_id: str


Sharded = Grouping | Planning | Tabling
type Work = Training | Sharded


def needs_gpu(work: Work) -> bool:
    return getattr(work, "device", None) == "cuda"


@dataclass(frozen=True)
class Job:
    ray: Ray
    work: Work
    target: Path  # to be made, with the result
    scratch: Path
    patience: float  # seconds to wait for the cluster to have room


@contextmanager
def noting_faults(folder: Path) -> Iterator[None]:
    """Ray wraps a worker's error in its own. Ours is left beside `folder`, for `raise_fault`."""
    try:
        yield
    except Int2BaError as error:
        if not (file := folder.with_name(FAULT)).exists():  # the first is the cause
            file.write_text(json.dumps([type(error).__name__, str(error)]))
        raise


def raise_fault(folder: Path) -> None:
    if (file := folder.with_name(FAULT)).exists():
        kind, message = json.loads(file.read_text())
        raise getattr(errors, kind)(message)
