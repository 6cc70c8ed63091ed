"""Teaches the head for the week: which weeks, which of their items, and how fast."""

from dataclasses import replace

import numpy as np

from int2ba.data.bought import bought_before
from int2ba.data.lists import ItemLists
from int2ba.data.queries import WEEK
from int2ba.data.targets import Targets
from int2ba.models.default.feature_builder import FeatureBuilder
from int2ba.models.default.head import Examples, Head, chance_loss, train_head
from int2ba.models.next_visit import NextVisits
from int2ba.training.sampler import Sampler

# On validation weeks, more than twice as many of each, or twice the epochs, gained under 1%.
MOST_WEEKS, FOR_EACH_VISIT = 60_000, 4  # each is one customer's
OWN, OTHERS = 14, 10  # items that were not bought in a week, by whether they ever had been
FLATTENED = 0.6  # a power of the demand, by which those others are drawn
EPOCHS, RATE = 3, 4.5e-3


def past_weeks(sampler: Sampler, visits: Targets) -> Targets:
    """Whole weeks from the days of these visits, which are set up for those anyway."""
    context, days = sampler.context, np.unique(visits.day)
    history, end = context.history, context.through + 1
    model = NextVisits(history.baskets, history.sales.open_days(end), context.seed)
    most = min(MOST_WEEKS * sampler.scale, FOR_EACH_VISIT * len(visits))
    return model.past_weeks(days[days + WEEK <= end], most, np.random.default_rng(context.seed))


def week_examples(
    builder: FeatureBuilder, random: np.random.Generator, targets: Targets
) -> Examples:
    """Any item may be asked about, so the rows come from all that were on sale in the week, those
    that were yet to be launched too."""
    asked, count, shop, sales = targets.queries, len(targets), builder.shop, builder.history.sales
    weight = shop.demand.astype(np.float64) ** FLATTENED
    unsold = np.flatnonzero((shop.demand == 0) & (np.diff(sales.start) > 0))
    weight[unsold[sales.day[sales.start[unsold]] < shop.today + WEEK]] = 1
    weight /= weight.sum()
    drawn = ItemLists(
        np.arange(count + 1) * OTHERS, random.choice(len(weight), count * OTHERS, p=weight)
    )
    own = bought_before(asked.baskets, asked.visits, len(weight), 1)
    # Those that they buy often or bought lately are the ones that may be due.
    merit = own.times / (shop.today - own.last_day + 30.0)
    kept = np.minimum(OWN * merit / np.bincount(own.lists.row, merit)[own.lists.row], 1)
    among = targets.bought.plus(own.lists.keep(random.random(len(kept)) < kept)).plus(
        drawn.keep(~own.lists.contain(drawn.row, drawn.item))
    )
    chance = 1 - (1 - weight[among.item]) ** OTHERS
    chance[own.lists.contain(among.row, among.item)] = kept[
        among.contain(own.lists.row, own.lists.item)
    ]
    _, features = builder.build(replace(asked, among=among))
    label, stands_for = targets.bought.contain(among.row, among.item), 1 / chance.clip(1e-6)
    return Examples(among.start, targets.sizes, features.half(), label, stands_for.astype("f4"))


def train_week_head(head: Head, examples: Examples, sampler: Sampler) -> None:
    """It starts from the first guess, and few weeks take smaller steps away from that."""
    filled = min(len(examples.size) * sampler.context.group.size / MOST_WEEKS, 1)
    head.standardise_for(examples.features)
    train_head(head, examples, sampler, EPOCHS, RATE * filled**0.5, chance_loss)
