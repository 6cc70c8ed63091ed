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
from int2ba.evaluation.metrics import paired_gain, reliability
from int2ba.evaluation.replay import replay_together
from int2ba.models.baselines.counting import BuyAgain
from int2ba.models.registry import DEFAULT, FALLBACK, UNTRAINED
from int2ba.models.versions import load_model
from int2ba.settings import Settings
from int2ba.store.home import Home
from int2ba.store.kept import live_weights
from int2ba.store.records import Bin, Run
from int2ba.training.holdout import thinned

log = logging.getLogger(__name__)

NOISE = 2.0  # standard errors by which a model may trail and still not count as worse

Role = Literal["new", "live", "trend"]
CALLED: dict[Role, str] = {"new": "the new model", "live": "the live model", "trend": "trend"}


def gate(settings: Settings, run: Run) -> None:
    home, name = Home(settings.home), settings.model or DEFAULT
    history = History.load(home.folder(run).history)
    baskets, device = history.baskets, choose_device(settings.device)
    assert run.held_out_from is not None
    first_day = day_number(run.held_out_from)
    targets = thinned(baskets.returning(first_day, run.day - 1))

    run.weights, _ = live_weights(home)
    offered: dict[Role, str | None] = {
        "new": run.new_version,
        "live": name if name in UNTRAINED else run.weights.get(name),
        "trend": FALLBACK,
    }
    versions = {role: version for role, version in offered.items() if version}
    judged = list(dict.fromkeys([*versions.values(), BuyAgain.name]))
    # A stranger's plan is calibrated on the first baskets of the held-out days' new customers.
    firsts = baskets.ordinary(baskets.start[:-1][baskets.day[baskets.start[:-1]] >= first_day])
    trials = [(load_model(home.model(version), device), targets) for version in judged]
    *played, strangers = replay_together(
        [*trials, (UNTRAINED[FALLBACK](), thinned(firsts, 2000))], history
    )
    replays = dict(zip(judged, played, strict=True))
    ndcg = {role: replays[version].ndcg_at_10() for role, version in versions.items()}
    run.decision, run.reason = decide(ndcg, baskets.owners(targets), named=bool(settings.model))

    run.model_version = versions[run.decision]
    run.model = FALLBACK if run.decision == "trend" else name
    run.source = FALLBACK if run.decision == "trend" else "model"
    if run.decision == "new":
        run.weights[name] = run.model_version

    chosen = replays[run.model_version]
    calibration = chosen.calibration()
    bins = reliability(calibration.probability(chosen.ranked, chosen.customer), chosen.hit)
    run.calibration, run.held_out_reliability = (
        asdict(calibration),
        list(map(Bin.model_validate, bins)),
    )
    run.stranger_calibration = asdict(strangers.calibration())

    run.held_out_baskets = len(targets)
    if len(targets):
        run.ndcg_at_10 = float(chosen.ndcg_at_10().mean())
        run.recall_at_10 = float(chosen.recall_at_10().mean())
        run.trend_ndcg_at_10 = float(ndcg["trend"].mean())
        run.buy_again_ndcg_at_10 = float(replays[BuyAgain.name].ndcg_at_10().mean())
        run.buy_again_recall_at_10 = float(replays[BuyAgain.name].recall_at_10().mean())
    log.info(run.reason)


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
