"""`impact` over many random control groups, on a shop's last days, in which no campaign differed.

    python -m benchmarks.impact FOLDER... [--groups 200] [--days 28] [--share 0.1]

Then a gain is planted: the rest pay more for each visit; or, which is less even, each of the
group's visits is dropped by chance, so that the rest make as many more.
"""

import argparse
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.data import load_history
from benchmarks.tables import print_table
from int2ba.compute.arrays import Flags, row_numbers
from int2ba.data.history import History
from int2ba.report.impact import compared
from int2ba.store.control import in_control
from int2ba.store.stage_results import Control

PLANTED = 0.1


def dearer(history: History, aside: Flags, start: int, _: np.random.Generator) -> History:
    baskets = history.baskets
    raised = ~aside[row_numbers(baskets.start)] & (baskets.day >= start)
    price = baskets.price * np.repeat(1 + np.float32(PLANTED) * raised, np.diff(baskets.line_start))
    return replace(history, baskets=baskets._replace(price=price))


def oftener(history: History, aside: Flags, start: int, random: np.random.Generator) -> History:
    baskets = history.baskets
    lost = aside[row_numbers(baskets.start)] & (baskets.day >= start)
    lost &= random.random(len(lost)) > 1 / (1 + PLANTED)
    lost[baskets.start[:-1]] = False
    return replace(history, baskets=baskets.only(~lost))


def rows(folder: Path, groups: int, days: int, share: float) -> Iterator[list[object]]:
    history, random = load_history(folder), np.random.default_rng(0)
    end = int(history.baskets.day.max()) + 1
    start, ids = end - days, history.customers.ids
    drawn = [in_control(Control(salt=f"{n}:", share=share), ids) for n in range(groups)]
    for label, plant in (("none", None), ("10% dearer", dearer), ("10% oftener", oftener)):
        found = [
            compared(
                plant(history, aside, start, random) if plant else history,
                aside,
                ~aside,
                start,
                start,
                end,
            )
            for aside in drawn
        ]
        for measure in ("spend", "visits")[: 1 if plant is dearer else 2]:
            if gains := [gain for one in found if (gain := getattr(one, measure))]:
                (lift, low, high, seen), truth = np.array(gains).T, PLANTED * bool(plant)
                holds = (low <= truth) & (truth <= high)
                figures = holds.mean(), np.median(lift), np.median(seen), (low > 0).mean()
                yield [folder.name, label, measure, len(gains), *map(float, figures)]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--groups", type=int, default=200)
    parser.add_argument("--days", type=int, default=28)
    parser.add_argument("--share", type=float, default=0.1)
    given = parser.parse_args()
    header = [
        "Shop",
        "Planted",
        "Of",
        "Groups",
        "Holds the truth",
        "Median lift",
        "Smallest seen",
        "Gain found",
    ]
    print_table(
        header, (r for f in given.folders for r in rows(f, given.groups, given.days, given.share))
    )
