"""What `int2ba status` prints."""

from collections.abc import Iterator
from contextlib import suppress

from int2ba.cli.views import say, show_accuracy, table
from int2ba.errors import BusyError, DamagedError, EndpointError, Int2BaError
from int2ba.store import unfinished
from int2ba.store.forgotten import Forgotten
from int2ba.store.home import Home
from int2ba.store.kept import require_whole
from int2ba.store.reading import opened
from int2ba.store.records import Run, required

RECENT_RUNS = 10


def show_status(home: Home) -> bool:
    """Returns whether all is well."""
    runs, live = home.runs(), home.live()
    if not runs and not live.releases:
        raise Int2BaError(f"Nothing has run in {home.root}. Start with `int2ba run`.")
    if runs and home.was_killed(runs[-1]):
        runs[-1] = runs[-1].changed(status="interrupted")
    for published in (run for run in runs if run.id in live.releases[-1:]):
        found, chosen = required(published.extracted), required(published.chosen)
        say(
            f"Published: plans for {found.customers:,} customers on {published.as_of}, "
            f"by {chosen.model_version}, in {home.results}\n{chosen.reason}\n"
        )
        if live.held:
            say("Training is on hold since a rollback. Resume with `int2ba run --train full`.\n")
        show_accuracy(chosen)
    table(
        ["Run", "Started (UTC)", "As of", "Status", "Training", "Model version", "Seconds"],
        map(_row, runs[-RECENT_RUNS:]),
    )
    for warning in runs[-1].warnings if runs else ():
        say(f"Warning: {warning}")
    for file in home.damaged_records():
        say(f"Warning: {file} cannot be read, and is left out.")
    faults = [*_failure(runs), *_damage(home), *_unfinished(home), *_endpoint(home, runs)]
    for fault in faults:
        say(fault)
    return not faults


def _row(run: Run) -> list[object]:
    return [
        run.id,
        f"{run.started_at:%Y-%m-%d %H:%M}",
        run.as_of,
        run.status + (f" in {run.stage}" if run.stage else ""),
        run.trained and run.trained.mode,
        run.chosen and run.chosen.model_version,
        f"{sum(run.seconds.values()):.0f}",
    ]


def _failure(runs: list[Run]) -> Iterator[str]:
    for last in runs[-1:]:
        if last.error:
            yield f"Run {last.id} failed in {last.stage}: {last.error}"
        elif last.status == "interrupted":
            yield f"Run {last.id} was cut short."


def _damage(home: Home) -> Iterator[str]:
    try:
        Forgotten.of(home)
        for run_id in home.live().releases[-1:]:
            require_whole(home, run_id)
            with suppress(BusyError):
                opened(home.results).close()
    except DamagedError as error:
        yield str(error)


def _unfinished(home: Home) -> Iterator[str]:
    if unfinished.being_forgotten(home):
        yield "A customer is not yet wholly forgotten. Run `int2ba forget` again."
    if run_id := unfinished.unfinished_rollback(home):
        yield f"Run {run_id} is undone, but that rollback has not finished. Run it again."


def _endpoint(home: Home, runs: list[Run]) -> Iterator[str]:
    """It may lag behind a run that was told not to deploy."""
    live = home.live()
    if not (live.releases and home.is_served()):
        return
    from int2ba.endpoint.client import TorchServe

    try:
        served = TorchServe(home.serving).default()
    except (EndpointError, FileNotFoundError) as error:
        yield f"The endpoint cannot be asked: {error}"
        return
    if served == live.version(live.releases[-1]):
        say(f"The endpoint answers with the published run, as version {served}.")
        return
    lag = f"The endpoint answers with version {served}, not the published run. Run `int2ba deploy`."
    if (
        any(run.id == live.releases[-1] and not run.request.deploy for run in runs)
        and not live.undone
    ):
        say(lag)
    else:
        yield lag
