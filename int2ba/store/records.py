"""What the home folder remembers: one record a run, and which runs are live."""

import logging
from datetime import UTC, date, datetime
from typing import Any, Literal

from pydantic import BaseModel, Field

from int2ba.data.days import day_number
from int2ba.settings import Change

FORMAT = 1

Status = Literal["running", "published", "failed", "interrupted", "rolled back"]


def now() -> datetime:
    return datetime.now(UTC)


class Accuracy(BaseModel):
    """How one night's plans did against one day's baskets."""

    day: date
    as_of: date
    model_version: str
    baskets: int
    ndcg_at_10: float
    recall_at_10: float
    basket_f1: float
    buy_again_ndcg_at_10: float
    buy_again_recall_at_10: float


class Bin(BaseModel):
    """Planned rows whose probabilities lie in the same twentieth."""

    number: int
    rows: int
    expected: float  # the sum of their probabilities
    bought: int


class Check(BaseModel):
    name: str
    passed: bool
    waived: bool = False  # it failed, and the user accepted the change


class Run(BaseModel):
    id: str
    status: Status = "running"
    started_at: datetime = Field(default_factory=now)
    updated_at: datetime = Field(default_factory=now)
    key: str | None = None  # a scheduler's own name for the run
    scheduled: bool = False
    deploy: bool = True
    accept: list[Change] = []  # as asked of this run
    accepted: dict[Change, date] = {}  # the last day of trade when a run last had to accept each
    today: date  # in the shop, when the run began
    as_of: date | None = None
    stage: str | None = None  # the one under way, or the one that failed
    seconds: dict[str, float] = {}
    warnings: list[str] = []
    error: str | None = None

    rows_read: int | None = None
    left_out: dict[str, int] = {}
    purchases: int | None = None
    customers: int | None = None
    items: int | None = None
    first_day: date | None = None
    last_day: date | None = None
    checks: list[Check] = []

    training: Literal["full", "finetune", "none"] | None = None
    device: str | None = None
    held_out_from: date | None = None
    new_version: str | None = None
    lifts_hold: bool = False

    model: str | None = None
    model_version: str | None = None
    source: str | None = None  # "model", or the fallback that planned instead
    decision: Literal["new", "live", "trend"] | None = None
    reason: str | None = None
    weights: dict[str, str] = {}  # for each model, its last version that passed the gate
    calibration: dict[str, Any] = {}
    stranger_calibration: dict[str, Any] = {}  # for customers with no basket yet
    held_out_baskets: int | None = None
    ndcg_at_10: float | None = None
    recall_at_10: float | None = None
    trend_ndcg_at_10: float | None = None
    buy_again_ndcg_at_10: float | None = None
    buy_again_recall_at_10: float | None = None
    held_out_reliability: list[Bin] = []
    empty_plans: int | None = None

    # How the plans that this run replaced did.
    accuracy: list[Accuracy] = []
    reliability: list[Bin] = []

    def warn(self, message: str) -> None:
        """Logs it and records it, once however often the stage is repeated."""
        logging.getLogger("int2ba").warning(message)
        self.warnings = list(dict.fromkeys([*self.warnings, message]))

    @property
    def day(self) -> int:
        """`as_of` as the arrays hold it. The extract stage fixes it."""
        assert self.as_of is not None
        return day_number(self.as_of)


class Live(BaseModel):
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

    def status_of(self, run: Run) -> Status:
        """Whatever then happened to its stages, its process or its record."""
        if run.id in self.releases:
            return "published"
        return "rolled back" if run.id == self.undone else run.status

    @staticmethod
    def run_of(version: str) -> str:
        return version.partition(".")[0]

    def is_current(self, version: str) -> bool:
        """Whether the releases have not been rewritten since that version was made."""
        return version == self.version(self.run_of(version))
