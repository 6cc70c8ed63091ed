"""When a customer tends to come, for the next-visit model.

Every length of time here is in open days, so a closure makes nobody look lapsed. Counts are rates
over the days that the data covers, so that they mean the same as it grows.
"""

from typing import NamedTuple, Self

import numpy as np

from int2ba.compute.arrays import Floats, Ints, compiled
from int2ba.data.baskets import Baskets
from int2ba.data.open_days import OpenDays
from int2ba.features.records import Real, Records, record, records

FEATURES = {
    "own_rate": "log of their visits a day, over the geometric mean of their time and the shop's",
    "rate_7": "log of their visits in 30 days, each halving in 7 days",
    "rate_30": "log of their visits in 30 days, each halving in 30 days",
    "rate_120": "log of their visits in 30 days, each halving in 120 days",
    "rate_ever": "log of their visits in 30 days, over all the shop's time",
    "known_for": "3 × the share of the shop's time that has passed since their first visit",
    "away": "log of the days since their last visit",
    "usual_wait": "log of the mean of their waits between visits, with one more of 10 days",
    "wait_spread": "how far their waits lie from that mean, summed, over visits × that mean",
    "came_once": "1 if they have had only one visit",
    "last_lines": "log of the size of their latest basket",
    "mean_lines": "log of the mean size of their baskets",
    "last_wait": "log1p of the days between their last two visits; 0 with only one",
}
# Each of these has a value for today and for every later day within HORIZON.
BY_DAY = {
    "on_weekday": "log of their visits on that weekday over an even part, halving in 120 days",
    "waits_ended": "log of the share of their waits this long that ended there, over their rate",
}
HORIZON = 28
LONGEST_WAIT = 365  # in calendar days
LONGEST_FADE = 2000  # days, after which a visit counts for next to nothing
ROW = np.dtype(
    (np.record, [*record(FEATURES).descr, *((name, np.float32, HORIZON) for name in BY_DAY)])
)


class Clock(NamedTuple):
    """Time in open days, numbered from the shop's first."""

    tick: Ints  # (baskets,) one on a closed day goes with the open day before it
    past: Ints  # the open days before today
    weekday: Ints  # of each open day, to HORIZON after today
    weekdays: int  # how many are open
    today: int

    @classmethod
    def of(cls, baskets: Baskets, days: OpenDays) -> Self:
        past = days.past_in_full
        first = int(baskets.day.min(initial=days.today))
        day = np.arange(first, baskets.day.max(initial=first) + 1)
        tick = np.maximum(np.searchsorted(past, day, side="right") - 1, 0).astype(np.int32)
        tick[day >= days.today] = len(past) + LONGEST_WAIT  # not known yet
        return cls(
            tick[baskets.day - first],
            past,
            np.append(past, np.resize(days.coming(LONGEST_WAIT + 1), HORIZON)) % 7,
            int(days.open_weekdays.sum()),
            len(past),
        )


def rhythms(baskets: Baskets, clock: Clock, customers: Ints, days: Ints) -> tuple[Floats, Ints]:
    """(customers, FEATURES + BY_DAY × HORIZON) from each one's visits before that day, of which
    there must be one; and the wait for their next, or LONGEST_WAIT if there is none."""
    matrix = np.zeros((len(customers), len(FEATURES) + len(BY_DAY) * HORIZON), np.float32)
    return matrix, _fill(baskets, clock, customers, days, records(matrix, ROW))


@compiled
def _fill(baskets: Baskets, clock: Clock, customers: Ints, days: Ints, rows: Records) -> Ints:
    tick, wait = clock.tick, np.full(len(customers), LONGEST_WAIT, np.int64)
    fade_7, fade_30, fade_120 = _fading(7.0), _fading(30.0), _fading(120.0)
    by_weekday, weekday_lift = np.empty(7, np.float32), np.empty(7, np.float32)
    ended = np.empty(HORIZON, np.float32)  # waits, by how much longer than the present one
    for n in range(len(customers)):
        first, stop = baskets.start[customers[n]], baskets.start[customers[n] + 1]
        today, row = days[n], rows[n]
        end = first + np.searchsorted(tick[first:stop], today)
        if end < stop:
            wait[n] = tick[end] - today
        count, known_for, away = end - first, today - tick[first], today - tick[end - 1]
        usual_wait = (tick[end - 1] - tick[first] + 10) / count

        by_weekday[:], ended[:] = 0, 0
        days_7 = days_30 = days_120 = np.float32(0)
        spread = lasted = 0.0
        for basket in range(first, end):
            ago = min(today - tick[basket], LONGEST_FADE)
            days_7 = np.float32(days_7 + fade_7[ago])
            days_30 = np.float32(days_30 + fade_30[ago])
            days_120 = np.float32(days_120 + fade_120[ago])
            by_weekday[baskets.day[basket] % 7] += fade_120[ago]
            if basket > first:
                length = tick[basket] - tick[basket - 1]
                spread += abs(length - usual_wait)
                lasted += length >= away
                if 0 <= length - away < HORIZON:
                    ended[length - away] += 1

        rate = min(count / (np.sqrt(known_for * today) + 14), 0.99)  # visits can share a tick
        row.own_rate, row.rate_ever = np.log(rate), np.log(30 * count / today)
        row.rate_7 = _log_rate(days_7, 7.0, today)
        row.rate_30 = _log_rate(days_30, 30.0, today)
        row.rate_120 = _log_rate(days_120, 120.0, today)
        row.known_for, row.away = 3 * known_for / today, np.log(away)
        row.usual_wait, row.wait_spread = np.log(usual_wait), spread / (count * usual_wait)
        row.came_once = count == 1
        row.last_lines = np.log(baskets.line_start[end] - baskets.line_start[end - 1])
        row.mean_lines = np.log((baskets.line_start[end] - baskets.line_start[first]) / count)
        row.last_wait = np.log1p(tick[end - 1] - tick[end - 2]) if count > 1 else 0
        for weekday in range(7):
            weekday_lift[weekday] = np.log(
                (clock.weekdays * by_weekday[weekday] + 4) / (days_120 + 4)
            )
        for ahead in range(HORIZON):
            row.on_weekday[ahead] = weekday_lift[clock.weekday[today + ahead]]
            row.waits_ended[ahead] = np.log((ended[ahead] / rate + 4) / (lasted + 4))
            lasted -= ended[ahead]
    return wait


@compiled
def _fading(half_life: float) -> Floats:
    """What a visit counts for after 0, 1, ... days."""
    return 0.5 ** (np.arange(LONGEST_FADE + 1.0) / half_life)


@compiled
def _log_rate(visits: Real, half_life: float, covered: int) -> float:
    exposure = half_life * (1 - 0.5 ** (covered / half_life))
    return np.log(30 * visits / exposure + 0.1)
