"""How a home stands, for `int2ba status`, its JSON and the page in Airflow."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from int2ba import advice
from int2ba.errors import BusyError, DamagedError, EndpointError
from int2ba.report.verdict import Standing, Verdict, recorded, scored_days, standing, verdict
from int2ba.store import unfinished
from int2ba.store.forgotten import Forgotten
from int2ba.store.home import Home
from int2ba.store.kept import require_whole
from int2ba.store.reading import opened
from int2ba.store.records import Run, now, required

IDLE = timedelta(days=2)
OF_LAST_RUN = {"id", "as_of", "status", "stage", "error", "started_at", "updated_at", "seconds"}


@dataclass(frozen=True)
class Status:
    runs: list[Run]  # oldest first
    published: Run | None
    live_since: datetime | None
    is_held: bool
    accuracy: Standing | None
    served: str | None  # the version that a running endpoint answers with
    notes: list[str]
    warnings: list[str]
    ailments: list[str]  # what is amiss with the home or the endpoint

    @property
    def faults(self) -> list[str]:
        failed = (last for last in self.runs[-1:] if last.has_failed)
        ended = (f"Run {r.id} {r.ending}" + (f": {r.error}" if r.error else ".") for r in failed)
        return [*ended, *self.ailments]

    @property
    def verdict(self) -> Verdict:
        return verdict(self.published, self.runs, self.accuracy)

    def as_dict(self) -> dict[str, Any]:
        return {
            "ok": not self.faults,
            "verdict": self.verdict.headline,
            "is_warning": self.verdict.is_warning,
            "live": self.published
            and facts_of(self.published)
            | {"since": self.live_since, "training_held": self.is_held},
            "last_run": self.runs[-1].model_dump(include=OF_LAST_RUN) if self.runs else None,
            "accuracy": self.accuracy and self.accuracy.model_dump(),
            "endpoint_version": self.served,
            "warnings": self.warnings,
            "faults": self.faults,
        }


def facts_of(run: Run) -> dict[str, Any]:
    """Of a published run, in types that JSON has."""
    found, chosen = required(run.extracted), required(run.chosen)
    return {
        "run": run.id,
        "as_of": str(run.as_of),
        "model_version": chosen.model_version,
        **found.model_dump(include={"customers", "items", "purchases"}),
        **{
            name: chosen.held_out and round(getattr(chosen.held_out, name), 4)
            for name in ("ndcg_at_10", "recall_at_10", "buy_again_recall_at_10")
        },
    }


def status_of(home: Home) -> Status:
    runs, live = home.runs_as_found(), home.live()
    published = next((run for run in runs if run.id in live.releases[-1:]), None)
    accuracy = None
    if published:
        with recorded(runs) as db:
            accuracy = standing(published, scored_days(db))
    notes, warnings = [], [warning for last in runs[-1:] for warning in last.warnings]
    warnings += (f"{file} cannot be read, and is left out." for file in home.damaged_records())
    if any(run.request.scheduled for run in runs) and (idle := now() - runs[-1].started_at) > IDLE:
        warnings.append(f"No run has started for {idle.days:,} days. Is the schedule still on?")
    if live.held:
        notes.append(
            f"Training is on hold since a rollback. To resume, {advice.resuming_training()}."
        )
    faults, served = [*_damage(home), *_unfinished(home)], None
    if live.releases and home.is_served():
        from int2ba.endpoint.client import TorchServe

        try:
            served = TorchServe(home.serving).default()
        except (EndpointError, FileNotFoundError) as error:
            faults.append(f"The endpoint cannot be asked: {error}")
        else:
            lag = f"The endpoint answers with version {served}, not the published run."
            if served == live.version(live.releases[-1]):
                notes.append(f"The endpoint answers with the published run, as version {served}.")
            else:
                is_meant = published and not published.request.deploy and not live.undone
                (notes if is_meant else faults).append(f"{lag} To update it, {advice.deploying()}.")
    return Status(
        runs, published, live.changed_at, live.held, accuracy, served, notes, warnings, faults
    )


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
