"""When each customer is likely to come back: the chance of a first visit on each open day.

The days within HORIZON have a chance of their own; later days get the mean of the last week.
"""

from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from int2ba.compute.arrays import Floats, Ints
from int2ba.compute.blocks import blocks
from int2ba.compute.cores import in_parallel
from int2ba.data.baskets import Baskets
from int2ba.data.open_days import OpenDays
from int2ba.data.queries import WEEK
from int2ba.data.targets import Targets
from int2ba.features.rhythm import BY_DAY, FEATURES, HORIZON, LONGEST_WAIT, Clock, rhythms
from int2ba.features.spending import amounts_to_go_by
from int2ba.training.loop import falling, train_loop

EXAMPLES = 50_000
EXAMPLE_DAYS = 120
FEWEST_EXAMPLES = 500
BATCH, RATE = 512, 0.03
FORECAST_AT_ONCE = 16_384
FEWEST_STEPS = 80
DRAWN = 3  # past weeks, for each that is kept
LEVEL_HALF_LIFE, IMAGINED_VISITS = 7, 30  # open days
OWN_RATE = list(FEATURES).index("own_rate")


class Outlook(NamedTuple):
    within_week: Floats  # the chance of a visit today or in the next six days
    days_to_visit: Ints  # by when a visit is as likely as not; -1 if not within LONGEST_WAIT


class Hazards(nn.Module):
    """A correction to the customer's own rate of visits, so with no training it is that rate."""

    def __init__(self) -> None:
        super().__init__()
        self.hidden = nn.Linear(len(FEATURES), 32)
        self.by_day = nn.Parameter(torch.zeros(HORIZON, 32))
        self.trust = nn.Parameter(torch.zeros(len(BY_DAY)))
        self.level = 0.0  # how much busier the shop has been of late

    def forward(self, rhythm: Tensor) -> Tensor:
        """Rows of `rhythms` -> (n, HORIZON) log-odds of a visit, if none came before."""
        features, *by_day = rhythm.split([len(FEATURES), *[HORIZON] * len(BY_DAY)], dim=1)
        log_rate = features[:, OWN_RATE, None]
        own_rate = log_rate - torch.log1p(-log_rate.exp())
        correction = functional.silu(self.hidden(features / 3)) @ self.by_day.T
        habit = sum(trust * feature for trust, feature in zip(self.trust, by_day, strict=True))
        return own_rate + correction + habit + self.level


class NextVisits:
    """It is learned afresh, from how the waits before `days.today` ended."""

    def __init__(self, baskets: Baskets, days: OpenDays, seed: int = 0) -> None:
        self.baskets, self.clock = baskets, Clock.of(baskets, days)
        self.coming = days.coming(LONGEST_WAIT + 1) - days.today  # the days to each open one
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(seed)
            self._net = Hazards()
        _learn(self._net, baskets, self.clock, np.random.default_rng(seed))

    @cached_property
    def paid(self) -> Floats:
        return amounts_to_go_by(self.baskets)

    def outlook(self, customers: Ints | None = None) -> Outlook:
        """From today, for those who have been here before. By default everyone has."""
        asked = np.arange(len(self.baskets.start) - 1) if customers is None else customers

        def forecast(rows: slice) -> Outlook:
            today = np.full_like(asked[rows], self.clock.today)
            return _outlook(self._log_stay(asked[rows], today), self.coming)

        parts = in_parallel(forecast, blocks(len(asked), FORECAST_AT_ONCE))
        return Outlook._make(np.concatenate(column) for column in zip(*parts, strict=True))

    def past_weeks(self, days: Ints, most: int, random: np.random.Generator) -> Targets:
        """Up to `most` customers' weeks from these days, with the chance that each had of a visit.

        Those who were likelier to come are drawn more often, since they have more to teach.
        """
        baskets, (tick, past, *_) = self.baskets, self.clock
        customers = len(baskets.start) - 1
        pairs = customers * len(days)
        place, customer = np.divmod(
            random.choice(pairs, min(pairs, DRAWN * most), False), customers
        )
        today, end = (np.searchsorted(past, days + later)[place] for later in (0, WEEK))
        known = (tick[baskets.start[customer]] < today) & (end > today)
        customer, day, today, end = (a[known] for a in (customer, days[place], today, end))

        def of_visit(rows: slice) -> Floats:
            in_week = np.arange(HORIZON) < (end - today)[rows, None]
            return -np.expm1((self._log_stay(customer[rows], today[rows]) * in_week).sum(1))

        chances = in_parallel(of_visit, blocks(len(day), FORECAST_AT_ONCE))
        chance = np.concatenate([np.empty(0, np.float32), *chances])
        kept = np.argsort(random.exponential(size=len(day)) / np.sqrt(chance + 1e-6))[:most]
        kept = kept[np.lexsort((customer[kept], day[kept]))]
        weeks = Targets.within(baskets, customer[kept], day[kept], WEEK)
        return Targets(replace(weeks.queries, visit_chance=chance[kept]), weeks.bought)

    @torch.no_grad()
    def _log_stay(self, customers: Ints, days: Ints) -> Floats:
        rhythm, _ = rhythms(self.baskets, self.clock, customers, days)
        return functional.logsigmoid(-self._net(torch.from_numpy(rhythm))).numpy()


