"""Decides which model plans tonight, from baskets that none of them was trained on."""

import logging
from collections.abc import Mapping
from dataclasses import asdict

import numpy as np

from int2ba.compute.arrays import Floats, Ints
from int2ba.compute.devices import choose_device
from int2ba.data.days import day_number
from int2ba.data.history import History
from int2ba.data.targets import Targets
from int2ba.evaluation.metrics import paired_gain, reliability
from int2ba.evaluation.replay import Replay, replay, replay_together
from int2ba.models.baselines.counting import BuyAgain, Trend
from int2ba.models.interface import Learner
from int2ba.models.registry import DEFAULT, FALLBACK, model_class
from int2ba.models.versions import load_version
from int2ba.planning.calibration import Calibration
from int2ba.settings import Settings
from int2ba.store.home import Home
from int2ba.store.kept import live_weights
from int2ba.store.records import Run, required
from int2ba.store.stage_results import Bin, Chosen, HeldOut, Role
from int2ba.training.holdout import thinned

log = logging.getLogger(__name__)

MOST_STRANGERS, MOST_CARTS = 2000, 600
COUNTING: tuple[Role, ...] = ("trend", "buy-again")  # each is its model's name too
CALLED = {"new": "the new model", "live": "the live model"} | {name: name for name in COUNTING}
# Standard errors by which one may trail a rival of each role, and still not count as worse.
NOISE = {"live": 2.0} | dict.fromkeys(COUNTING, 1.0)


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
        **{role: role for role in COUNTING},
    }
    versions = {role: version for role, version in offered.items() if version}
    # A stranger's plan is calibrated on the first baskets of the held-out days' new customers.
    firsts = baskets.ordinary(baskets.start[:-1][baskets.day[baskets.start[:-1]] >= first_day])
    models = {version: load_version(home.model(version), device) for version in versions.values()}
    trials = [(model, targets) for model in models.values()]
    trials.append((Trend(), Targets.of_visits(baskets, thinned(firsts, MOST_STRANGERS))))
    # The likely winner tries some carts in the same pass, which has each day set up already.
    carts, favourite = _with_carts(targets), next(iter(models.values()))
    trials.append((favourite, carts.where(np.full(len(carts), favourite.plans_for_guests))))
    *played, strangers, with_carts = replay_together(trials, history)
    replays = dict(zip(models, played, strict=True))
    ndcg = {role: replays[version].ndcg_at_10() for role, version in versions.items()}
    decision, reason = decide(ndcg, targets.customer, named=bool(settings.model))
    log.info(reason)

    version = versions[decision]
    calibration = cart_calibration = replays[version].calibration()
    if (model := models[version]).plans_for_guests and len(carts):
        tried = with_carts if model is favourite else replay(model, history, carts)
        cart_calibration = tried.calibration()
    return Chosen(
        model=decision if decision in COUNTING else name,
        model_version=version,
        source=decision if decision in COUNTING else "model",
        decision=decision,
        reason=reason,
        weights=weights | {name: version} if decision == "new" else weights,
        calibration=asdict(calibration),
        cart_calibration=asdict(cart_calibration),
        stranger_calibration=asdict(strangers.calibration()),
        held_out=_held_out(replays, version, calibration) if len(targets) else None,
    )


def _with_carts(targets: Targets) -> Targets:
    """Some of the latest, partly filled. Every other one is a guest's."""
    several, random = np.flatnonzero(targets.sizes > 1), np.random.default_rng(0)
    some = targets.take(several[np.argsort(targets.day[several], stable=True)][-MOST_CARTS:])
    return some.as_guests(np.arange(len(some)) % 2 == 0).with_carts(
        random.random(len(some)), random
    )


def _held_out(replays: Mapping[str, Replay], version: str, calibration: Calibration) -> HeldOut:
    chosen, again = replays[version], replays[BuyAgain.name]
    bins = reliability(chosen.probability(calibration), chosen.hit)
    return HeldOut(
        baskets=len(chosen.targets),
        ndcg_at_10=float(chosen.ndcg_at_10().mean()),
        recall_at_10=float(chosen.recall_at_10().mean()),
        trend_ndcg_at_10=float(replays[FALLBACK].ndcg_at_10().mean()),
        buy_again_ndcg_at_10=float(again.ndcg_at_10().mean()),
        buy_again_recall_at_10=float(again.recall_at_10().mean()),
        reliability=list(map(Bin.model_validate, bins)),
    )


def decide(ndcg: Mapping[Role, Floats], customer: Ints, named: bool) -> tuple[Role, str]:
    """The first of `ndcg` plans, unless it is worse than another by more than noise. Then the best.

    A model that the user `named` is held only to its own live version.
    """
    own = [role for role in ndcg if role not in COUNTING]
    field = own if own and named else list(ndcg)
    winner, preface = field[0], "" if own else "There is no trained model. "
    if not len(customer):
        return winner, f"{preface}With no held-out baskets to judge by, {CALLED[winner]} plans."

    def is_worse(rival: Role) -> bool:
        gain, error = paired_gain(ndcg[field[0]], ndcg[rival], customer)
        return gain + NOISE[rival] * error < 0

    verdict = f"{CALLED[winner].capitalize()} plans"
    if beaten_by := [rival for rival in field[1:] if is_worse(rival)]:
        winner = max(field, key=lambda role: float(np.mean(ndcg[role])))
        rivals = " and ".join(CALLED[rival] for rival in beaten_by)
        verdict = (
            f"{CALLED[field[0]].capitalize()} did worse than {rivals}, so {CALLED[winner]} plans"
        )
    figures = ", ".join(f"{role} {values.mean():.3f}" for role, values in ndcg.items())
    return winner, f"{preface}{verdict}. NDCG@10 on {len(customer):,} held-out baskets: {figures}."
