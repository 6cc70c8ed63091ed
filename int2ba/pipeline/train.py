"""Trains a new model version, or fine-tunes the live one, leaving the latest days held out."""

import logging
from typing import Literal

from int2ba.atomic import building
from int2ba.cluster.launch import on_ray
from int2ba.compute.devices import choose_device
from int2ba.data.days import day_date, day_of
from int2ba.data.history import History
from int2ba.errors import UsageError
from int2ba.models.registry import DEFAULT, LEARNERS
from int2ba.models.training_job import Training, full_training_is_due
from int2ba.models.versions import Manifest, read_manifest, save_model
from int2ba.settings import Settings
from int2ba.store.home import Home
from int2ba.store.kept import live_weights
from int2ba.store.records import Run
from int2ba.terminal import progress
from int2ba.training.holdout import enough_to_learn, last_training_day

log = logging.getLogger(__name__)

HELD = (
    "Training is on hold since a rollback, so the restored model plans on fresh data. "
    "To resume, start a run by hand with --train full or --train finetune."
)


def train(settings: Settings, run: Run) -> None:
    home, name = Home(settings.home), settings.model or DEFAULT
    history, (weights, faults) = History.load(home.folder(run).history), live_weights(home)
    device = choose_device(settings.device)
    run.device, run.new_version, run.training = device.type, None, "none"

    for fault in faults:
        run.warn(f"The live weights cannot be used: {fault}")
    version = weights.get(name)
    live = read_manifest(home.model(version)) if version else None
    seen = day_of(live.trained_through) if live else None
    through = last_training_day(history, run.day)
    if seen is not None:
        through = max(through, seen)
    run.held_out_from = day_date(through + 1)

    if name not in LEARNERS:
        return
    if home.live().held and not run.lifts_hold:
        run.warn(HELD)
        return
    if not enough_to_learn(history, through):
        log.info("There are too few returning customers' baskets to train a model on.")
        return
    run.training = _mode(settings, live, home.published() if live else None, through)
    if run.training == "finetune" and not len(history.baskets.returning((seen or 0) + 1, through)):
        log.info("No new day has left the held-out period, so there is nothing to fine-tune on.")
        run.training = "none"
    if run.training == "none":
        log.info("No training tonight." + (" The live weights plan on fresh data." if live else ""))
        return

    last = day_date(through).isoformat()
    if run.training == "finetune" and live and version:
        verb, parent = "Fine-tuning", home.model(version)
        manifest = Manifest(name, last, live.fully_trained_through, version, settings.seed)
    else:
        verb, parent, manifest = "Training", None, Manifest(name, last, last, None, settings.seed)
    where = "GPU" if device.type == "cuda" else "CPU"
    log.info(f"{verb} {name} on the {where}, with baskets up to {last}.")
    work = Training(home.folder(run).history, manifest, parent, device.type)
    with building(home.model(f"{name}-{run.id}")) as folder:
        if settings.ray.workers:
            on_ray(settings.ray, work, folder, home.ray_log)
        else:
            save_model(work.carry_out(progress=progress), manifest, folder)
    run.new_version = folder.name


def _mode(
    settings: Settings, live: Manifest | None, published: Run | None, through: int
) -> Literal["full", "finetune", "none"]:
    if settings.train == "finetune" and live is None:
        raise UsageError("There is no live model to fine-tune. Use --train auto or --train full.")
    if settings.train != "auto":
        return settings.train
    if full_training_is_due(day_of(live.fully_trained_through) if live else None, through):
        return "full"
    fine_tuning_failed = (
        published and published.training == "finetune" and published.decision != "new"
    )
    return "full" if fine_tuning_failed else "finetune"
