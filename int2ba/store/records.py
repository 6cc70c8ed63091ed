"""What the home folder remembers: one record a run, and which runs are live."""

import logging
from collections.abc import Callable, Iterable
from datetime import UTC, date, datetime
from typing import Literal

from pydantic import Field, computed_field

from int2ba.data.days import day_number
from int2ba.settings import Change
from int2ba.store.stage_results import (
    Chosen,
    Extracted,
    Planned,
    Published,
    Record,
    Trained,
    Validated,
)

FORMAT = 2

Status = Literal["running", "published", "failed", "interrupted", "rolled back"]
Warn = Callable[[str], None]


def now() -> datetime:
    return datetime.now(UTC)


class Warnings(list[str]):
    """A `Warn` that logs each one and keeps it for the run's record."""

    def __call__(self, message: str) -> None:
        logging.getLogger("int2ba").warning(message)
        self.append(message)


def required[Result](result: Result | None) -> Result:
    """Of a stage that must have run by now."""
    assert result is not None
    return result


class Request(Record):
    """What was asked of a run."""

    as_of: date | None = None
    key: str | None = None  # a scheduler's own name for the run
    scheduled: bool = False
    deploy: bool = True
    accept: list[Change] = []
    lifts_hold: bool = False


class Run(Record):
    id: str
    request: Request
    today: date  # in the shop, when the run began
    status: Status = "running"
    started_at: datetime = Field(default_factory=now)
    updated_at: datetime = Field(default_factory=now)
    stage: str | None = None  # the one under way, or the one that failed
    seconds: dict[str, float] = {}
    warnings: list[str] = []
    error: str | None = None

    extracted: Extracted | None = None
    validated: Validated | None = None
    trained: Trained | None = None
    chosen: Chosen | None = None
    planned: Planned | None = None
    published: Published | None = None

    @computed_field  # type: ignore[prop-decorator]
    @property
    def as_of(self) -> date | None:
        """The day planned for. The extract stage fixes it, unless it was asked for."""
        return (self.extracted and self.extracted.as_of) or self.request.as_of

    @property
    def day(self) -> int:
        """`as_of` as the arrays hold it."""
        return day_number(required(self.as_of))

    @property
    def has_failed(self) -> bool:
        """Even after it was published, as when the deploy fails."""
        return self.error is not None or self.status == "interrupted"

    @property
    def is_stale(self) -> bool:
        return bool(self.validated and self.validated.is_stale)

    @property
    def ending(self) -> str:
        """Of one that has failed."""
        how = "failed" if self.error else "was cut short"
        return f"{how} in {self.stage}" if self.stage else how

    def warned(self, warnings: Iterable[str]) -> Run:
        """Each is kept once, however often its stage is repeated."""
        return self.changed(warnings=list(dict.fromkeys([*self.warnings, *warnings])))


class Live(Record):
    """What is published. A copy lies beside each results file, and moving the link to that file is
    the one step that publishes a run or rolls one back."""

    format: int = FORMAT
    releases: list[str] = []  # published runs that are still kept; the last is live
    results: str | None = None  # the file that `results.duckdb` points to
    has_forgotten: bool = False  # so that losing both lists of them is noticed
    held: bool = False  # after a rollback, training waits for the user
    changed_at: datetime | None = None  # when the live run became so
    undone: str | None = None  # the run before it, if that was rolled back
    rollback_key: str | None = None  # a scheduler's name for that rollback
    revision: int = 0  # how often `forget` or a rollback has rewritten the releases

    def version(self, run_id: str) -> str:
        """The name of a run's folder, and of its version at the endpoint."""
        return f"{run_id}.{self.revision}" if self.revision else run_id

    def applied_to(self, run: Run) -> Run:
        """With the status that this gives it, whatever then happened to its process or record."""
        if run.id in self.releases:
            return run.changed(status="published")
        return run.changed(status="rolled back") if run.id == self.undone else run

    @staticmethod
    def run_of(version: str) -> str:
        return version.partition(".")[0]

    def is_current(self, version: str) -> bool:
        """Whether the releases have not been rewritten since that version was made."""
        return version == self.version(self.run_of(version))
