"""The planned basket's size, the completion of a cart, and the forecast of the next visit.

python -m benchmarks.planner FOLDER --start 2001-02-15
"""

import argparse
from collections.abc import Iterator
from dataclasses import replace
from datetime import date
from pathlib import Path

import numpy as np

from benchmarks.data import load_history
from benchmarks.peers import fitted
from benchmarks.tables import print_table
from int2ba.data.days import day_number
from int2ba.data.history import History
from int2ba.data.targets import Targets
from int2ba.evaluation.metrics import f1
from int2ba.evaluation.replay import replay
from int2ba.models.interface import Model
from int2ba.models.next_visit import NextVisits
from int2ba.planning.calibration import Traits, basket_f1
from int2ba.planning.plans import RANKS
from int2ba.training.holdout import last_training_day

Row = tuple[str, float, str, float]


def basket_size(model: Model, history: History, held_out: Targets, targets: Targets) -> Row:
    calibration = replay(model, history, held_out).calibration()
    judged = replay(model, history, targets)
    hit, sizes = judged.hit, targets.sizes
    planned = calibration.basket_size(judged.probability(calibration), Traits.of(targets.queries))
    best, size = max((float(f1(hit, sizes, k).mean()), k) for k in range(1, RANKS + 1))
    return (
        "Basket F1",
        float(basket_f1(hit, sizes, planned).mean()),
        f"best fixed size ({size})",
        best,
    )


def cart_completion(model: Model, history: History, targets: Targets) -> Row:
    told = targets.where(targets.sizes > 1).with_carts(0.5, np.random.default_rng(0))
    untold = replace(told, queries=replace(told.queries, carts=None, excluded=told.queries.carts))
    ours, theirs = (float(replay(model, history, t).recall_at_10().mean()) for t in (told, untold))
    return "Recall@10 given half the basket", ours, "cart merely removed", theirs


def next_visit(history: History, days: range) -> list[Row]:
    everything, errors = history.baskets, []
    for day in days:
        known = everything.only(everything.day < day)
        is_customer = np.diff(known.start) > 0
        known = known._replace(start=np.unique(known.start))
        came = np.diff(everything.only((everything.day >= day) & (everything.day < day + 7)).start)
        spans = day - known.day[known.start[:-1]], day - known.day.min()
        rates = [1 - (1 - np.diff(known.start) / span) ** 7 for span in spans]
        chances = np.array(
            [NextVisits(known, history.sales.open_days(day)).outlook().within_week, *rates]
        )
        errors.append(((chances - (came[is_customer] > 0)) ** 2).mean(axis=1))
    ours, *theirs = np.mean(errors, axis=0).tolist()
    rivals = "own rate since the first visit", "own rate over all the data"
    return [
        ("Brier score, visit within 7 days", ours, *r) for r in zip(rivals, theirs, strict=True)
    ]


def rows(history: History, first: int) -> Iterator[Row]:
    yield from next_visit(history, range(first, first + 8))
    through = last_training_day(history, first)
    model, targets = (
        fitted("int2ba", history, through),
        Targets.of_days(history.baskets, first, first + 13),
    )
    yield basket_size(
        model, history, Targets.of_days(history.baskets, through + 1, first - 1), targets
    )
    yield cart_completion(model, history, targets)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--start", type=date.fromisoformat, required=True)
    arguments = parser.parse_args()
    measured = rows(load_history(arguments.folder), day_number(arguments.start))
    print_table(["Measure", "Int2Ba", "Rival", "Rival's"], measured)
