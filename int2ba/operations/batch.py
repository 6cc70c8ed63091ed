"""Plans for every customer of a release, into a folder."""

from pathlib import Path

import numpy as np

from int2ba.compute.arrays import Ints
from int2ba.store.plans import StoredPlans, save_plans
from int2ba.store.records import Warn
from int2ba.store.release import Release
from int2ba.store.stage_results import Planned
from int2ba.terminal import progress


def plan_everyone(release: Release, folder: Path) -> None:
    everyone, planner = np.arange(len(release.history.customers)), release.planner
    steps = len(everyone[:: planner.block])
    save_plans(folder, progress(planner.plan_customers(everyone), "Planning baskets", steps))


def basket_sizes(plans: Path, customers: int) -> Ints:
    return np.concatenate([part.size for _, part in StoredPlans(plans, customers)])


def summed_up(sizes: Ints, warn: Warn) -> Planned:
    if empty := int((sizes == 0).sum()):
        warn(f"The rules leave no item to plan for {empty:,} customers.")
    return Planned(empty_plans=empty)
