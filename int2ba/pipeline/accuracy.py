"""Scores the published plans against what customers then bought, beside buy-again."""

import numpy as np

from int2ba.data.days import day_date
from int2ba.data.history import History
from int2ba.data.targets import Targets
from int2ba.evaluation.metrics import ndcg, recall, reliability
from int2ba.models.baselines.counting import BuyAgain
from int2ba.planning.calibration import Calibration, basket_f1
from int2ba.planning.planner import BasketPlanner
from int2ba.planning.plans import NO_ITEM, Plans
from int2ba.store.home import Home
from int2ba.store.kept import Kept
from int2ba.store.records import Run, required
from int2ba.store.stage_results import Accuracy, Bin, Published
from int2ba.training.holdout import thinned

MOST_SCORED = 100_000


def score_published(home: Home, kept: Kept, run: Run) -> Published:
    """Each day since the `kept` plans on which their customers shopped; and their calibration."""
    now, then, earlier = History.load(home.folder(run).history), kept.history, kept.run
    baskets = now.baskets
    visits = baskets.returning(earlier.day, run.day - 1)
    customer = then.customers.encode(now.customers.ids.take(baskets.owners(visits)))
    known = thinned(np.flatnonzero(customer >= 0), MOST_SCORED)
    targets, customer = Targets.of_visits(baskets, visits[known]), customer[known]
    if not len(targets):
        return Published()

    plans = kept.plans().sample(customer)
    renumbered = np.append(now.items.encode(then.items.ids), NO_ITEM)
    # Buy-again knows what those plans knew, and keeps the same rules.
    rival = BasketPlanner(then, earlier.day, BuyAgain(), Calibration(), kept.rules)
    hit, again = (
        targets.hits(renumbered[some.item])
        for some in (plans, Plans.joined(rival.plan_customers(customer)))
    )
    sizes = targets.sizes
    figures = {
        "ndcg_at_10": ndcg(hit, sizes, 10),
        "recall_at_10": recall(hit, sizes, 10),
        "basket_f1": basket_f1(hit, sizes, plans.size),
        "buy_again_ndcg_at_10": ndcg(again, sizes, 10),
        "buy_again_recall_at_10": recall(again, sizes, 10),
    }
    days, version = targets.day, required(earlier.chosen).model_version
    by_day = [
        Accuracy.model_validate(
            {"day": day_date(day), "as_of": earlier.as_of, "model_version": version}
            | {"baskets": int(count)}
            | {name: float(values[days == day].mean()) for name, values in figures.items()}
        )
        for day, count in zip(*np.unique(days, return_counts=True), strict=True)
    ]
    bins = list(map(Bin.model_validate, reliability(plans.probability, hit)))
    return Published(accuracy=by_day, reliability=bins)
