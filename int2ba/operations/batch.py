"""Plans for every customer of a release, into a folder."""

from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from int2ba.compute.arrays import Ints
from int2ba.compute.blocks import Spread, blocks
from int2ba.compute.cores import in_parallel
from int2ba.planning.plans import RANKS, Plans
from int2ba.store.home import RunFolder
from int2ba.store.plans import StoredPlans, save_plans
from int2ba.store.records import Warn
from int2ba.store.release import Release
from int2ba.terminal import progress


class BlockPlanner:
    """Makes every list for a block of customers. Several threads may use it at once."""

    def __init__(self, release: Release) -> None:
        names = (None, *release.lists)
        self._planners = [
            (release.planner(name), release.week.top if release.is_due(name) else RANKS)
            for name in names
        ]
        if release.has_week:
            self._planners.append((release.week_planner(release.rules()), release.week.top))

    def __call__(self, block: slice) -> list[Plans]:
        customers = np.arange(block.start, block.stop)
        notes: dict[str, np.ndarray] = {}
        return [
            planner.plan(replace(planner.about(customers), notes=notes), k)
            for planner, k in self._planners
        ]


def plan_everyone(release: Release, folder: RunFolder, spread: Spread | None = None) -> None:
    """The shop's own next baskets, each named list, and what is due."""
    customers = len(release.history.customers)
    jobs = blocks(customers, release.model.block(customers))
    places = [*map(folder.plans_of, (None, *release.lists)), *[folder.due] * release.has_week]
    planned = (spread or partial(in_parallel, BlockPlanner(release)))(jobs)
    save_plans(places, progress(planned, "Planning", len(jobs)))


def basket_sizes(plans: Path, customers: int) -> Ints:
    return np.concatenate([part.size for _, part in StoredPlans(plans, customers)])


def empty_plans(sizes: Ints, warn: Warn) -> int:
    if empty := int((sizes == 0).sum()):
        warn(f"The rules leave no item to plan for {empty:,} customers.")
    return empty
