"""One night's training, described so that this process or a team elsewhere can carry it out."""

from dataclasses import dataclass
from pathlib import Path

import torch

from int2ba.data.days import day_of
from int2ba.data.history import History
from int2ba.models.learning import Learner, Progress, TrainingContext, silently
from int2ba.models.registry import LEARNERS
from int2ba.models.versions import Manifest, load_learner, read_manifest
from int2ba.training.loop import ALONE, ProcessGroup

FULL_TRAINING_EVERY = 28  # days, under --train auto


def full_training_is_due(fully_trained_through: int | None, through: int) -> bool:
    return fully_trained_through is None or through - fully_trained_through >= FULL_TRAINING_EVERY


@dataclass(frozen=True)
class Training:
    history: Path
    manifest: Manifest  # of the version to be made
    parent: Path | None  # the version to fine-tune
    device: str

    def carry_out(self, team: ProcessGroup = ALONE, progress: Progress = silently) -> Learner:
        device, wanted = torch.device(self.device), self.manifest
        model = load_learner(self.parent, device) if self.parent else LEARNERS[wanted.model](device)
        since = day_of(read_manifest(self.parent).trained_through) if self.parent else None
        through = day_of(wanted.trained_through)
        model.fit(
            TrainingContext(History.load(self.history), through, since, wanted.seed, progress, team)
        )
        return model
