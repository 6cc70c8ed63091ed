"""What a customer spends on a visit, and how their absence compares with their own rhythm."""

from typing import NamedTuple

import numpy as np

from int2ba.compute.arrays import Flags, Floats, Ints, compiled
from int2ba.data.baskets import Baskets
from int2ba.features.rhythm import Clock

HALF_LIFE = 180  # open days
IMAGINED = 0.3  # baskets of the shop's middling amount
FEWEST_VISITS, WAITS, LONG_WAITS = 3, 3, 0.95
SHORTEST_LAPSE = 10  # open days
WEEKS_IN_A_YEAR = 52


class Spending(NamedTuple):
    """Each is (customers,), as of some open day."""

    usual: Floats  # on a visit, later ones counting more
    latest: Floats
    later_visits: Floats  # on that day and in some open days after it
    later_spend: Floats


def amounts_to_go_by(baskets: Baskets) -> Floats:
    """(baskets,) An outsize one, such as a test order, says nothing of what they will spend."""
    return baskets.amounts(baskets.largest_ordinary())


@compiled
def spending(
    baskets: Baskets,
    tick: Ints,
    paid: Floats,
    unit: float,
    customers: Ints,
    days: Ints,
    ahead: Ints,
) -> Spending:
    """`paid` is (baskets,). The results are in units of the shop's middling amount."""
    usual, latest, visits, spend = np.zeros((4, len(customers)), np.float32)
    for n, customer in enumerate(customers):
        total = weights = 0.0
        last_tick = tick[baskets.start[customer]]
        for basket in range(baskets.start[customer], baskets.start[customer + 1]):
            amount = paid[basket] / unit
            if tick[basket] < days[n]:
                faded = np.exp2((last_tick - tick[basket]) / HALF_LIFE)
                total, weights = faded * total + amount, faded * weights + 1
                latest[n], last_tick = amount, tick[basket]
            elif tick[basket] < days[n] + ahead[n]:
                visits[n] += 1
                spend[n] += amount
        usual[n] = (total + IMAGINED) / (weights + IMAGINED)
    return Spending(usual, latest, visits, spend)


@compiled
def lapses(baskets: Baskets, clock: Clock, paid: Floats) -> tuple[Flags, Floats]:
    """(customers,) whether each is lapsing; and what they spent in four weeks while they came.

    Both go by the year that ends with their latest visit. Someone is lapsing once they have been
    away for WAITS of their mean waits, and for longer than nearly all of their waits. After a year
    they are no longer lapsing but lost.
    """
    count, tick, year = len(baskets.start) - 1, clock.tick, WEEKS_IN_A_YEAR * clock.weekdays
    is_lapsing, usual = np.zeros(count, np.bool_), np.zeros(count)
    for customer in range(count):
        first = baskets.start[customer]
        end = first + np.searchsorted(tick[first : baskets.start[customer + 1]], clock.today)
        if end == first:
            continue
        first += np.searchsorted(tick[first:end], tick[end - 1] - year)
        away, span, waits = (
            clock.today - tick[end - 1],
            tick[end - 1] - tick[first],
            end - first - 1,
        )
        if waits + 1 < FEWEST_VISITS:
            usual[customer] = np.nan
            continue
        longer = 0
        for basket in range(first + 1, end):
            longer += tick[basket] - tick[basket - 1] >= away
        is_unusual = away > max(WAITS * span / waits, SHORTEST_LAPSE)
        is_lapsing[customer] = is_unusual and longer <= (1 - LONG_WAITS) * waits and away <= year
        usual[customer] = paid[first:end].sum() / max((span + span / waits) / clock.weekdays / 4, 1)
    return is_lapsing, usual
