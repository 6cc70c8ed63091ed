"""What is known of a stored model version without loading it, and whether its files are whole."""

import json
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Self

from int2ba.atomic import write_text
from int2ba.compute.storage import digest, reading
from int2ba.errors import DamagedError, Int2BaError

FORMAT = 2
FILE = "manifest.json"


@dataclass(frozen=True)
class Manifest:
    model: str
    trained_through: str  # the last day that the weights have seen
    fully_trained_through: str  # the same, for the full training that they descend from
    parent: str | None
    seed: int
    features: tuple[str, ...] = ()  # that the model reads, in order
    files: dict[str, str] = field(default_factory=dict)  # the model's own, with their digests
    format: int = FORMAT

    @classmethod
    def read(cls, folder: Path) -> Self:
        with reading(folder / FILE):
            stored = json.loads((folder / FILE).read_bytes())
            if stored["format"] > FORMAT:
                raise Int2BaError(
                    f"{folder} was made by a newer Int2Ba. Upgrade, or use another --home."
                )
            return cls(**stored | {"features": tuple(stored["features"])})

    def write(self, folder: Path) -> None:
        write_text(folder / FILE, json.dumps(asdict(self), indent=1))

    def with_files_of(self, folder: Path) -> Self:
        names = (str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file())
        own = sorted(name for name in names if name != FILE and not name.startswith("."))
        return replace(self, files={name: digest(folder / name) for name in own})


def require_whole_version(folder: Path) -> None:
    for name, sound in Manifest.read(folder).files.items():
        with reading(folder / name):
            if digest(folder / name) != sound:
                raise DamagedError.at(folder / name)
