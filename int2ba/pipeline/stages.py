"""Calls each stage, and keeps its result, time, warnings and any failure in the run's record."""

import time
from contextlib import suppress

from int2ba.errors import DamagedError
from int2ba.garbage import hand_back_memory
from int2ba.ingest.checks.suites import Runner, run_suites
from int2ba.settings import Settings
from int2ba.signals import naming_the_stop
from int2ba.store.home import Home
from int2ba.store.records import Run, Warn, Warnings
from int2ba.store.stage_results import ChecksFailedError

STAGES = ("extract", "validate", "train", "gate", "plan", "publish", "deploy")


def perform(
    stage: str, home: Home, settings: Settings, run: Run, runner: Runner = run_suites
) -> Run:
    run = home.save(run.changed(status="running", stage=stage, error=None))
    warnings, started = Warnings(), time.perf_counter()
    try:
        with naming_the_stop():
            run = _with_result_of(stage, settings, run, warnings, runner)
    except BaseException as error:
        run = run.changed(status="failed", error=str(error) or type(error).__name__)
        if isinstance(error, ChecksFailedError):
            run = run.changed(validated=error.result)
        with suppress(OSError, DamagedError):  # the disk may be full
            # Publishing stores its result before it goes live, and may have failed only after that.
            home.save(run.changed(published=home.run(run.id).published).warned(warnings))
        raise
    hand_back_memory()
    seconds = run.seconds | {stage: round(time.perf_counter() - started, 3)}
    return home.save(run.changed(stage=None, seconds=seconds).warned(warnings))


def _with_result_of(stage: str, settings: Settings, run: Run, warn: Warn, runner: Runner) -> Run:
    """Imported late: a scheduler's task loads PyTorch or Great Expectations only if it must."""
    match stage:
        case "extract":
            from int2ba.pipeline.extract import extract

            return run.changed(extracted=extract(settings, run, warn))
        case "validate":
            from int2ba.pipeline.validate import validate

            return run.changed(validated=validate(settings, run, warn, runner=runner))
        case "train":
            from int2ba.pipeline.train import train

            return run.changed(trained=train(settings, run, warn))
        case "gate":
            from int2ba.pipeline.gate import gate

            return run.changed(chosen=gate(settings, run))
        case "plan":
            from int2ba.pipeline.plan import plan

            return run.changed(planned=plan(settings, run, warn))
        case "publish":
            from int2ba.pipeline.publish import publish

            return run.changed(published=publish(settings, run, warn))
        case "deploy":
            from int2ba.pipeline.deploy import deploy

            deploy(settings)
            return run
    raise ValueError(f"There is no stage {stage}.")
