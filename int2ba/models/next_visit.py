"""When each customer is likely to come back: the chance of a first visit on each open day.

The days within HORIZON have a chance of their own; later days get the mean of the last week.
"""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from int2ba.compute.arrays import Floats, Ints
from int2ba.compute.blocks import blocks, in_parallel
from int2ba.data.baskets import Baskets
from int2ba.data.open_days import OpenDays
from int2ba.features.rhythm import BY_DAY, FEATURES, HORIZON, LONGEST_WAIT, Clock, rhythms
from int2ba.training.loop import falling, train_loop

EXAMPLES = 50_000
EXAMPLE_DAYS = 120
FEWEST_EXAMPLES = 500
BATCH, RATE = 512, 0.03
FORECAST_AT_ONCE = 16_384
FEWEST_STEPS = 80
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

    def forward(self, rhythm: Tensor) -> Tensor:
        """Rows of `rhythms` -> (n, HORIZON) log-odds of a visit, if none came before."""
        features, *by_day = rhythm.split([len(FEATURES), *[HORIZON] * len(BY_DAY)], dim=1)
        log_rate = features[:, OWN_RATE, None]
        own_rate = log_rate - torch.log1p(-log_rate.exp())
        correction = functional.silu(self.hidden(features / 3)) @ self.by_day.T
        habit = sum(trust * feature for trust, feature in zip(self.trust, by_day, strict=True))
        return own_rate + correction + habit


def outlook(baskets: Baskets, days: OpenDays, seed: int = 0) -> Outlook:
    """For every customer. It is learned afresh from how earlier waits ended."""
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        net = Hazards()
    clock, coming = Clock.of(baskets, days), days.coming(LONGEST_WAIT + 1)
    _learn(net, baskets, clock, np.random.default_rng(seed))

    def forecast(rows: slice) -> Outlook:
        customers = np.arange(rows.start, rows.stop)
        rhythm, _ = rhythms(baskets, clock, customers, np.full_like(customers, clock.today))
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
        torch.from_numpy(a) for a in rhythms(baskets, clock, customer[known], day[known])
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
