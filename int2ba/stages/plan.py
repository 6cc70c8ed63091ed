"""Plans the next basket of every customer."""

import logging

import numpy as np

from int2ba.core.blocks import blocks, in_parallel
from int2ba.settings import Settings
from int2ba.store.atomic import building
from int2ba.store.home import Home
from int2ba.store.plans import save_plans
from int2ba.store.records import Run
from int2ba.store.release import Release
from int2ba.terminal import progress

log = logging.getLogger(__name__)


def plan(settings: Settings, run: Run) -> None:
    home = Home(settings.home)
    release = Release(home, run, settings.device)
    baskets, planner = release.history.baskets, release.planner
    visits = baskets.next_visits(np.arange(len(release.history.customers)))
    work = progress(blocks(len(visits.first)), "Planning baskets")
    with building(home.plans(run)) as folder:
        save_plans(folder, in_parallel(lambda rows: planner.plan(baskets, visits.take(rows)), work))
    log.info(f"Planned the baskets of {len(visits.first):,} customers with {run.model_version}.")
