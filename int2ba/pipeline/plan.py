"""Plans every customer's next basket and what is due, and forecasts their visits and spend."""

import logging
from dataclasses import asdict

import numpy as np
import pyarrow as pa

from int2ba.atomic import building
from int2ba.cluster.jobs import Planning
from int2ba.cluster.launch import on_ray
from int2ba.compute.storage import map_table, save_table
from int2ba.data.days import NamedDays
from int2ba.data.history import History
from int2ba.data.open_days import OpenDays
from int2ba.evaluation.week import week_calibration
from int2ba.features.spending import lapses
from int2ba.models.next_visit import NextVisits
from int2ba.models.spend import expected
from int2ba.operations.batch import basket_sizes, empty_plans, plan_everyone
from int2ba.planning.planner import intentions_of
from int2ba.settings import Settings
from int2ba.store.home import Home, RunFolder
from int2ba.store.records import Run, Warn
from int2ba.store.release import Release
from int2ba.store.stage_results import Planned, Week

log = logging.getLogger(__name__)


def plan(settings: Settings, run: Run, warn: Warn) -> Planned:
    home = Home(settings.home)
    with building(home.folder(run).plans) as made:
        folder, outlook = RunFolder(made.parent), made.with_name("outlook.arrow")
        release = Release(home, run, settings.device, outlook=outlook)
        history = release.history
        days = history.sales.open_days(run.day, NamedDays(settings.closed_days))
        visits = NextVisits(history.baskets, days, settings.seed)
        # First, since it maps much of the history, and `visits` is about to hold every amount.
        calibration = week_calibration(release.model, history, run.day, visits)
        save_table(outlook, _customers(history, visits, settings.seed))
        planned = Planned(
            empty_plans=0, week=Week(calibration=asdict(calibration), top=settings.due.top)
        )
        release = release.of(run.changed(planned=planned))
        del visits
        if settings.ray.workers:
            work = Planning(home.root, release.run, outlook, release.device.type)
            on_ray(settings.ray, work, made, home.ray_log)
        else:
            plan_everyone(release, folder)
        sizes = basket_sizes(made, len(history.customers))
        save_table(folder.outlook, map_table(outlook).append_column("basket_size", [sizes]))
        save_table(folder.item_intentions, _items(release, days))
    log.info(
        f"Planned the baskets of {len(sizes):,} customers with {release.chosen.model_version}."
    )
    return planned.changed(empty_plans=empty_plans(sizes, warn))


def _customers(history: History, visits: NextVisits, seed: int) -> pa.Table:
    baskets, coming = history.baskets, expected(visits, seed)
    lapsing, usual = lapses(baskets, visits.clock, visits.paid)
    return pa.table(
        {
            "user_id": history.customers.ids,
            **visits.outlook()._asdict(),
            **coming._asdict(),
            "usual": np.where(np.isnan(coming.spend), np.nan, usual),
            "lapsing": lapsing,
            "baskets": np.diff(baskets.start),
            "last_day": baskets.day[baskets.start[1:] - 1],
        }
    )


def _items(release: Release, days: OpenDays) -> pa.Table:
    history, model = release.history, release.model
    items = history.catalogue.table.append_column("intention", [intentions_of(model, history)])
    items = items.append_column("share", [history.sales.recent_share(days)])
    names = {str(n + 1): name for n, name in model.intention_names().items()}
    return items.replace_schema_metadata(names)
