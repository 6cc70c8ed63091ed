"""Reads the shop's files into clean purchases, and fixes the day that the run plans for."""

import logging
import shutil
from collections.abc import Callable
from datetime import date, timedelta
from functools import partial
from pathlib import Path

import pyarrow as pa

from int2ba import advice
from int2ba.atomic import building
from int2ba.cluster.jobs import Grouping
from int2ba.cluster.launch import on_ray
from int2ba.data.history import BASKETS, History
from int2ba.database import Connection, drop_cache, step
from int2ba.errors import Int2BaError
from int2ba.ingest.history import catalogue_in, customers_in, group_baskets, table_purchases
from int2ba.ingest.kept.file import attach
from int2ba.ingest.rules import rules_for
from int2ba.ingest.settling import number_ids
from int2ba.pipeline.keeping import with_kept_lines
from int2ba.pipeline.measuring import measure_night
from int2ba.planning.exclusions import GROUPS
from int2ba.planning.lists import save_lists
from int2ba.settings import Settings
from int2ba.store.home import Home
from int2ba.store.kept import Kept, latest_kept
from int2ba.store.records import Request, Run, Warn
from int2ba.store.stage_results import Extracted

log = logging.getLogger(__name__)

OLD_SOURCE = 7  # days
AHEAD = timedelta(days=2)  # tomorrow, in any time zone
NO_CATALOGUE = pa.schema(dict.fromkeys(("item_id", *GROUPS), pa.string())).empty_table()


def extract(settings: Settings, run: Run, warn: Warn) -> Extracted:
    home = Home(settings.home)
    published = latest_kept(home)
    if home.live().releases[-1:] != ([published.run.id] if published else []):
        other = f"run {published.run.id}" if published else "nothing"
        warn(f"The published run's files are damaged, so tonight is compared with {other}.")
    found = with_kept_lines(settings, run, partial(_extracted, settings, run, published), warn)
    log.info(
        f"Read {found.rows_read:,} rows: {found.purchases:,} purchases of {found.items:,} items by "
        f"{found.customers:,} customers. Planning for {found.as_of}."
    )
    if left_out := ", ".join(f"{n:,} {why}" for why, n in found.left_out.items()):
        log.info(f"Left out: {left_out}.")
    return found


def _extracted(
    settings: Settings, run: Run, published: Kept | None, db: Connection, warn: Warn
) -> Extracted:
    folder = Home(settings.home).folder(run)
    as_of = _day_to_plan(db, settings, run, published.run.as_of if published else None)
    found = make_tables(db, settings, run.request, as_of, published).changed(as_of=as_of)
    if not found.customers:
        return found
    if settings.checks.folder and (settings.checks.folder / "purchases.json").exists():
        table_purchases(db)
    with building(folder.history) as made:
        history = make_history(
            db,
            made,
            partial(_group_on_ray, settings, run) if settings.ray.workers else group_baskets,
        )
        night = measure_night(db, settings, run, as_of, history, published, warn)
        rules = made / folder.rules.name
        rules_for(history, settings.rules, night.bars).save(rules)
        night.bars.save(rules)
        save_lists(made / folder.lists.name, night.lists)
    return found.changed(purchases=len(history.baskets.item))


def make_tables(
    db: Connection, settings: Settings, request: Request, as_of: date, published: Kept | None
) -> Extracted:
    """The customers and the items. Its count of purchases is for the caller to fill in."""
    number_ids(db, settings.source, as_of)
    if fast := sum(row["found_by"] == "pace" for row in step(db, "check/stand_ins")):
        log.info(
            f"Counted as guests, by their pace: {fast:,} of the customer ids. See `int2ba check`."
        )
    known = NO_CATALOGUE
    if published and settings.source.items:
        known = published.history.catalogue.table.filter(published.history.has_sold)
    db.register("published_items", known)
    step(
        db,
        "extract/items",
        barred=settings.blocked_anywhere,
        keep_groups="shrink" not in request.accept,
    )
    accepted = published.accepted if published else {}
    return Extracted(**step(db, "extract/summary")[0], purchases=0, accepted=accepted)


def make_history(
    db: Connection, folder: Path, group: Callable[[Connection, Path], None] = group_baskets
) -> History:
    folder.mkdir()
    group(db, folder / BASKETS)
    customers, catalogue = customers_in(db), catalogue_in(db)
    drop_cache(db)
    return History.around(folder, customers, catalogue)


def _group_on_ray(settings: Settings, run: Run, db: Connection, folder: Path) -> None:
    """DuckDB lets several processes read a file only while none may write it."""
    home = Home(settings.home)
    lines, copy = home.lines_of(run), folder.parent.with_name("shared.duckdb")
    [extract] = step(db, "extract/share")
    shutil.copyfile(extract["path"], copy)
    on_ray(settings.ray, Grouping(copy, lines), folder, home.ray_log)
    attach(db, lines, read_only=True)


def _day_to_plan(db: Connection, settings: Settings, run: Run, published: date | None) -> date:
    """Never one before the published day, unless that is yet to come."""
    as_of = run.as_of or _default_as_of(db, settings, run.today)
    if not published or published <= as_of or published > run.started_at.date() + AHEAD:
        return as_of
    if not run.as_of and published <= run.today + AHEAD:
        return published
    raise Int2BaError(
        f"This run would plan for {as_of}, but plans for {published} are already "
        f"published. If those were a mistake, {advice.rolling_back()}. To study earlier days, use "
        "`int2ba evaluate` or another home folder."
    )


def _default_as_of(db: Connection, settings: Settings, today: date) -> date:
    last_day = step(db, "extract/last_day", today=today)[0]["day"]
    if last_day and last_day < today:
        if (age := (today - last_day).days) > OLD_SOURCE:
            log.warning(f"The last purchase is {age:,} days old. Is this the latest export?")
        return last_day + timedelta(days=1)
    if last_day and settings.time_zone is None:
        log.info(
            f"With no time zone set, {today} counts as over only once it is over everywhere. "
            'Set time_zone in int2ba.toml, such as time_zone = "Europe/Paris".'
        )
    return today
