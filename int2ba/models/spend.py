"""How often each customer will come in the next four weeks, and what they will spend."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from int2ba.compute.arrays import Floats, Ints
from int2ba.compute.blocks import blocks
from int2ba.compute.cores import in_parallel
from int2ba.features.rhythm import FEATURES, rhythms
from int2ba.features.spending import Spending, spending
from int2ba.models import next_visit
from int2ba.models.next_visit import OWN_RATE, NextVisits, past_days
from int2ba.training.loop import falling, train_loop

DAYS, WEEKS = 28, 4
BATCH, RATE, FEWEST_STEPS = 1024, 0.03, 80
LEVEL_HALF_LIFE, IMAGINED_VISITS = 10, 30  # open days
MOST_FOR_A_MEDIAN = 1_000_000  # baskets
MOST_OVER_USUAL = 10  # so that one freak order teaches nothing


class Expected(NamedTuple):
    """Each is (customers,), for DAYS from today."""

    visits: Floats
    spend: Floats  # NaN if the shop's purchases have no amounts


class Rates(nn.Module):
    """A correction to the customer's own rate of visits, and to their usual amount."""

    def __init__(self) -> None:
        super().__init__()
        self.hidden, self.last = nn.Linear(len(FEATURES) + 2, 32), nn.Linear(32, 2)
        nn.init.zeros_(self.last.weight)
        nn.init.zeros_(self.last.bias)
        self.level = 0.0  # how much busier the shop has been of late

    def forward(self, features: Tensor) -> Tensor:
        """-> (n, 2) logs of the visits an open day, and of the usual amounts spent a day."""
        visits, amount = self.last(functional.silu(self.hidden(features / 3))).unbind(dim=1)
        visits = functional.logsigmoid(visits + features[:, OWN_RATE] + self.level)  # one at most
        return torch.stack([visits, visits + amount.tanh()], dim=1)


def expected(visits: NextVisits, seed: int = 0, customers: Ints | None = None) -> Expected:
    """For those who have been here before. By default everyone has."""
    baskets, clock, paid = visits.baskets, visits.clock, visits.paid
    asked = np.arange(len(baskets.start) - 1) if customers is None else customers
    some = slice(None, None, len(paid) // MOST_FOR_A_MEDIAN + 1)
    priced = paid[some][(paid[some] > 0) & (clock.tick[some] < clock.today)]
    middling = float(np.median(priced)) if len(priced) else np.nan

    def described(customer: Ints, day: Ints, ahead: Ints) -> tuple[Tensor, Spending]:
        rhythm = rhythms(baskets, clock, customer, day)[0][:, : len(FEATURES)]
        spent = spending(
            baskets, clock.tick, paid, middling if len(priced) else np.inf, customer, day, ahead
        )
        amounts = np.log(spent.usual), np.log(spent.latest / spent.usual + np.float32(0.1))
        return torch.from_numpy(np.column_stack([rhythm, *amounts])), spent

    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        net, random = Rates(), np.random.default_rng(seed)
    customer, day = past_days(baskets, clock, random)
    if len(day) >= next_visit.FEWEST_EXAMPLES:
        watched = np.minimum(WEEKS * clock.weekdays, clock.today - day)
        _learn(net, *described(customer, day, watched), watched, clock.today - day, random)

    @torch.no_grad()
    def forecast(rows: slice) -> Expected:
        today = np.full_like(asked[rows], clock.today)
        features, spent = described(asked[rows], today, 0 * today)
        count, amounts = net(features).exp().numpy().T * np.count_nonzero(visits.coming < DAYS)
        return Expected(count, amounts.astype(np.float64) * spent.usual * middling)

    parts = in_parallel(forecast, blocks(len(asked), next_visit.FORECAST_AT_ONCE))
    return Expected._make(np.concatenate(column) for column in zip(*parts, strict=True))


def _learn(
    net: Rates,
    features: Tensor,
    spent: Spending,
    watched: Ints,
    ago: Ints,
    random: np.random.Generator,
) -> None:
    """Poisson's loss, under which the forecasts add up to what happened."""
    amounts = np.minimum(spent.later_spend / spent.usual, MOST_OVER_USUAL * spent.later_visits)
    found = torch.from_numpy(np.column_stack([spent.later_visits, amounts]))
    log_days = torch.from_numpy(watched).log()[:, None]

    def loss(batch: Ints) -> Tensor:
        rows = torch.from_numpy(batch)
        return functional.poisson_nll_loss(net(features[rows]) + log_days[rows], found[rows])

    steps = max(3 * len(found) // BATCH, FEWEST_STEPS)
    train_loop(net, loss, random.integers(len(found), size=(steps, BATCH)), falling(RATE, steps))
    with torch.no_grad():
        lately = 0.5 ** (ago / LEVEL_HALF_LIFE)
        counts = spent.later_visits, net(features)[:, 0].exp().numpy() * watched
    came, foreseen = (lately @ count + IMAGINED_VISITS for count in counts)
    net.level = float(np.log(came / foreseen))
