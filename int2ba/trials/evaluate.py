"""Compares models on a shop's own data by nightly replay. It leaves the home folder alone."""

import logging
from collections.abc import Sequence
from datetime import date
from typing import Any

from int2ba.compute.devices import choose_device
from int2ba.data.days import day_date, day_number
from int2ba.data.history import History
from int2ba.data.targets import Targets
from int2ba.errors import DataError, TrainingError
from int2ba.evaluation.comparison import compare
from int2ba.evaluation.nightly import replay_nights
from int2ba.ingest.checks.suites import TABLES
from int2ba.models.registry import model_class
from int2ba.pipeline.job import trial_run
from int2ba.pipeline.validate import validate
from int2ba.settings import Settings
from int2ba.store.records import required
from int2ba.terminal import progress
from int2ba.training.holdout import thinned

log = logging.getLogger(__name__)

USUAL_MODELS = ("int2ba", "trend", "buy-again", "popular")
PLAN_AGES = (0, 7)
MOST_BASKETS = 100_000


def evaluate(
    settings: Settings,
    models: Sequence[str] = USUAL_MODELS,
    against: str = "buy-again",
    start: date | None = None,
    nights: int = 14,
) -> dict[str, Any]:
    names = list(dict.fromkeys([*models, against]))
    for name in names:
        model_class(name)  # so that none is found missing after the others have run
    device = choose_device(settings.device)
    with trial_run(settings, ["extract"]) as (trial, folder, run):
        validate(trial, run, log.warning, advisory=TABLES)
        history = History.load(folder.history)
    baskets, found = history.baskets, required(run.extracted)
    first = day_number(start) if start else run.day - nights
    last = min(first + nights, run.day) - 1
    fresh = Targets.of_visits(baskets, thinned(baskets.returning(first, last), MOST_BASKETS))
    if not len(fresh):
        raise DataError(
            f"No returning customer shopped in the {nights} days from {day_date(first)}. "
            f"The purchases run from {found.first_day} to {found.last_day}."
        )
    # An older plan exists only for those who were customers when it was made.
    customer_since = baskets.day[baskets.start[fresh.customer]]
    judged = {age: fresh.where(customer_since < fresh.day - age) for age in PLAN_AGES}
    asked = [targets.asked_earlier(age) for age, targets in judged.items()]

    planned, left_out = {}, {}
    for name in names:
        log.info(f"Replaying {name}.")
        try:
            planned[name] = replay_nights(name, history, asked, device, settings.seed, progress)
        except (DataError, TrainingError) as error:
            if name == against:
                raise
            left_out[name] = str(error)
            log.warning(f"{name} is left out: {error}")
    results = [
        {"plan_age": age} | row
        for n, (age, targets) in enumerate(judged.items())
        for row in compare(targets, {name: planned[name][n] for name in planned}, against)
    ]
    period = {"first_day": str(day_date(first)), "last_day": str(day_date(last))}
    return period | {
        "models": list(planned),
        "left_out": left_out,
        "against": against,
        "results": results,
    }
