"""Plans for every customer of a release, into a folder."""

from pathlib import Path

import numpy as np

from int2ba.compute.arrays import Ints
from int2ba.planning.planner import BasketPlanner
from int2ba.planning.plans import RANKS
from int2ba.store.home import RunFolder
from int2ba.store.plans import StoredPlans, save_plans
from int2ba.store.records import Warn, required
from int2ba.store.release import Release
from int2ba.terminal import progress


def plan_baskets(release: Release, folder: RunFolder) -> None:
    """The shop's own next baskets, and the lists that are drawn from them."""
    for name in release.basket_lists():
        title = f"Planning the list {name}" if name else "Planning baskets"
        _plan_everyone(release.planner(name), folder.plans_of(name), title)


def plan_weeks(release: Release, folder: RunFolder) -> None:
    """What is due, and the lists that are drawn from that."""
    if week := required(release.run.planned).week:
        planner = release.week_planner(release.rules())
        _plan_everyone(planner, folder.due, "Planning what is due", week.top)
    for name in filter(release.is_due, release.lists):
        title = f"Planning the list {name}"
        _plan_everyone(release.planner(name), folder.plans_of(name), title, release.week.top)


def _plan_everyone(planner: BasketPlanner, folder: Path, title: str, k: int = RANKS) -> None:
    everyone = np.arange(len(planner.history.customers))
    steps = len(everyone[:: planner.block])
    save_plans(folder, progress(planner.plan_customers(everyone, k), title, steps))


def basket_sizes(plans: Path, customers: int) -> Ints:
    return np.concatenate([part.size for _, part in StoredPlans(plans, customers)])


def empty_plans(sizes: Ints, warn: Warn) -> int:
    if empty := int((sizes == 0).sum()):
        warn(f"The rules leave no item to plan for {empty:,} customers.")
    return empty
