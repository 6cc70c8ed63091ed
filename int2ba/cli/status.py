"""What `int2ba status` prints."""

from pydantic_core import to_json

from int2ba.cli.views import say, show_accuracy, table
from int2ba.errors import Int2BaError
from int2ba.operations.status import Status, status_of
from int2ba.store.home import Home
from int2ba.store.records import Run, required

RECENT_RUNS = 10


def show_status(home: Home, as_json: bool = False) -> bool:
    """Returns whether all is well."""
    status = status_of(home)
    if not status.runs and not home.live().releases:
        raise Int2BaError(f"Nothing has run in {home.root}. Start with `int2ba run`.")
    if as_json:
        print(to_json(status.as_dict(), indent=2, ensure_ascii=True).decode())
    else:
        _in_words(home, status)
    return not status.faults


def _in_words(home: Home, status: Status) -> None:
    if (found := status.accuracy) and found.is_poor:
        say(f"Warning: {found.headline} {found.sentence}\n")
    if published := status.published:
        counts, chosen = required(published.extracted), required(published.chosen)
        say(
            f"Published: plans for {counts.customers:,} customers on {published.as_of}, "
            f"by {chosen.model_version}, in {home.results}\n{chosen.reason}\n"
        )
        show_accuracy(chosen)
    table(
        ["Run", "Started (UTC)", "As of", "Status", "Training", "Model version", "Seconds"],
        map(_row, status.runs[-RECENT_RUNS:]),
    )
    for line in (*status.notes, *(f"Warning: {text}" for text in status.warnings), *status.faults):
        say(line)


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
