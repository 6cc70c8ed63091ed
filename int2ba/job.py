"""Runs the stages of a night in order, one run at a time, and keeps the record of each.

The command line holds the home's lock from the first stage to the last. A scheduler runs each stage
in its own process, so between two stages its run keeps the home by a short lease instead.
"""

import importlib
import logging
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta, timezone
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from int2ba.errors import BusyError, Int2BaError, UsageError
from int2ba.settings import Settings
from int2ba.store.forgotten import Forgotten
from int2ba.store.home import Home, RunFolder
from int2ba.store.pruning import prune
from int2ba.store.records import Run, now
from int2ba.store.recovery import settle

log = logging.getLogger(__name__)

STAGES = ("extract", "validate", "train", "gate", "plan", "publish", "deploy")
LEASE = timedelta(minutes=15)
LAST_ZONE_ON_EARTH = timezone(timedelta(hours=-12))


@dataclass(frozen=True, kw_only=True)
class Order:
    """What is asked of one run, beyond the settings."""

    as_of: date | None = None
    scheduled: bool = False
    allow_shrink: bool = False
    deploy: bool = True
    asked_training: str | None = None  # the mode, if given for this run and not by the settings
    key: str | None = None  # a scheduler's name for the run, the same on every attempt
    due: datetime = field(default_factory=now)


class Trial(NamedTuple):
    settings: Settings  # with the temporary home
    folder: RunFolder
    run: Run


def run_job(settings: Settings, order: Order) -> Run:
    home = home_for(settings)
    with home.locked():
        run = _begin(home, settings, order)
        try:
            for stage in STAGES if order.deploy else STAGES[:-1]:
                _perform(home, settings, run, stage)
        except BaseException:
            with suppress(OSError):
                prune(home)
            raise
    return run


@contextmanager
def trial_run(settings: Settings, stages: Sequence[str]) -> Iterator[Trial]:
    """Runs the first stages in a temporary home, for commands that only look at the data."""
    with TemporaryDirectory() as folder:
        forgotten = Forgotten.of(Home(settings.home))
        settings = settings.model_copy(update={"home": Path(folder)})
        home = home_for(settings)
        home.set_up()
        forgotten.save(home)
        run = _begin(home, settings, Order())
        for stage in stages:
            _perform(home, settings, run, stage)
        yield Trial(settings, home.folder(run), run)


def begin(settings: Settings, order: Order) -> str:
    """Opens a run for a scheduler, and returns its id for `run_stage`."""
    home = home_for(settings)
    with home.locked():
        return _begin(home, settings, order).id


def run_stage(settings: Settings, run_id: str, stage: str) -> Run:
    home = Home(settings.home)
    with home.locked(wait=30):
        run, releases = home.run(run_id), home.live().releases
        if run_id in releases[-1:] and stage == "deploy":
            _perform(home, settings, run, stage)
        elif run_id in releases or run.status in ("published", "rolled back"):
            if run_id == home.runs()[-1].id:
                settle(home)  # it may have been killed just after publishing
            log.info(f"Run {run_id} was published. To plan again, repeat it from the first task.")
        elif not home.folder(run).path.exists():
            raise Int2BaError(f"A later run or a rollback replaced run {run_id}. Start a new run.")
        else:
            _perform(home, settings, run, stage)
    return run


def home_for(settings: Settings) -> Home:
    if settings.source.transactions is None:
        raise UsageError("Name the purchases with --transactions, or source.transactions.")
    return Home(settings.home)


def _begin(home: Home, settings: Settings, order: Order) -> Run:
    runs = home.runs()
    for last in runs[-1:]:
        between_stages = last.status == "running" and last.stage is None
        if between_stages and last.key not in (None, order.key) and now() - last.updated_at < LEASE:
            raise BusyError(
                f"{last.key} is under way in {home.root}. Try again when it has finished."
            )
    settle(home)

    today = order.due.astimezone(settings.time_zone or LAST_ZONE_ON_EARTH).date()
    # An attempt whose data was sound has fixed the day for every later attempt at the same run.
    fixed = (r.as_of for r in runs if order.key and r.key == order.key and "validate" in r.seconds)
    run = Run(
        id=f"{int(runs[-1].id) + 1 if runs else 1:06}",
        key=order.key,
        scheduled=order.scheduled,
        allow_shrink=order.allow_shrink,
        lifts_hold=order.asked_training in ("full", "finetune") and not order.scheduled,
        today=today,
        as_of=order.as_of or next(fixed, None),
    )
    home.save(run)
    # Whoever takes the home over prunes the folder, which ends this run's claim.
    home.folder(run).path.mkdir()
    return run


def _perform(home: Home, settings: Settings, run: Run, stage: str) -> None:
    # Imported late: a scheduler's task loads PyTorch or Great Expectations only if it must.
    work = getattr(importlib.import_module(f"int2ba.stages.{stage}"), stage)
    run.status, run.stage, run.error = "running", stage, None
    home.save(run)
    started = time.perf_counter()
    try:
        work(settings, run)
    except BaseException as error:
        run.status, run.error = "failed", str(error) or type(error).__name__
        with suppress(OSError):  # the disk may be full
            home.save(run)
        raise
    run.seconds[stage] = round(time.perf_counter() - started, 3)
    run.stage = None
    home.save(run)
