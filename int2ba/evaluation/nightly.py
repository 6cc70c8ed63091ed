"""Replays a run of nights: each model is trained and fine-tuned as the job would have done it."""

from collections.abc import Iterator, Sequence

import numpy as np
import torch

from int2ba.compute.arrays import Ints
from int2ba.data.history import History
from int2ba.data.targets import Targets
from int2ba.errors import DataError
from int2ba.evaluation.replay import replay
from int2ba.models.interface import Learner, Model
from int2ba.models.registry import model_class
from int2ba.planning.plans import NO_ITEM, RANKS
from int2ba.training import policy
from int2ba.training.context import Progress, TrainingContext, silently


def each_night(
    name: str, history: History, days: Sequence[int], device: torch.device, seed: int = 0
) -> Iterator[Model]:
    """The model that would have planned for each of these days. There is no gate."""
    model, seen = model_class(name)(device), None
    for day in days:
        if isinstance(model, Learner):
            through = policy.last_day_to_learn(history, day, seen)
            mode, _ = policy.decide(history, through, model.fewest_baskets, seen)
            if mode != "none":
                since = seen.through if seen and mode == "finetune" else None
                model.fit(TrainingContext(history, through, since, seed))
                seen = policy.seen_after(mode, through, seen)
            elif seen is None:
                raise DataError(
                    f"{name} needs {model.fewest_baskets:,} returning customers' baskets before "
                    "the first night."
                )
        yield model


def replay_nights(
    name: str,
    history: History,
    samples: Sequence[Targets],
    device: torch.device,
    seed: int = 0,
    progress: Progress = silently,
) -> list[Ints]:
    """For each sample, (targets, RANKS) the items planned on the night before each query's day."""
    planned = [np.full((len(targets), RANKS), NO_ITEM) for targets in samples]
    days = np.unique(np.concatenate([targets.day for targets in samples])).tolist()
    models = each_night(name, history, days, device, seed)
    for day in progress(days, f"Replaying {name}"):
        model = next(models)
        for targets, items in zip(samples, planned, strict=True):
            due = targets.day == day
            items[due] = replay(model, history, targets.where(due)).ranked.item
    return planned
