"""How sound the default model's intentions are, judged on each shop's last 28 days.

python -m benchmarks.intentions FOLDER... [--names]
"""

import argparse
from pathlib import Path

import numpy as np
from scipy.optimize import linear_sum_assignment

from benchmarks.data import load_history
from benchmarks.tables import print_table
from int2ba.compute.arrays import Ints, row_numbers
from int2ba.data.history import History
from int2ba.models.default.embedding import Sample, counted
from int2ba.models.default.space import IntentionSpace

DAYS, DRAWS = 28, 20


def lift(start: Ints, kind: Ints, intention: Ints) -> float:
    """How much likelier two lines of different kinds share an intention if they share a basket."""
    random, line = np.random.default_rng(0), np.tile(np.arange(len(kind)), DRAWS)
    basket = row_numbers(start)[line]

    def shared(other: Ints) -> float:
        counts = (kind[line] != kind[other]) & (intention[line] > 0) & (intention[other] > 0)
        return float(np.mean((intention[line] == intention[other])[counts]))

    within = random.integers(start[basket], start[basket + 1])
    return shared(within) / shared(random.permutation(line))


def measured(history: History) -> tuple[list[object], list[str]]:
    baskets, last = history.baskets, int(history.baskets.day.max())
    start, lines = baskets.lines(baskets.ordinary(np.flatnonzero(baskets.day > last - DAYS)))
    item, sample = baskets.item[lines], Sample.of(history, last - DAYS)

    def numbers(space: IntentionSpace) -> Ints:
        return space.numbers(history, space.meanings(history))[item]

    first = IntentionSpace.learned(history, sample, None)
    before = numbers(first)
    after = numbers(IntentionSpace.learned(history, Sample.of(history, last), first))
    one, other = (
        numbers(IntentionSpace.learned(history, sample.where(sample.customer % 2 == half), None))
        for half in (0, 1)
    )
    both = counted(one, other, (int(one.max()) + 1, int(other.max()) + 1)).toarray()[1:, 1:]
    category = history.catalogue.attributes["category"][item]
    figures: list[object] = [
        len(first.filter),
        lift(start, np.where(category > 0, -category, item), before),
        float(np.mean(before > 0)),
        float(np.bincount(before)[1:].max() / len(item)),
        float(np.mean((after == before)[before > 0])),
        float(both[linear_sum_assignment(both, maximize=True)].sum() / both.sum()),
    ]
    return figures, first.titles.names


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--names", action="store_true")
    arguments = parser.parse_args()
    found = {folder.name: measured(load_history(folder)) for folder in arguments.folders}
    header = ["Shop", "Intentions", "Lift", "Covered", "Largest", "Kept", "Halves agree"]
    print_table(header, ([shop, *figures] for shop, (figures, _) in found.items()))
    for shop, (_, names) in found.items() if arguments.names else ():
        print(f"\n{shop}", *names, sep="\n  ")


if __name__ == "__main__":
    main()
