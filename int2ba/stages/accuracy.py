"""Scores the published plans against what customers then bought, beside buy-again."""

import numpy as np

from int2ba.core.calibration import Calibration
from int2ba.core.days import day_date
from int2ba.core.history import History
from int2ba.core.holdout import thinned
from int2ba.core.metrics import basket_f1, ndcg, recall, reliability
from int2ba.core.planning import BasketPlanner, Plans
from int2ba.core.ranking import NO_ITEM
from int2ba.core.replay import hits
from int2ba.core.rules import Rules
from int2ba.models.counting import BuyAgain
from int2ba.store.home import Home
from int2ba.store.plans import StoredPlans
from int2ba.store.records import Accuracy, Bin, Run

MOST_SCORED = 100_000


def score_published(home: Home, earlier: Run, run: Run) -> tuple[list[Accuracy], list[Bin]]:
    """Each day since `earlier`'s plans on which their customers shopped; and their calibration."""
    folder = home.folder(earlier)
    now, then = History.load(home.folder(run).history), History.load(folder.history)
    baskets = now.baskets
    targets = baskets.returning(earlier.day, run.day - 1)
    customer = then.customers.encode(now.customers.ids.take(baskets.owners(targets)))
    known = thinned(np.flatnonzero(customer >= 0), MOST_SCORED)
    targets, customer = targets[known], customer[known]
    if not len(targets):
        return [], []

    plans = StoredPlans(folder.plans).of(customer)
    renumbered = np.append(now.items.encode(then.items.ids), NO_ITEM)
    # Buy-again knows what those plans knew, and keeps the same rules.
    rival = BasketPlanner(then, earlier.day, BuyAgain(), Calibration(), Rules.load(folder.rules))
    hit, again = (
        hits(baskets, targets, renumbered[some.item])
        for some in (plans, Plans.joined(rival.plan_customers(customer)))
    )
    sizes = baskets.sizes(targets)
    figures = {
        "ndcg_at_10": ndcg(hit, sizes, 10),
        "recall_at_10": recall(hit, sizes, 10),
        "basket_f1": basket_f1(hit, sizes, plans.size),
        "buy_again_ndcg_at_10": ndcg(again, sizes, 10),
        "buy_again_recall_at_10": recall(again, sizes, 10),
    }
    days = baskets.day[targets]
    by_day = [
        Accuracy.model_validate(
            {"day": day_date(day), "as_of": earlier.as_of, "model_version": earlier.model_version}
            | {"baskets": int(count)}
            | {name: float(values[days == day].mean()) for name, values in figures.items()}
        )
        for day, count in zip(*np.unique(days, return_counts=True), strict=True)
    ]
    return by_day, [Bin.model_validate(row) for row in reliability(plans.probability, hit)]
