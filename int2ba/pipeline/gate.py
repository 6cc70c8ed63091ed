"""Decides which model plans tonight, from baskets that none of them was trained on."""

import logging
from collections.abc import Mapping
from dataclasses import asdict
from typing import Literal

import numpy as np

from int2ba.compute.arrays import Floats, Ints
from int2ba.compute.devices import choose_device
from int2ba.data.days import day_number
from int2ba.data.history import History
from int2ba.data.targets import Targets
from int2ba.evaluation.metrics import paired_gain, reliability
from int2ba.evaluation.replay import Replay, replay_together
from int2ba.models.baselines.counting import BuyAgain, Trend
from int2ba.models.interface import Learner
from int2ba.models.registry import DEFAULT, FALLBACK, model_class
from int2ba.models.versions import load_version
from int2ba.planning.calibration import Calibration
from int2ba.settings import Settings
from int2ba.store.home import Home
from int2ba.store.kept import live_weights
from int2ba.store.records import Run, required
from int2ba.store.stage_results import Bin, Chosen, HeldOut
from int2ba.training.holdout import thinned

log = logging.getLogger(__name__)

MOST_STRANGERS = 2000
NOISE = 2.0  # standard errors by which a model may trail and still not count as worse

Role = Literal["new", "live", "trend"]
CALLED: dict[Role, str] = {"new": "the new model", "live": "the live model", "trend": "trend"}


def gate(settings: Settings, run: Run) -> Chosen:
    home, name, trained = Home(settings.home), settings.model or DEFAULT, required(run.trained)
    history = History.load(home.folder(run).history)
    baskets, device = history.baskets, choose_device(settings.device)
    first_day = day_number(required(trained.held_out_from))
    targets = Targets.of_visits(baskets, thinned(baskets.returning(first_day, run.day - 1)))

    weights, _ = live_weights(home)
    offered: dict[Role, str | None] = {
        "new": trained.new_version,
        "live": weights.get(name) if issubclass(model_class(name), Learner) else name,
        "trend": FALLBACK,
    }
    versions = {role: version for role, version in offered.items() if version}
    judged = list(dict.fromkeys([*versions.values(), BuyAgain.name]))
    # A stranger's plan is calibrated on the first baskets of the held-out days' new customers.
    firsts = baskets.ordinary(baskets.start[:-1][baskets.day[baskets.start[:-1]] >= first_day])
    trials = [(load_version(home.model(version), device), targets) for version in judged]
    trials.append((Trend(), Targets.of_visits(baskets, thinned(firsts, MOST_STRANGERS))))
    *played, strangers = replay_together(trials, history)
    replays = dict(zip(judged, played, strict=True))
    ndcg = {role: replays[version].ndcg_at_10() for role, version in versions.items()}
    decision, reason = decide(ndcg, targets.customer, named=bool(settings.model))
    log.info(reason)

    version = versions[decision]
    calibration = replays[version].calibration()
    return Chosen(
        model=FALLBACK if decision == "trend" else name,
        model_version=version,
        source=FALLBACK if decision == "trend" else "model",
        decision=decision,
        reason=reason,
        weights=weights | {name: version} if decision == "new" else weights,
        calibration=asdict(calibration),
        stranger_calibration=asdict(strangers.calibration()),
        held_out=_held_out(replays, version, calibration) if len(targets) else None,
    )


def _held_out(replays: Mapping[str, Replay], version: str, calibration: Calibration) -> HeldOut:
    chosen, again = replays[version], replays[BuyAgain.name]
    bins = reliability(chosen.probability(calibration), chosen.hit)
    return HeldOut(
        baskets=len(chosen.targets),
        ndcg_at_10=chosen.ndcg_at_10().mean(),
        recall_at_10=chosen.recall_at_10().mean(),
        trend_ndcg_at_10=replays[FALLBACK].ndcg_at_10().mean(),
        buy_again_ndcg_at_10=again.ndcg_at_10().mean(),
        buy_again_recall_at_10=again.recall_at_10().mean(),
        reliability=list(map(Bin.model_validate, bins)),
    )


def decide(ndcg: Mapping[Role, Floats], customer: Ints, named: bool) -> tuple[Role, str]:
    """Prefers new to live to trend, unless the preferred one is worse by more than noise.

    A model that the user `named` is held only to its own live version.
    """
    if list(ndcg) == ["trend"]:
        return "trend", "There is no trained model, so the trend fallback plans."
    field = [role for role in ndcg if role != "trend" or not named]
    winner = field[0]
    if not len(customer):
        return winner, f"There are no held-out baskets to judge by, so {CALLED[winner]} plans."

    def is_worse(rival: Role) -> bool:
        gain, error = paired_gain(ndcg[field[0]], ndcg[rival], customer)
        return gain + NOISE * error < 0

    verdict = f"{CALLED[winner].capitalize()} plans"
    if beaten_by := [rival for rival in field[1:] if is_worse(rival)]:
        winner = max(field, key=lambda role: float(np.mean(ndcg[role])))
        rivals = " and ".join(CALLED[rival] for rival in beaten_by)
        verdict = (
            f"{CALLED[field[0]].capitalize()} did worse than {rivals}, so {CALLED[winner]} plans"
        )
    figures = ", ".join(f"{role} {values.mean():.3f}" for role, values in ndcg.items())
    return winner, f"{verdict}. NDCG@10 on {len(customer):,} held-out baskets: {figures}."
