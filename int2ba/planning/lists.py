"""Named lists, such as the mail's: the same plans under the shop's rules and some more."""

import json
from collections.abc import Collection, Mapping
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa

from int2ba.compute.storage import reading
from int2ba.data.history import History
from int2ba.errors import UsageError
from int2ba.planning.bars import Bars, united
from int2ba.planning.rules import Rules

FILE = "list.json"


class NamedList(NamedTuple):
    bars: Bars  # beyond the shop's
    is_due: bool  # whether it is drawn from what is due, or else from the next baskets
    most_per_category: int
    only: int

    def rules(self, history: History, shop_bars: Bars, shop: Rules) -> Rules:
        most = min(filter(None, (self.most_per_category, shop.most_per_category)), default=0)
        own = Rules.of(history, shop_bars.joined(self.bars), shop.in_stock, most)
        return replace(own, only=self.only or shop.only)


def all_labels(shop: Bars, lists: Mapping[str, NamedList]) -> pa.Array:
    """The categories that are barred for anyone, anywhere."""
    return united(shop.labels(), *(own.bars.labels() for own in lists.values()))


def list_named(text: str | None, names: Collection[str]) -> str | None:
    """In any letter case, as in the settings."""
    if text is None or text.lower() in names:
        return text and text.lower()
    known = ", ".join(names) or "none; add [lists.NAME] to int2ba.toml, and run again"
    raise UsageError(f'There is no list "{text[:50]}". The live run has {known}.')


def save_lists(folder: Path, lists: Mapping[str, NamedList]) -> None:
    for name, named in lists.items():
        (folder / name).mkdir(parents=True)
        named.bars.save(folder / name)
        options = {key: value for key, value in named._asdict().items() if key != "bars"}
        (folder / name / FILE).write_text(json.dumps(options))


def load_lists(folder: Path) -> dict[str, NamedList]:
    with reading(folder):
        return {
            own.name: NamedList(Bars.load(own), **json.loads((own / FILE).read_bytes()))
            for own in sorted(folder.glob("*"))
        }
