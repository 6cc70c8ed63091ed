"""Trains a new model version, or fine-tunes the live one, leaving the latest days held out."""

import logging

from int2ba import advice
from int2ba.atomic import building
from int2ba.cluster.launch import on_ray
from int2ba.compute.devices import choose_device
from int2ba.data.days import day_date, day_of
from int2ba.data.history import History
from int2ba.models.interface import Learner
from int2ba.models.manifest import Manifest
from int2ba.models.registry import DEFAULT, model_class
from int2ba.models.training_job import Training
from int2ba.models.versions import save_version
from int2ba.settings import Settings
from int2ba.store.home import Home
from int2ba.store.kept import live_weights
from int2ba.store.records import Run, Warn, required
from int2ba.store.stage_results import Trained
from int2ba.terminal import progress
from int2ba.training import policy

log = logging.getLogger(__name__)

HELD = "Training is on hold since a rollback, so the restored model plans on fresh data."


def train(settings: Settings, run: Run, warn: Warn) -> Trained:
    home, name = Home(settings.home), settings.model or DEFAULT
    history, (weights, faults) = History.load(home.folder(run).history), live_weights(home)
    device = choose_device(settings.device).type
    for fault in faults:
        warn(f"The live weights cannot be used: {fault}")
    version = weights.get(name)
    stored = Manifest.read(home.model(version)) if version else None
    live = _seen_by(stored) if stored else None
    through = policy.last_day_to_learn(history, run.day, live)

    untrained = Trained(mode="none", device=device, held_out_from=day_date(through + 1))
    if not issubclass(kind := model_class(name), Learner):
        return untrained
    if home.live().held and not run.request.lifts_hold:
        warn(f"{HELD} To resume, {advice.resuming_training()}.")
        return untrained
    is_spent = stored is not None and (
        set(stored.features) != set(kind.features) or _fine_tuning_lost(home.require_published())
    )
    mode, why_not = policy.decide(
        history, through, kind.fewest_baskets, live, settings.train, is_spent
    )
    if mode == "none":
        log.info(why_not)
        return untrained

    parent = version if mode == "finetune" else None
    last, fully = (day_date(day).isoformat() for day in policy.seen_after(mode, through, live))
    manifest = Manifest(name, last, fully, parent, settings.seed)
    verb, where = "Fine-tuning" if parent else "Training", "GPU" if device == "cuda" else "CPU"
    log.info(f"{verb} {name} on the {where}, with baskets up to {last}.")
    earlier = home.model(version) if version else None
    work = Training(home.folder(run).history, manifest, earlier, device)
    with building(home.model(f"{name}-{run.id}")) as folder:
        if settings.ray.workers:
            on_ray(settings.ray, work, folder, home.ray_log)
        else:
            save_version(work.carry_out(progress=progress), manifest, folder)
    return untrained.changed(mode=mode, new_version=folder.name)


def _seen_by(manifest: Manifest) -> policy.Seen:
    return policy.Seen(day_of(manifest.trained_through), day_of(manifest.fully_trained_through))


def _fine_tuning_lost(run: Run) -> bool:
    return required(run.trained).mode == "finetune" and required(run.chosen).decision != "new"
