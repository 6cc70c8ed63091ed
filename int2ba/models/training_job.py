"""One night's training, described so that this process or a group elsewhere can carry it out."""

from dataclasses import dataclass
from pathlib import Path

import torch

from int2ba.data.days import day_of
from int2ba.data.history import History
from int2ba.models.interface import Learner
from int2ba.models.manifest import Manifest
from int2ba.models.versions import load_learner, new_learner
from int2ba.training.context import Progress, TrainingContext, silently
from int2ba.training.process_group import ALONE, ProcessGroup


@dataclass(frozen=True)
class Training:
    history: Path
    manifest: Manifest  # of the version to be made
    live: Path | None  # the version to replace, which is fine-tuned if the manifest has a parent
    device: str

    def carry_out(self, group: ProcessGroup = ALONE, progress: Progress = silently) -> Learner:
        device, wanted = torch.device(self.device), self.manifest
        if self.live and wanted.parent:
            model = load_learner(self.live, device)
            since = day_of(Manifest.read(self.live).trained_through)
        else:
            model, since = new_learner(wanted.model, device), None
            if self.live:
                model.succeed(load_learner(self.live, device))
        history, through = History.load(self.history), day_of(wanted.trained_through)
        model.fit(TrainingContext(history, through, since, wanted.seed, progress, group))
        return model
