"""Runs the stages of a night in order, one run at a time, and keeps the record of each.

The command line holds the home's lock from the first stage to the last. A scheduler runs each stage
in its own process, so between two stages its run keeps the home by a short lease instead.
"""

import importlib
import logging
import time
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta, timezone
from typing import NamedTuple

from int2ba.atomic import write_text
from int2ba.errors import BusyError, Int2BaError, UsageError
from int2ba.scratch import scratch_folder
from int2ba.settings import Change, Settings
from int2ba.signals import naming_the_stop
from int2ba.store import unfinished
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
class RunRequest:
    """What is asked of one run, beyond the settings."""

    as_of: date | None = None
    scheduled: bool = False
    accept: Collection[Change] = ()
    deploy: bool = True
    asked_training: str | None = None  # the mode, if given for this run and not by the settings
    key: str | None = None  # a scheduler's name for the run, the same on every attempt
    due: datetime = field(default_factory=now)
    has_ended: Callable[[str], bool] = lambda key: False  # asks the scheduler about another run


class Trial(NamedTuple):
    settings: Settings  # with the temporary home
    folder: RunFolder
    run: Run


def run_job(settings: Settings, order: RunRequest) -> Run:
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
    with scratch_folder() as folder:
        forgotten = Forgotten.of(Home(settings.home))
        settings = settings.model_copy(update={"home": folder})
        home = home_for(settings)
        home.set_up()
        forgotten.save(home)
        run = _begin(home, settings, RunRequest())
        for stage in stages:
            _perform(home, settings, run, stage)
        yield Trial(settings, home.folder(run), run)


def begin(settings: Settings, order: RunRequest) -> str:
    """Opens a run for a scheduler, and returns its id for `run_stage`. It keeps these settings."""
    home = home_for(settings)
    with home.locked():
        run = _begin(home, settings, order)
        write_text(home.folder(run).settings, settings.model_dump_json())
    return run.id


def run_stage(home: Home, run_id: str, stage: str) -> Run:
    with home.locked(wait=30):
        run, releases = home.run(run_id), home.live().releases
        if run_id in releases[-1:] and stage == "deploy":
            _perform(home, Settings(home=home.root), run, stage)
        elif run_id in releases or run.status in ("published", "rolled back"):
            if run_id == home.runs()[-1].id:
                settle(home)  # it may have been killed just after publishing
            log.info(f"Run {run_id} was published. To plan again, repeat it from the first task.")
        elif not (kept := home.folder(run).settings).exists():
            raise Int2BaError(f"A later run or a rollback replaced run {run_id}. Start a new run.")
        else:
            _perform(home, Settings.model_validate_json(kept.read_bytes()), run, stage)
    return run


def home_for(settings: Settings) -> Home:
    if settings.source.transactions is None:
        raise UsageError("Name the purchases with --transactions, or source.transactions.")
    return Home(settings.home)


def _begin(home: Home, settings: Settings, order: RunRequest) -> Run:
    today = order.due.astimezone(settings.time_zone or LAST_ZONE_ON_EARTH).date()
    tomorrow = now().astimezone(settings.time_zone).date() + timedelta(days=1)
    if order.as_of and order.as_of > tomorrow:
        raise UsageError(f"Cannot plan for {order.as_of}: the latest day is tomorrow, {tomorrow}.")
    runs = home.runs()
    for last in runs[-1:]:
        _respect_lease(last, order)
    settle(home)
    if unfinished.being_forgotten(home):
        from int2ba.operations.forget import finish_forgetting_if_possible

        finish_forgetting_if_possible(home, despite_damage=True)  # the extract leaves them out

    # An attempt whose data was sound has fixed the day for every later attempt at the same run.
    fixed = (r.as_of for r in runs if order.key and r.key == order.key and "validate" in r.seconds)
    run = Run(
        id=home.next_run_id(),
        key=order.key,
        scheduled=order.scheduled,
        deploy=order.deploy,
        accept=sorted(set(order.accept)),
        lifts_hold=order.asked_training in ("full", "finetune") and not order.scheduled,
        today=today,
        as_of=order.as_of or next(fixed, None),
    )
    home.save(run)
    # Whoever takes the home over prunes the folder, which ends this run's claim.
    home.folder(run).path.mkdir()
    return run


def _respect_lease(last: Run, order: RunRequest) -> None:
    between_stages, end = last.status == "running" and last.stage is None, last.updated_at + LEASE
    if not (between_stages and last.key and last.key != order.key and now() < end):
        return
    if not order.has_ended(last.key):
        raise BusyError(
            f"{last.key} is under way. Try again when it has finished. If it was ended in Airflow, "
            f"trigger the next run there, or wait until {end:%H:%M} UTC."
        )


def _perform(home: Home, settings: Settings, run: Run, stage: str) -> None:
    # Imported late: a scheduler's task loads PyTorch or Great Expectations only if it must.
    work = getattr(importlib.import_module(f"int2ba.pipeline.{stage}"), stage)
    run.status, run.stage, run.error = "running", stage, None
    home.save(run)
    started = time.perf_counter()
    try:
        with naming_the_stop():
            work(settings, run)
    except BaseException as error:
        run.status, run.error = "failed", str(error) or type(error).__name__
        with suppress(OSError):  # the disk may be full
            home.save(run)
        raise
    run.seconds[stage] = round(time.perf_counter() - started, 3)
    run.stage = None
    home.save(run)
