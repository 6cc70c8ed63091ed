"""Replays a run of nights: each model is trained and fine-tuned as the job would have done it."""

from collections.abc import Iterator, Sequence

import numpy as np
import torch

from int2ba.compute.arrays import Ints
from int2ba.data.history import History
from int2ba.errors import DataError
from int2ba.evaluation.replay import replay
from int2ba.models.interface import Model
from int2ba.models.learning import Progress, TrainingContext, silently
from int2ba.models.registry import LEARNERS, UNTRAINED
from int2ba.models.training_job import full_training_is_due
from int2ba.planning.plans import NO_ITEM, RANKS
from int2ba.training.holdout import enough_to_learn, last_training_day


def each_night(
    name: str, history: History, days: Sequence[int], device: torch.device, seed: int = 0
) -> Iterator[Model]:
    """The model that would have planned for each of these days. There is no gate."""
    if name in UNTRAINED:
        yield from [UNTRAINED[name]()] * len(days)
        return
    model, seen, fully_trained = LEARNERS[name](device), 0, None
    for day in days:
        through = last_training_day(history, day)
        if full_training_is_due(fully_trained, through):
            if not enough_to_learn(history, through):
                raise DataError(
                    f"There are too few baskets before the first night to train {name}. "
                    "Compare the baselines with --models trend,popular."
                )
            model.fit(TrainingContext(history, through, seed=seed))
            seen = fully_trained = through
        elif len(history.baskets.returning(seen + 1, through)):
            model.fit(TrainingContext(history, through, seen, seed))
            seen = through
        yield model


def replay_nights(
    name: str,
    history: History,
    targets: dict[int, Ints],
    device: torch.device,
    seed: int = 0,
    progress: Progress = silently,
) -> dict[int, Ints]:
    """`targets` are baskets by the age of their plans in days -> their (targets, RANKS) items."""
    made_for = {age: history.baskets.day[chosen] - age for age, chosen in targets.items()}
    planned = {age: np.full((len(chosen), RANKS), NO_ITEM) for age, chosen in targets.items()}
    days = np.unique(np.concatenate(list(made_for.values()))).tolist()
    models = each_night(name, history, days, device, seed)
    for day in progress(days, f"Replaying {name}"):
        model = next(models)
        for age, chosen in targets.items():
            rows = np.flatnonzero(made_for[age] == day)
            planned[age][rows] = replay(
                model, history, chosen[rows], made_for[age][rows]
            ).ranked.item
    return planned
