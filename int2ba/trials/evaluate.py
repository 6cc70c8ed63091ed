"""Compares models on a shop's own data by nightly replay. It leaves the home folder alone."""

import logging
from collections.abc import Sequence
from datetime import date
from typing import Any

from int2ba.compute.devices import choose_device
from int2ba.data.days import day_date, day_number
from int2ba.data.history import History
from int2ba.errors import DataError, UsageError
from int2ba.evaluation.comparison import compare
from int2ba.evaluation.nightly import replay_nights
from int2ba.ingest.checks.suites import TABLES
from int2ba.models.registry import LEARNERS, UNTRAINED
from int2ba.pipeline.job import trial_run
from int2ba.pipeline.validate import validate
from int2ba.settings import Settings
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
    if unknown := [name for name in names if name not in LEARNERS and name not in UNTRAINED]:
        raise UsageError(
            f'There is no model "{unknown[0]}". Choose from {", ".join([*LEARNERS, *UNTRAINED])}.'
        )
    device = choose_device(settings.device)
    with trial_run(settings, ["extract"]) as (trial, folder, run):
        validate(trial, run, advisory=TABLES)
        history = History.load(folder.history)
    baskets = history.baskets
    first = day_number(start) if start else run.day - nights
    last = min(first + nights, run.day) - 1
    fresh = thinned(baskets.returning(first, last), MOST_BASKETS)
    if not len(fresh):
        raise DataError(
            f"No returning customer shopped in the {nights} days from {day_date(first)}. "
            f"The purchases run from {run.first_day} to {run.last_day}."
        )
    # An older plan exists only for those who were customers when it was made.
    customer_since = baskets.day[baskets.start[baskets.owners(fresh)]]
    targets = {age: fresh[customer_since < baskets.day[fresh] - age] for age in PLAN_AGES}

    planned = {}
    for name in names:
        log.info(f"Replaying {name}.")
        planned[name] = replay_nights(name, history, targets, device, settings.seed, progress)
    results = [
        {"plan_age": age} | row
        for age, chosen in targets.items()
        for row in compare(
            baskets, len(history.items), chosen, {n: planned[n][age] for n in names}, against
        )
    ]
    period = {"first_day": str(day_date(first)), "last_day": str(day_date(last))}
    return period | {"models": names, "against": against, "results": results}
