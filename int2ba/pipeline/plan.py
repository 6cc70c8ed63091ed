"""Plans the next basket of every customer, and says when they are likely to come for it."""

import logging

import numpy as np
import pyarrow as pa

from int2ba.atomic import building
from int2ba.cluster.jobs import Planning
from int2ba.cluster.launch import on_ray
from int2ba.compute.storage import save_table
from int2ba.data.days import NamedDays
from int2ba.models.next_visit import outlook
from int2ba.operations.batch import basket_sizes, plan_everyone, summed_up
from int2ba.planning.planner import intentions_of
from int2ba.settings import Settings
from int2ba.store.home import Home
from int2ba.store.records import Run, Warn
from int2ba.store.release import Release
from int2ba.store.stage_results import Planned

log = logging.getLogger(__name__)


def plan(settings: Settings, run: Run, warn: Warn) -> Planned:
    home = Home(settings.home)
    release = Release(home, run, settings.device)
    history, folder = release.history, release.folder
    with building(folder.plans) as made:
        if settings.ray.workers:
            work = Planning(home.root, run.id, release.device.type)
            on_ray(settings.ray, work, made, home.ray_log)
        else:
            plan_everyone(release, made)
        baskets = history.baskets
        days = history.sales.open_days(run.day, NamedDays(settings.closed_days))
        sizes = basket_sizes(made, len(history.customers))
        visits = baskets.next_visits(np.arange(len(history.customers)))
        customers = {
            "user_id": history.customers.ids,
            **outlook(baskets, days, settings.seed)._asdict(),
            "basket_size": sizes,
            "baskets": visits.end - visits.first,
            "last_day": baskets.day[visits.end - 1],
        }
        save_table(made / folder.outlook.name, pa.table(customers))
        items = history.catalogue.table.append_column(
            "intention", [intentions_of(release.model, history)]
        )
        items = items.append_column("share", [history.sales.recent_share(days)])
        names = {str(n + 1): name for n, name in release.model.intention_names().items()}
        save_table(made / folder.item_intentions.name, items.replace_schema_metadata(names))
    log.info(
        f"Planned the baskets of {len(sizes):,} customers with {release.chosen.model_version}."
    )
    return summed_up(sizes, warn)
