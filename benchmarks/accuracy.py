"""Each day's baskets against the plans of the night before, for our models and the peers.

    python -m benchmarks.accuracy FOLDER --start 2001-02-15

A learned model is fitted once, before the first night, and gets fresh history each night.
"""

import argparse
import time
from datetime import date
from pathlib import Path

import numpy as np

from benchmarks.data import load_history
from benchmarks.peers import fitted
from benchmarks.tables import print_table
from int2ba.data.days import day_number
from int2ba.data.targets import Targets
from int2ba.evaluation.metrics import f1, ndcg, recall
from int2ba.evaluation.replay import replay
from int2ba.training.holdout import last_training_day

MODELS = "int2ba lightgbm trend buy-again tifu-knn popular int2ba-paper anam als"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--start", type=date.fromisoformat, required=True)
    parser.add_argument("--models", nargs="+", default=MODELS.split())
    parser.add_argument("--seeds", type=int, default=1)
    arguments = parser.parse_args()
    history, first = load_history(arguments.folder), day_number(arguments.start)
    targets = Targets.of_days(history.baskets, first, first + 13)

    def figures(name: str, seed: int) -> list[float]:
        started = time.perf_counter()
        model = fitted(name, history, last_training_day(history, first), seed)
        seconds = time.perf_counter() - started
        hit, sizes = replay(model, history, targets).hit, targets.sizes
        measures = ((ndcg, 10), (recall, 10), (recall, 20), (f1, 5))
        return [*(float(measure(hit, sizes, k).mean()) for measure, k in measures), seconds]

    def row(name: str) -> list[object]:
        runs = np.array([figures(name, seed) for seed in range(arguments.seeds)])
        *means, seconds = runs.mean(axis=0).tolist()
        return [name, *means, float(np.ptp(runs[:, 0])), round(seconds)]

    header = ["Model", "NDCG@10", "Recall@10", "Recall@20", "F1@5", "NDCG range", "Fit s"]
    print_table(header, map(row, arguments.models))


if __name__ == "__main__":
    main()
