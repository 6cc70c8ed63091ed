"""Plans the next basket of every customer, and says when they are likely to come for it."""

import logging

import numpy as np
import pyarrow as pa

from int2ba.atomic import building
from int2ba.cluster.jobs import Planning
from int2ba.cluster.launch import on_ray
from int2ba.core.returns import outlook
from int2ba.core.storage import save_table
from int2ba.settings import Settings
from int2ba.store.home import Home
from int2ba.store.plans import StoredPlans, save_plans
from int2ba.store.records import Run
from int2ba.store.release import Release
from int2ba.terminal import progress

log = logging.getLogger(__name__)


def plan(settings: Settings, run: Run) -> None:
    home = Home(settings.home)
    release = Release(home, run, settings.device)
    history, baskets, planner = release.history, release.history.baskets, release.planner
    visits = baskets.next_visits(np.arange(len(history.customers)))
    everyone = range(len(history.customers))
    with building(home.folder(run).plans) as folder:
        if settings.ray.workers:
            work = Planning(home.root, run.id, release.device.type)
            on_ray(settings.ray, work, folder, home.ray_log)
        else:
            planned, steps = planner.plan_customers(everyone), len(everyone[:: planner.block])
            save_plans(folder, progress(planned, "Planning baskets", steps))
        sizes = np.concatenate([part.size for _, part in StoredPlans(folder)])
        customers = {
            "user_id": history.customers.ids,
            **outlook(baskets, run.day, settings.seed)._asdict(),
            "basket_size": sizes,
            "baskets": visits.end - visits.first,
            "last_day": baskets.day[visits.end - 1],
        }
        save_table(folder / "outlook.arrow", pa.table(customers))
        items = history.catalogue.append_column("intention", pa.array(planner.intention))
        shares = pa.array(history.sales.recent_share(run.day))
        save_table(folder / "item_intentions.arrow", items.append_column("share", shares))
    run.empty_plans = int((sizes == 0).sum())
    if run.empty_plans:
        run.warn(f"The rules leave no item to plan for {run.empty_plans:,} customers.")
    log.info(f"Planned the baskets of {len(visits.first):,} customers with {run.model_version}.")
