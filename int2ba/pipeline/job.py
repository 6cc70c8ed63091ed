"""Runs the stages of a night in order, one run at a time, and keeps the record of each.

The command line holds the home's lock from the first stage to the last. A scheduler runs each stage
in its own process, so between two stages its run keeps the home by a short lease instead.
"""

import logging
import sys
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta, timezone
from functools import partial
from importlib import import_module
from typing import NamedTuple

from int2ba.atomic import write_text
from int2ba.errors import BusyError, Int2BaError, UsageError
from int2ba.ingest.checks.apart import runner_apart
from int2ba.ingest.checks.suites import run_suites
from int2ba.operations.switching import rewrite_report
from int2ba.pipeline.stages import STAGES, perform
from int2ba.pipeline.telling import tell_of_failure
from int2ba.scratch import scratch_folder
from int2ba.settings import Change, Settings
from int2ba.signals import Stopped
from int2ba.store import unfinished
from int2ba.store.forgotten import Forgotten
from int2ba.store.home import Home, RunFolder
from int2ba.store.pruning import prune
from int2ba.store.records import Request, Run, now
from int2ba.store.recovery import settle

log = logging.getLogger(__name__)

LEASE = timedelta(minutes=15)
REFRESH_WRITES = 1.0  # seconds, at most, for which a refresh holds the home
TASK_ENDS = 30.0  # seconds for which the task before may still hold it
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


def run_job(settings: Settings, request: RunRequest, is_one_off: bool = False) -> Run:
    """A process that `is_one_off` has no use for Great Expectations afterwards."""
    home = home_for(settings)
    load_training = partial(import_module, "int2ba.pipeline.train")
    is_apart = is_one_off and "great_expectations" not in sys.modules
    checks = runner_apart(load_training) if is_apart else nullcontext(run_suites)
    run = None
    try:
        with checks as runner, home.locked(REFRESH_WRITES):
            run = _begin(home, settings, request)
            with _reporting_failure(home), _pruning_on_failure(home):
                for stage in STAGES if request.deploy else STAGES[:-1]:
                    run = perform(stage, home, settings, run, runner)
    except BaseException as error:
        if settings.alerts.to and (request.scheduled or isinstance(error, Exception)):
            with suppress(Int2BaError, OSError):
                run = run and home.run(run.id)
            tell_of_failure(settings, run)
        raise
    return run


@contextmanager
def _pruning_on_failure(home: Home) -> Iterator[None]:
    try:
        yield
    except BaseException:
        with suppress(OSError):
            prune(home)
        raise


@contextmanager
def _reporting_failure(home: Home) -> Iterator[None]:
    """One who stops a run by hand is not kept waiting for a report."""
    try:
        yield
    except BaseException as error:
        if not isinstance(error, Stopped | KeyboardInterrupt):
            rewrite_report(home)
        raise


@contextmanager
def trial_run(settings: Settings, stages: Sequence[str]) -> Iterator[Trial]:
    """Runs the first stages in a temporary home, for commands that only look at the data."""
    with scratch_folder() as folder:
        forgotten = Forgotten.of(Home.for_reading(settings.home))
        settings = settings.model_copy(update={"home": folder})
        home = home_for(settings)
        home.set_up()
        forgotten.save(home)
        run = _begin(home, settings, RunRequest())
        for stage in stages:
            run = perform(stage, home, settings, run)
        yield Trial(settings, home.folder(run), run)


def begin(settings: Settings, request: RunRequest) -> str:
    """Opens a run for a scheduler, and returns its id for `run_stage`. It keeps these settings."""
    home = home_for(settings)
    with home.locked(REFRESH_WRITES):
        run = _begin(home, settings, request)
        write_text(home.folder(run).settings, settings.model_dump_json())
    return run.id


def run_stage(home: Home, run_id: str, stage: str) -> Run:
    with home.locked(TASK_ENDS):
        run, releases = home.run(run_id), home.live().releases
        if run_id in releases[-1:] and stage == "deploy":
            had_failed = run.has_failed
            with _reporting_failure(home):
                run = perform(stage, home, Settings(home=home.root), run)
            if had_failed:
                rewrite_report(home)
        elif run_id in releases or run.status in ("published", "rolled back"):
            if run_id == home.runs()[-1].id:
                settle(home)  # it may have been killed just after publishing
            log.info(f"Run {run_id} was published. To plan again, clear its extract task.")
        elif not (kept := home.folder(run).settings).exists():
            raise Int2BaError(
                f"A later run or a rollback replaced run {run_id}. Clear its extract task, with "
                "those downstream, or trigger a new run."
            )
        else:
            with _reporting_failure(home):
                run = perform(stage, home, Settings.model_validate_json(kept.read_bytes()), run)
    return run


def give_up(settings: Settings, key: str) -> None:
    """For a scheduler whose run has failed for good. Its task may have died without a word."""
    home, run = Home(settings.home), None
    with suppress(Int2BaError, OSError):
        run = next((r for r in reversed(home.runs_as_found()) if r.request.key == key), None)
    tell_of_failure(settings, run)
    if run and run.status in ("running", "interrupted"):
        with suppress(Int2BaError, OSError), home.locked(TASK_ENDS):
            if (run := home.run(run.id)).status == "running":
                home.save(run.changed(status="interrupted"))
                rewrite_report(home)


def home_for(settings: Settings) -> Home:
    if settings.source.transactions is None:
        raise UsageError("Name the purchases with --transactions, or source.transactions.")
    return Home(settings.home)


def _begin(home: Home, settings: Settings, request: RunRequest) -> Run:
    today = request.due.astimezone(settings.time_zone or LAST_ZONE_ON_EARTH).date()
    tomorrow = now().astimezone(settings.time_zone).date() + timedelta(days=1)
    if request.as_of and request.as_of > tomorrow:
        raise UsageError(
            f"Cannot plan for {request.as_of}: the latest day is tomorrow, {tomorrow}."
        )
    runs = home.runs()
    for last in runs[-1:]:
        _respect_lease(last, request)
    settle(home)
    if unfinished.being_forgotten(home):
        from int2ba.operations.forget import finish_forgetting_if_possible

        finish_forgetting_if_possible(home, despite_damage=True)  # the extract leaves them out

    # An attempt whose data was sound has fixed the day for every later attempt at the same run.
    attempts = (run for run in runs if request.key and run.request.key == request.key)
    fixed = (run.as_of for run in attempts if "validate" in run.seconds)
    asked = Request(
        key=request.key,
        scheduled=request.scheduled,
        deploy=request.deploy,
        accept=sorted(set(request.accept)),
        lifts_hold=request.asked_training in ("full", "finetune") and not request.scheduled,
        as_of=request.as_of or next(fixed, None),
    )
    for last in runs[-1:]:  # a scheduler tells of its own
        if last.status == "running" and not last.request.key:
            tell_of_failure(settings, last.changed(status="interrupted"))
    run = home.save(Run(id=home.next_run_id(), request=asked, today=today))
    # Whoever takes the home over prunes the folder, which ends this run's claim.
    home.folder(run).path.mkdir()
    return run


def _respect_lease(last: Run, request: RunRequest) -> None:
    between_stages, end = last.status == "running" and last.stage is None, last.updated_at + LEASE
    key = last.request.key
    if not (between_stages and key and key != request.key and now() < end):
        return
    if not request.has_ended(key):
        raise BusyError(
            f"{key} is under way. Try again when it has finished. If it was ended in Airflow, "
            f"trigger the next run there, or wait until {end:%H:%M} UTC."
        )
