"""Model versions on disk: safetensors, a vocabulary and a JSON manifest."""

import json
import uuid
from dataclasses import asdict, dataclass
from pathlib import Path

import pyarrow as pa
import safetensors.torch
import torch

from int2ba.atomic import building
from int2ba.data.vocabulary import Vocabulary
from int2ba.errors import Int2BaError
from int2ba.models.interface import Model
from int2ba.models.learning import Learner
from int2ba.models.registry import LEARNERS, UNTRAINED

FORMAT = 1


@dataclass(frozen=True)
class Manifest:
    model: str
    trained_through: str  # the last day that the weights have seen
    fully_trained_through: str  # the same, for the full training that they train_loop from
    parent: str | None
    seed: int
    format: int = FORMAT


def save_model(model: Learner, manifest: Manifest, folder: Path) -> None:
    folder.mkdir()
    weights = {name: values.cpu() for name, values in model.net.state_dict().items()}
    (folder / "weights.safetensors").write_bytes(safetensors.torch.save(weights))
    (folder / "vocabulary.json").write_text(json.dumps(model.vocabulary.ids.to_pylist()), "utf-8")
    (folder / "manifest.json").write_text(json.dumps(asdict(manifest), indent=1), "utf-8")


def read_manifest(folder: Path) -> Manifest:
    stored = json.loads((folder / "manifest.json").read_bytes())
    if stored["format"] > FORMAT:
        raise Int2BaError(f"{folder} was made by a newer Int2Ba. Upgrade, or use another --home.")
    return Manifest(**stored)


def load_learner(folder: Path, device: torch.device) -> Learner:
    model = LEARNERS[read_manifest(folder).model](device)
    tokens = json.loads((folder / "vocabulary.json").read_bytes())
    model.vocabulary = Vocabulary(pa.array(tokens, pa.large_string()))
    model.net = model.build()
    model.net.load_state_dict(safetensors.torch.load((folder / "weights.safetensors").read_bytes()))
    model.net.to(device).eval()
    return model


def load_model(folder: Path, device: torch.device) -> Model:
    """The folder's name is the version."""
    return UNTRAINED[folder.name]() if folder.name in UNTRAINED else load_learner(folder, device)


def erase_token(folder: Path, token: str) -> None:
    """Zeroes a token's rows, then drops its name. Each file is swapped whole, and the model loads
    at every point, so this can be cut short and repeated."""
    tokens = json.loads((folder / "vocabulary.json").read_bytes())
    if token not in tokens:
        return
    row = tokens.index(token)
    weights = safetensors.torch.load((folder / "weights.safetensors").read_bytes())
    for name, table in weights.items():
        if name.endswith("tokens"):
            table[row + 1] = 0
    tokens[row] = f"erased:{uuid.uuid4().hex}"
    for name, content in (
        ("weights.safetensors", safetensors.torch.save(weights)),
        ("vocabulary.json", json.dumps(tokens).encode()),
    ):
        with building(folder / name) as path:
            path.write_bytes(content)
