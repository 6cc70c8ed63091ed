"""Plans for every customer of a release, into a folder."""

from pathlib import Path

import numpy as np

from int2ba.compute.arrays import Ints
from int2ba.store.plans import StoredPlans, save_plans
from int2ba.store.records import Run
from int2ba.store.release import Release
from int2ba.terminal import progress


def plan_everyone(release: Release, folder: Path) -> None:
    everyone, planner = np.arange(len(release.history.customers)), release.planner
    steps = len(everyone[:: planner.block])
    save_plans(folder, progress(planner.plan_customers(everyone), "Planning baskets", steps))


def basket_sizes(plans: Path, customers: int) -> Ints:
    return np.concatenate([part.size for _, part in StoredPlans(plans, customers)])


def count_empty(run: Run, sizes: Ints) -> None:
    run.empty_plans = int((sizes == 0).sum())
    if run.empty_plans:
        run.warn(f"The rules leave no item to plan for {run.empty_plans:,} customers.")
