"""What today's sales so far are worth to the customers who come later that day.

    python -m benchmarks.refresh FOLDER@FIRST_DAY... [--days 14]

The data has no times of day, so each day's customers come in a random order, with a refresh after
each of PARTS. A model is fitted once, before the first day.
"""

import argparse
from pathlib import Path

import numpy as np

from benchmarks.data import load_history
from benchmarks.peers import fitted
from benchmarks.tables import print_table
from int2ba.data.days import day_of
from int2ba.data.history import History
from int2ba.data.targets import Targets
from int2ba.evaluation.metrics import ndcg
from int2ba.evaluation.replay import replay
from int2ba.evaluation.so_far import so_far
from int2ba.models.interface import Model
from int2ba.planning.planner import BasketPlanner
from int2ba.training.holdout import last_training_day

PARTS = 6


def with_and_without(model: Model, history: History, first: int, days: int) -> list[float]:
    baskets, random, found = history.baskets, np.random.default_rng(0), []
    held_out = Targets.of_days(baskets, last_training_day(history, first) + 1, first - 1)
    calibration = replay(model, history, held_out).calibration()
    for day in range(first, first + days):
        visits = Targets.of_days(baskets, day, day)
        order = random.permutation(len(visits))
        night = BasketPlanner(history, day, model, calibration)
        for number, rows in enumerate(filter(len, np.array_split(order, PARTS))):
            earlier, later = visits.take(order[: np.argmax(order == rows[0])]), visits.take(rows)
            news = so_far(night, earlier.customer, earlier.bought) if number else None
            fresh = BasketPlanner(history, day, model, calibration, so_far=news)
            hits = (later.hits(one.chances(later.queries, 10)[0].item) for one in (night, fresh))
            found.append([ndcg(hit, later.sizes, 10) for hit in hits])
    without, refreshed = np.hstack(found).mean(axis=1).tolist()
    return [without, refreshed, refreshed / without]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shops", nargs="+")
    parser.add_argument("--days", type=int, default=14)
    arguments = parser.parse_args()

    def row(shop: str) -> list[object]:
        folder, _, start = shop.partition("@")
        history, first = load_history(Path(folder)), day_of(start)
        model = fitted("int2ba", history, last_training_day(history, first))
        return [Path(folder).name, *with_and_without(model, history, first, arguments.days)]

    print_table(["Shop", "NDCG@10 of the night's", "Refreshed", "Ratio"], map(row, arguments.shops))