def _outlook(log_stay: Floats, ahead: Ints) -> Outlook:
    """`ahead` has the days from today to each coming open day."""
    log_away, half = log_stay.cumsum(axis=1), np.log(0.5)
    beyond = np.ceil((half - log_away[:, -1]) / np.minimum(log_stay[:, -7:].mean(axis=1), -1e-9))
    ticks = np.where(log_away[:, -1] <= half, (log_away > half).sum(axis=1), HORIZON - 1 + beyond)
    return Outlook(
        1 - np.exp(log_stay[:, : np.count_nonzero(ahead < WEEK)].sum(axis=1)),
        np.append(ahead, -1).astype(np.int32)[np.minimum(ticks, len(ahead)).astype(np.int64)],
    )


def past_days(baskets: Baskets, clock: Clock, random: np.random.Generator) -> tuple[Ints, Ints]:
    """Pairs of a customer and an open day after their first visit, mostly a recent one."""
    customers = len(baskets.start) - 1
    count = min(EXAMPLES, 20 * customers)
    customer = random.integers(customers, size=count)
    day = clock.today - 1 - (EXAMPLE_DAYS * random.random(count) ** 2).astype(np.int64)
    known = clock.tick[baskets.start[customer]] < day
    return customer[known], day[known]


def _learn(net: Hazards, baskets: Baskets, clock: Clock, random: np.random.Generator) -> None:
    customer, day = past_days(baskets, clock, random)
    if len(day) < FEWEST_EXAMPLES:
        return
    rhythm, wait = (torch.from_numpy(a) for a in rhythms(baskets, clock, customer, day))
    ahead = torch.arange(HORIZON)
    # A day counts up to the next visit, and only if it has already happened.
    ago = torch.from_numpy(clock.today - day)[:, None] - ahead
    watched = ((ahead <= wait[:, None]) & (ago > 0)).float()
    visited = (ahead == wait[:, None]).float()

    def loss(batch: Ints) -> Tensor:
        rows = torch.from_numpy(batch)
        known, came, counts = (table.index_select(0, rows) for table in (rhythm, visited, watched))
        return functional.binary_cross_entropy_with_logits(net(known), came, counts)

    steps = max(3 * len(wait) // BATCH, FEWEST_STEPS)
    train_loop(net, loss, random.integers(len(wait), size=(steps, BATCH)), falling(RATE, steps))
    # A season moves everyone at once, which no customer's own rhythm shows in time.
    with torch.no_grad():
        lately = watched[:, :WEEK] * 0.5 ** (ago[:, :WEEK].clamp(min=1) / LEVEL_HALF_LIFE)
        chance = net(rhythm)[:, :WEEK].sigmoid()
        surprise, spread = lately * (visited[:, :WEEK] - chance), lately * chance * (1 - chance)
        net.level = float(surprise.sum() / (spread.sum() + IMAGINED_VISITS))
