from math import log, sqrt

import numpy as np

from int2ba.features.records import records
from int2ba.features.rhythm import LONGEST_WAIT, ROW, Clock, rhythms
from tests.features.tiny import assert_worked, on, shop_of

# Today is day 30, and every day was open. a has waited 7, 11 and 5 days, and has been away for 5.
SHOP = shop_of(
    *(("daily", number, "bread") for number in range(30)),
    ("a", 2, "milk"),
    ("a", 9, "milk"),
    ("a", 20, "milk tea"),
    ("a", 25, "milk tea jam"),
    ("once", 12, "milk"),
)
DAY_2, DAY_9, DAY_20, DAY_25 = (0.5 ** (ago / 120) for ago in (28, 21, 10, 5))
ALL_DAYS = DAY_2 + DAY_9 + DAY_20 + DAY_25
HALVING_IN_7 = 0.5 ** (28 / 7) + 0.5 ** (21 / 7) + 0.5 ** (10 / 7) + 0.5 ** (5 / 7)
HALVING_IN_30 = 0.5 ** (28 / 30) + 0.5 ** (21 / 30) + 0.5 ** (10 / 30) + 0.5 ** (5 / 30)
RATE, WAIT = 4 / (sqrt(28 * 30) + 14), (7 + 11 + 5 + 10) / 4
WEEK = np.array([DAY_2 + DAY_9, 0, DAY_25, 0, DAY_20, 0, 0])  # from today's weekday
ENDED = np.array([1, 0, 1, 0, 0, 0, 1, *[0] * 21])  # waits of 5, 6, 7, ... days
LASTED = np.array([3, 2, 2, 1, 1, 1, 1, *[0] * 21])  # waits of at least those
A = {
    "own_rate": log(RATE),
    "rate_7": log(30 * HALVING_IN_7 / (7 * (1 - 0.5 ** (30 / 7))) + 0.1),
    "rate_30": log(30 * HALVING_IN_30 / (30 * (1 - 0.5 ** (30 / 30))) + 0.1),
    "rate_120": log(30 * ALL_DAYS / (120 * (1 - 0.5 ** (30 / 120))) + 0.1),
    "rate_ever": log(30 * 4 / 30),
    "known_for": 3 * 28 / 30,
    "away": log(5),
    "usual_wait": log(WAIT),
    "wait_spread": ((WAIT - 7) + (11 - WAIT) + (WAIT - 5)) / (4 * WAIT),
    "last_lines": log(3),
    "mean_lines": log(7 / 4),
    "last_wait": log(1 + 5),
    "on_weekday": np.tile(np.log((7 * WEEK + 4) / (ALL_DAYS + 4)), 4),
    "waits_ended": np.log((ENDED / RATE + 4) / (LASTED + 4)),
}
ONCE = {"came_once": 1, "usual_wait": log(10)}
BY_HAND = ONCE | A


def rhythm_of(history, user, today, tick):
    clock = Clock.of(history.baskets, history.sales.open_days(on(today)))
    customers = np.array([history.customers.find(user)])
    matrix, wait = rhythms(history.baskets, clock, customers, np.array([tick]))
    return records(matrix, ROW)[0], wait[0]


def test_by_hand():
    assert_worked(rhythm_of(SHOP, "a", 30, 30)[0], A | {"came_once": 0})
    assert_worked(rhythm_of(SHOP, "once", 30, 30)[0], ONCE)


def test_an_earlier_day_sees_only_earlier_visits_and_gives_the_wait_for_the_next():
    row, wait = rhythm_of(SHOP, "a", 30, 16)
    assert_worked(row, {"away": log(16 - 9), "rate_ever": log(30 * 2 / 16), "last_lines": 0})
    assert (wait, rhythm_of(SHOP, "a", 30, 26)[1]) == (20 - 16, LONGEST_WAIT)


def test_a_closure_is_no_time_away():
    days = [*range(10), *range(15, 20)]
    usual = [(f"c{n}", number, "milk") for n in range(20) for number in days]
    row, _ = rhythm_of(shop_of(*usual, ("a", 9, "tea")), "a", 20, len(days))
    assert_worked(row, {"away": log(20 - 9 - 5)})
