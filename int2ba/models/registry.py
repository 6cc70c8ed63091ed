"""Finds a model by name: one of ours, or one that a package lists as an entry point.

Nothing is imported until a model is asked for, so the settings can check a name at no cost.
"""

import re
from importlib.metadata import EntryPoint, entry_points
from typing import TYPE_CHECKING

from int2ba.errors import UsageError

if TYPE_CHECKING:
    from int2ba.models.interface import Model

GROUP = "int2ba.models"
DEFAULT, FALLBACK = "int2ba", "trend"
BUILT_IN = {
    DEFAULT: "default.model:Int2Ba",
    "int2ba-paper": "papers.intention2basket:Intention2Basket",
    "int2ba-s": "papers.intention2basket:SingleChain",
    "int2ba-gru": "papers.intention2basket:UncoupledChains",
    "int2ba-topk": "papers.intention2basket:TopK",
    "anam": "papers.anam:Anam",
    "nam": "papers.anam:Nam",
    "dream": "papers.anam:Dream",
    "tifu-knn": "baselines.tifu:TifuKnn",
    FALLBACK: "baselines.counting:Trend",
    "buy-again": "baselines.counting:BuyAgain",
    "popular": "baselines.counting:Popular",
}
# It names a folder, a setting has no capitals, and only a version ends in a run's number.
NAME = re.compile(r"[a-z][a-z0-9_-]*(?<!\d{6})")


def model_names() -> list[str]:
    others = sorted(filter(NAME.fullmatch, entry_points(group=GROUP).names))
    return list(dict.fromkeys([*BUILT_IN, *others]))


def entry_point(name: str) -> EntryPoint:
    if name in BUILT_IN:
        return EntryPoint(name, f"{__package__}.{BUILT_IN[name]}", GROUP)
    if name not in (names := model_names()):
        raise UsageError(
            f'There is no model "{name}". Choose from {", ".join(names)}, or install the package '
            "that has it."
        )
    return entry_points(group=GROUP)[name]


def model_class(name: str) -> "type[Model]":
    from int2ba.models.interface import Model

    entry = entry_point(name)
    try:
        found = entry.load()
    except (ImportError, AttributeError) as error:
        raise UsageError(f'The model "{name}" ({entry.value}) cannot be loaded: {error}') from error
    if not (isinstance(found, type) and issubclass(found, Model) and found.name == name):
        raise UsageError(f'{entry.value} must be a subclass of Model whose name is "{name}".')
    return found
