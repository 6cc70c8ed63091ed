"""Each intention's course in a customer's baskets, which the chains read, and their verdict."""

from typing import NamedTuple

import numpy as np

from int2ba.compute.arrays import Flags, Floats, Ints, compiled
from int2ba.data.baskets import Baskets, Visits
from int2ba.features.meanings import Meanings
from int2ba.features.past import halved

FEATURES = {
    "intention_chance": "30 × the chains' chance that the basket serves the item's intention",
}
STEPS = 3  # latest baskets that the chains walk through
LONGEST = 100  # baskets that are read
COURSE = {
    "held": "their baskets that served the intention, each halving in 90 days",
    "missed": "the same for those that did not",
    "days_since": "days since the latest that did; 0 with none",
    "due": "days_since over the mean days between those baskets; 0 with fewer than two",
    "in_demand": "30 × the intention's share of the shop's lines",
}
HELD, MISSED, DAYS_SINCE, DUE, IN_DEMAND = range(len(COURSE))


class Courses(NamedTuple):
    """All values are after log1p."""

    whole: Floats  # (visits, intentions, COURSE)
    steps: Floats  # (visits, STEPS, intentions, 3) its lines, all lines, and the days since
    real: Flags  # (visits, STEPS) False before a customer's first basket


def courses(
    baskets: Baskets, visits: Visits, day: Ints, meanings: Meanings, demand: Floats
) -> Courses:
    """`demand` has each intention's share of the shop's lines."""
    count, intentions = len(visits.first), meanings.intentions
    whole = np.zeros((count, intentions, len(COURSE)), np.float32)
    steps = np.zeros((count, STEPS, intentions, 3), np.float32)
    _follow(baskets, visits, day.astype(np.int32), meanings, whole, steps)
    whole[..., IN_DEMAND] = 30 * demand
    real = (visits.end - visits.first)[:, None] >= np.arange(STEPS, 0, -1)
    return Courses(np.log(whole + 1), np.log(steps + 1), real)


@compiled
def _follow(
    baskets: Baskets, visits: Visits, day: Ints, meanings: Meanings, whole: Floats, steps: Floats
) -> None:
    lines = np.zeros(meanings.intentions + 1, np.float32)
    times, first_ago = np.empty_like(lines), np.empty_like(lines)
    for visit in range(len(visits.first)):
        end, course = visits.end[visit], whole[visit]
        times[:] = 0
        for basket in range(max(visits.first[visit], end - LONGEST), end):
            first, last = baskets.line_start[basket], baskets.line_start[basket + 1]
            ago, step = max(day[visit] - baskets.day[basket], 0.5), STEPS - (end - basket)
            weight = halved(ago / 90)
            lines[:] = 0
            for line in range(first, last):
                lines[meanings.intention[baskets.item[line]]] += 1
            for n in range(meanings.intentions):
                held = lines[n + 1] > 0
                course[n, HELD] += weight * held
                course[n, MISSED] += weight * (not held)
                course[n, DAYS_SINCE] = ago if held else course[n, DAYS_SINCE]
                first_ago[n] = first_ago[n] if times[n] else ago
                times[n] += held
                if step >= 0:
                    action = steps[visit, step, n]
                    action[0], action[1], action[2] = lines[n + 1], last - first, ago
        for n in range(meanings.intentions):
            if times[n] > 1:
                course[n, DUE] = (
                    course[n, DAYS_SINCE] * (times[n] - 1) / (first_ago[n] - course[n, DAYS_SINCE])
                )
