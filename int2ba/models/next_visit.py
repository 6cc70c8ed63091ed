"""When each customer is likely to come back: the chance of a first visit on each open day.

Every length of time here is in open days, so a closure makes nobody look lapsed.
"""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from int2ba.compute.arrays import Floats, Ints, compiled
from int2ba.compute.blocks import blocks, in_parallel
from int2ba.data.baskets import Baskets
from int2ba.data.open_days import OpenDays
from int2ba.training.loop import falling, train_loop

HORIZON = 28  # days with a chance of their own; later days get the mean of the last week
LONGEST_WAIT = 365  # in calendar days
HALF_LIVES = (7.0, 30.0, 120.0)
LONGEST_FADE = 2000  # days, after which a visit counts for next to nothing
EXAMPLES = 50_000
EXAMPLE_DAYS = 120
FEWEST_EXAMPLES = 500
BATCH, RATE = 512, 0.03
FORECAST_AT_ONCE = 16_384
FEWEST_STEPS = 80
FEATURES = 13


class Outlook(NamedTuple):
    within_week: Floats  # the chance of a visit today or in the next six days
    days_to_visit: Ints  # by when a visit is as likely as not; -1 if not within LONGEST_WAIT


class Hazards(nn.Module):
    """A correction to the customer's own rate of visits, so with no training it is that rate."""

    def __init__(self) -> None:
        super().__init__()
        self.hidden = nn.Linear(FEATURES, 32)
        self.by_day = nn.Parameter(torch.zeros(HORIZON, 32))
        self.trust = nn.Parameter(torch.zeros(2))

    def forward(self, rhythm: Tensor) -> Tensor:
        """(n, FEATURES + 2 * HORIZON) -> (n, HORIZON) log-odds of a visit, if none came before."""
        features, weekdays, gaps = rhythm.split([FEATURES, HORIZON, HORIZON], dim=1)
        own_rate = features[:, :1] - torch.log1p(-features[:, :1].exp())
        correction = functional.silu(self.hidden(features / 3)) @ self.by_day.T
        habit = self.trust[0] * weekdays + self.trust[1] * gaps
        return own_rate + correction + habit


class Clock(NamedTuple):
    """Time in open days, numbered from the shop's first."""

    tick: Ints  # (baskets,) one on a closed day goes with the open day before it
    weekday: Ints  # of each open day, to HORIZON after today
    weekdays: int  # how many are open
    today: int


def outlook(baskets: Baskets, days: OpenDays, seed: int = 0) -> Outlook:
    """For every customer. It is learned afresh from how earlier waits ended."""
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        net = Hazards()
    past, coming = days.past_in_full, days.coming(LONGEST_WAIT + 1)
    clock = Clock(
        np.maximum(np.searchsorted(past, baskets.day, side="right") - 1, 0),
        np.append(past, np.resize(coming, HORIZON)) % 7,
        int(days.open_weekdays.sum()),
        len(past),
    )
    _learn(net, baskets, clock, np.random.default_rng(seed))

    def forecast(rows: slice) -> Outlook:
        customers = np.arange(rows.start, rows.stop)
        rhythm, _ = _rhythms(baskets, clock, customers, np.full_like(customers, clock.today))
        return _outlook(net, rhythm, coming - days.today)

    parts = in_parallel(forecast, blocks(len(baskets.start) - 1, FORECAST_AT_ONCE))
    return Outlook._make(np.concatenate(column) for column in zip(*parts, strict=True))


def _outlook(net: Hazards, rhythm: Floats, ahead: Ints) -> Outlook:
    """`ahead` has the days from today to each coming open day."""
    with torch.no_grad():
        log_stay = functional.logsigmoid(-net(torch.from_numpy(rhythm))).numpy()
    log_away, half = log_stay.cumsum(axis=1), np.log(0.5)
    beyond = np.ceil((half - log_away[:, -1]) / np.minimum(log_stay[:, -7:].mean(axis=1), -1e-9))
    ticks = np.where(log_away[:, -1] <= half, (log_away > half).sum(axis=1), HORIZON - 1 + beyond)
    return Outlook(
        1 - np.exp(log_stay[:, : np.count_nonzero(ahead < 7)].sum(axis=1)),
        np.append(ahead, -1).astype(np.int32)[np.minimum(ticks, len(ahead)).astype(np.int64)],
    )


