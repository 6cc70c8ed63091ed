"""Brings the stock and today's sales so far to the live run, without training or planning anew."""

import logging
from collections.abc import Collection
from dataclasses import replace
from datetime import timedelta
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from int2ba import advice
from int2ba.atomic import building
from int2ba.database import Connection, connect, step
from int2ba.errors import BusyError, DataError, EndpointError, UsageError
from int2ba.evaluation.so_far import so_far
from int2ba.ingest.account import Account
from int2ba.ingest.checks.changes import Changes
from int2ba.ingest.checks.measures import Feed, Night
from int2ba.ingest.checks.suites import least_allowed, suite_files
from int2ba.ingest.intake import take_in
from int2ba.ingest.reader import read_items
from int2ba.ingest.rules import stock_in
from int2ba.ingest.settling import find_customers
from int2ba.planning.bars import Bars
from int2ba.planning.calibration import Calibration
from int2ba.planning.planner import BasketPlanner
from int2ba.scratch import scratch_folder
from int2ba.settings import Change, Settings
from int2ba.store import unfinished
from int2ba.store.forgotten import Forgotten
from int2ba.store.fresh import LINES, Fresh, baskets_in
from int2ba.store.home import Home
from int2ba.store.records import now, required
from int2ba.store.release import Release

log = logging.getLogger(__name__)


def refresh(settings: Settings, accept: Collection[Change] = ()) -> Fresh:
    """Safe to repeat. It holds the home only to write, so it keeps no night waiting."""
    home, source = Home(settings.home), settings.source
    source = source.model_copy(update={"transactions": source.today or source.transactions})
    settings = settings.model_copy(update={"source": source})
    if not (source.transactions or source.items):
        raise UsageError(
            "Name the purchases with source.transactions or --transactions, or the stock with "
            "source.items or --items."
        )
    home.upgrade()
    live, release = home.live(), Release.published(home)
    nights = Bars(unavailable=release.bars.unavailable, available=release.bars.available)
    fresh = replace(release.fresh or Fresh(now(), nights, LINES.empty_table(), {}), at=now())
    with scratch_folder() as scratch, connect(spill=scratch / "refresh") as db:
        if source.transactions:
            fresh = _with_sales(fresh, _todays_lines(db, settings, release, scratch), release)
        else:
            read_items(db, settings, scratch, Account())
        if len(db.table("item_lines").filter("has_stock")):
            stock = _stock(db, release, fresh.stock)
            if "stock" not in accept:
                _refuse_emptied_shelves(settings, release, fresh.stock, stock)
            fresh = replace(fresh, stock=stock)
    with home.locked(wait=5):
        if home.live() != live or unfinished.being_forgotten(home):
            raise BusyError("A run, a rollback or a `forget` came in between. Refresh again.")
        with building(release.folder.fresh) as path:
            fresh.save(path)
    log.info(
        f"Refreshed the plans for {release.run.as_of} with {len(fresh.lines):,} purchases of that "
        f"day. {len(fresh.stock.unavailable):,} items are unavailable."
    )
    _confirm(home, fresh)
    return fresh


def _todays_lines(db: Connection, settings: Settings, release: Release, scratch: Path) -> pa.Table:
    """An item that the night did not know waits for the next."""
    day = required(release.run.as_of)
    take_in(db, settings, Forgotten.of(Home(settings.home)), scratch)
    find_customers(db, settings.source, day + timedelta(days=1))
    if later := step(db, "refresh/today", day=day)[0]["rows"]:
        log.warning(f"The plans are for {day}, so {later:,} later rows wait for the next run.")
    today = db.table("today").to_arrow_table()
    item = release.history.items.encode(today["item_id"])
    return pa.table([today["user_id"], item], schema=LINES).filter(pc.field("item") >= 0)


def _with_sales(fresh: Fresh, lines: pa.Table, release: Release) -> Fresh:
    history, (customers, bought) = release.history, baskets_in(lines)
    calibration = Calibration(**release.chosen.calibration)
    planner = BasketPlanner(history, release.run.day, release.model, calibration)
    lift = so_far(planner, history.customers.encode(customers.ids), bought).lift
    lifts = {item: float(lift[item]) for item in np.flatnonzero(lift).tolist()}
    return replace(fresh, lines=lines, lifts=lifts)


def _stock(db: Connection, release: Release, before: Bars) -> Bars:
    history = release.history
    db.register("published_items", history.catalogue.table[:0])
    step(db, "extract/items", barred=[], keep_groups=False)
    return stock_in(db, history, before, log.warning).respelt(history)


def _refuse_emptied_shelves(settings: Settings, release: Release, then: Bars, stock: Bars) -> None:
    """By the night's own check, without the seconds that Great Expectations takes to load."""
    history, suite = release.history, suite_files(settings.checks.folder)["changes"]
    days = history.sales.open_days(release.run.day)
    check = Changes(Feed(Night(history, days, stock), Night(history, days, then)))
    found = check.in_stock_over_published()
    if found.value < least_allowed(suite, check.in_stock_over_published.__name__):
        raise DataError(
            f"Nothing was refreshed. {found.sentence} If the change is real, "
            f"{advice.accepting_stock_by_day()}."
        )


def _confirm(home: Home, fresh: Fresh) -> None:
    """The request also has a worker set the day up, before a customer's does."""
    if not home.is_served():
        log.info("No endpoint is running. `int2ba serve` starts one with this refresh.")
        return
    from int2ba.endpoint.client import TorchServe

    reply = TorchServe(home.serving).predict({})
    if (reply.get("refreshed_at") or "") < fresh.stamp:
        raise EndpointError(f"The endpoint answers from another run, so {advice.deploying()}.")
    log.info("The endpoint now answers with it.")
