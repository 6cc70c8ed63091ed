"""Each day's baskets against the plans of the night before, in whole shops and small cuts of them.

    python -m benchmarks.accuracy FOLDER[@FIRST_DAY]... [--validation] [--models NAME...]

A shop is judged on 14 days, its last by default. A cut is judged on 28 that end with those. A
learned model is fitted once, before the first night, and gets fresh history each night.
"""

import argparse
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.data import cut, load_history
from benchmarks.peers import fitted
from benchmarks.questions import Questions
from benchmarks.tables import print_table
from int2ba.data.days import day_of
from int2ba.data.history import History
from int2ba.models.registry import DEFAULT
from int2ba.training.holdout import last_training_day

MODELS = f"{DEFAULT} trend buy-again"
DAYS, DAYS_OF_A_CUT = 14, 28
IN_A_CUT = 400  # returning customers' baskets in its 28 days, roughly
HEADER = ["NDCG@10", "Recall@10", "One basket", "New items", "Guest's cart", "Unsold items"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shops", nargs="+")
    parser.add_argument("--validation", action="store_true", help="judge the days before instead")
    parser.add_argument("--models", nargs="+", default=MODELS.split())
    parser.add_argument("--seeds", type=int, default=1)
    parser.add_argument("--cuts", type=int, default=3, help="of each shop; their mean is shown")
    arguments = parser.parse_args()

    def rows(label: str, shops: list[History], last: int, days: int) -> Iterator[list[object]]:
        last -= days * arguments.validation
        first = last - days + 1
        asked = [(shop, Questions(shop, first, last)) for shop in shops]
        baskets = sum(len(questions.visits) for _, questions in asked)
        for name in arguments.models if shops else ():
            answers = [
                questions.answered_by(fitted(name, shop, last_training_day(shop, first), seed))
                for shop, questions in asked
                for seed in range(arguments.seeds)
            ]
            known = ([a[column] for a in answers if not np.isnan(a[column])] for column in HEADER)
            yield [label, baskets, name, *(float(np.mean(some)) if some else "" for some in known)]

    def table() -> Iterator[list[object]]:
        for folder, _, start in (shop.partition("@") for shop in arguments.shops):
            history, label = load_history(Path(folder)), Path(folder).name
            last = day_of(start) + DAYS - 1 if start else int(history.baskets.day.max())
            yield from rows(label, [history], last, DAYS)
            share = IN_A_CUT / len(history.baskets.returning(last - DAYS_OF_A_CUT + 1, last))
            customers, random = int(share * len(history.customers)), np.random.default_rng(0)
            cuts = [cut(history, customers, random) for _ in range(arguments.cuts)]
            yield from rows(f"{customers:,} of its customers", cuts, last, DAYS_OF_A_CUT)

    print_table(["Shop", "Baskets", "Model", *HEADER], table())


if __name__ == "__main__":
    main()
