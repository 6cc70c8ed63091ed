"""Int2Ba plans each customer's next basket. `run` does a night's job; `load` opens its planner."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from int2ba.errors import DataError, Int2BaError, UsageError

if TYPE_CHECKING:
    from int2ba.api import Planner, Results, evaluate, export, impact, load, refresh, run

__all__ = [
    "DataError",
    "Int2BaError",
    "Planner",
    "Results",
    "UsageError",
    "evaluate",
    "export",
    "impact",
    "load",
    "refresh",
    "run",
]


def __getattr__(name: str) -> Any:
    # Late, so that the command line, the DAG files and the models load only what they use.
    if name not in __all__:
        raise AttributeError(f"module 'int2ba' has no attribute '{name}'")
    return getattr(import_module("int2ba.api"), name)
