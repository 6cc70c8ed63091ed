"""What one spell of training is given."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from int2ba.data.history import History
from int2ba.training.process_group import ALONE, ProcessGroup

Progress = Callable[[Sequence[Any], str], Iterable[Any]]


def silently(steps: Sequence[Any], _description: str) -> Iterable[Any]:
    return steps


@dataclass(frozen=True)
class TrainingContext:
    history: History
    through: int  # the last day to learn from
    since: int | None = None  # for fine-tuning: the last day that the weights have seen
    seed: int = 0
    progress: Progress = silently
    group: ProcessGroup = ALONE