def _learn(net: Hazards, baskets: Baskets, clock: Clock, random: np.random.Generator) -> None:
    customers, today = len(baskets.start) - 1, clock.today
    count = min(EXAMPLES, 20 * customers)
    customer = random.integers(customers, size=count)
    day = today - 1 - (EXAMPLE_DAYS * random.random(count) ** 2).astype(np.int64)  # mostly recent
    known = clock.tick[baskets.start[customer]] < day
    if known.sum() < FEWEST_EXAMPLES:
        return
    rhythm, wait = (
        torch.from_numpy(a) for a in _rhythms(baskets, clock, customer[known], day[known])
    )
    ahead = torch.arange(HORIZON)
    # A day counts up to the next visit, and only if it has already happened.
    watched = (
        (ahead <= wait[:, None]) & (ahead < torch.from_numpy(today - day[known])[:, None])
    ).float()
    visited = (ahead == wait[:, None]).float()

    def loss(batch: Ints) -> Tensor:
        rows = torch.from_numpy(batch)
        known, came, counts = (table.index_select(0, rows) for table in (rhythm, visited, watched))
        return functional.binary_cross_entropy_with_logits(net(known), came, counts)

    steps = max(3 * len(wait) // BATCH, FEWEST_STEPS)
    train_loop(net, loss, random.integers(len(wait), size=(steps, BATCH)), falling(RATE, steps))


@compiled
def _rhythms(baskets: Baskets, clock: Clock, customers: Ints, days: Ints) -> tuple[Floats, Ints]:
    """Each customer's visits before that day, described; and the wait for their next one."""
    rhythm = np.zeros((len(customers), FEATURES + 2 * HORIZON), np.float32)
    wait = np.full(len(customers), LONGEST_WAIT, np.int64)
    faded = 0.5 ** (np.arange(LONGEST_FADE + 1.0)[:, None] / np.array(HALF_LIVES))
    tick, weekdays = clock.tick, np.empty(7, np.float32)
    for row in range(len(customers)):
        first, stop = baskets.start[customers[row]], baskets.start[customers[row] + 1]
        today, out = days[row], rhythm[row]
        on_weekday, ended = out[FEATURES : FEATURES + HORIZON], out[FEATURES + HORIZON :]
        weekdays[:] = 0
        end = first + np.searchsorted(tick[first:stop], today)
        if end < stop:
            wait[row] = tick[end] - today
        count, known_for = end - first, today - tick[first]
        away, spread, lasted = today - tick[end - 1], 0.0, 0.0
        gap = (tick[end - 1] - tick[first] + 10) / count
        for basket in range(first, end):
            ago = today - tick[basket]
            for n in range(len(HALF_LIVES)):
                out[1 + n] += faded[min(ago, LONGEST_FADE), n]
            weekdays[baskets.day[basket] % 7] += faded[min(ago, LONGEST_FADE), -1]
            if basket > first:
                length = tick[basket] - tick[basket - 1]
                spread += abs(length - gap)
                lasted += length >= away
                if 0 <= length - away < HORIZON:
                    ended[length - away] += 1
        weekdays[:] = np.log((clock.weekdays * weekdays + 4) / (out[3] + 4))
        rate = min(count / (np.sqrt(known_for * today) + 14), 0.99)  # visits can share a tick
        for ahead in range(HORIZON):  # of their waits that lasted this long, how many ended here
            on_weekday[ahead] = weekdays[clock.weekday[today + ahead]]
            ending = ended[ahead]
            ended[ahead] = np.log((ending / rate + 4) / (lasted + 4))
            lasted -= ending
        out[0] = np.log(rate)
        # As rates over the days that the data covers, so that they mean the same as it grows.
        covered = today
        for n in range(len(HALF_LIVES)):
            exposure = HALF_LIVES[n] * (1 - 0.5 ** (covered / HALF_LIVES[n]))
            out[1 + n] = np.log(30 * out[1 + n] / exposure + 0.1)
        out[4], out[5], out[6] = np.log(30 * count / covered), 3 * known_for / covered, np.log(away)
        out[7], out[8], out[9] = np.log(gap), spread / (count * gap), count == 1
        out[10] = np.log(baskets.line_start[end] - baskets.line_start[end - 1])
        out[11] = np.log((baskets.line_start[end] - baskets.line_start[first]) / count)
        out[12] = np.log1p(tick[end - 1] - tick[end - 2]) if count > 1 else 0
    return rhythm, wait
