"""Model versions on disk: a folder with the model's own files, and our manifest of them.

The folder's name is the version. A model with no weights has no folder, and is its own version.
"""

import re
from dataclasses import replace
from pathlib import Path

import torch

from int2ba.errors import Int2BaError, UsageError
from int2ba.models.interface import CPU, Learner, Model
from int2ba.models.manifest import Manifest
from int2ba.models.registry import model_class

TRAINED = re.compile(r".+-\d{6,}")  # the model's name, then the run that trained it


def new_learner(name: str, device: torch.device) -> Learner:
    model = model_class(name)(device)
    assert isinstance(model, Learner)
    return model


def save_version(model: Learner, manifest: Manifest, folder: Path) -> None:
    folder.mkdir()
    model.save(folder)
    replace(manifest, features=model.features).with_files_of(folder).write(folder)


def load_learner(folder: Path, device: torch.device) -> Learner:
    manifest = Manifest.read(folder)
    model = new_learner(manifest.model, device)
    model.features = manifest.features
    model.load(folder)
    return model


def load_version(folder: Path, device: torch.device) -> Model:
    if TRAINED.fullmatch(folder.name):
        return load_learner(folder, device)
    return model_class(folder.name)(device)


def forget_in_version(folder: Path, users: list[str]) -> None:
    """The files have no digests while they change, lest a kill leave them looking damaged."""
    manifest = Manifest.read(folder)
    try:
        model = new_learner(manifest.model, CPU)
    except UsageError as error:
        raise Int2BaError(
            f"The customer may still be in {folder}. {error} Or delete that folder. Then run "
            "`int2ba forget` again."
        ) from None
    replace(manifest, files={}).write(folder)
    for user in users:
        model.forget(folder, user)
    manifest.with_files_of(folder).write(folder)
