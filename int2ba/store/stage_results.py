"""What each stage returns. A run's record keeps them, and later stages read them there."""

from datetime import date
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict

from int2ba.errors import DataError
from int2ba.settings import Change


class Record(BaseModel):
    model_config = ConfigDict(frozen=True)

    def changed(self, **fields: Any) -> Self:
        assert fields.keys() <= type(self).model_fields.keys()
        return self.model_copy(update=fields)


class Extracted(Record):
    as_of: date | None = None  # the day to plan for; `check` has none
    rows_read: int
    left_out: dict[str, int]
    purchases: int
    customers: int
    items: int
    first_day: date | None
    last_day: date | None
    accepted: dict[Change, date] = {}  # as the published run had it; see `Validated`


class Check(Record):
    name: str
    passed: bool
    waived: bool = False  # it failed, and the user accepted the change


class Validated(Record):
    checks: list[Check]
    accepted: dict[Change, date] = {}  # the last day of trade when a run last had to accept each
    is_stale: bool = False  # the source's sales have stopped


class ChecksFailedError(DataError):
    """The data is broken. The record still gets the checks' outcomes."""

    def __init__(self, message: str, result: Validated | None = None) -> None:
        super().__init__(message)
        self.result = result


class Trained(Record):
    mode: Literal["full", "finetune", "none"]
    device: str
    held_out_from: date | None
    new_version: str | None = None


class Bin(Record):
    """Planned rows whose probabilities lie in the same twentieth."""

    number: int
    rows: int
    expected: float  # the sum of their probabilities
    bought: int


class HeldOut(Record):
    """How the chosen model did on the held-out days."""

    baskets: int
    ndcg_at_10: float
    recall_at_10: float
    trend_ndcg_at_10: float
    buy_again_ndcg_at_10: float
    buy_again_recall_at_10: float
    reliability: list[Bin]


Role = Literal["new", "live", "trend", "buy-again"]


class Chosen(Record):
    """The model that the gate chose to plan."""

    model: str
    model_version: str
    source: str  # "model", or the fallback that plans instead
    decision: Role
    reason: str
    weights: dict[str, str]  # for each model, its last version that passed the gate
    calibration: dict[str, Any]
    cart_calibration: dict[str, Any] | None = None  # without it, `calibration` serves
    stranger_calibration: dict[str, Any]  # for customers with no basket yet
    held_out: HeldOut | None  # None if those days had no returning customer


class Week(Record):
    """How what is due was planned."""

    calibration: dict[str, Any]
    top: int


class Planned(Record):
    empty_plans: int
    week: Week | None = None  # a run of release 0.2.0 has none


class Accuracy(Record):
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


class DueAccuracy(Record):
    """How a sample of one night's `due` did in the week from that day."""

    day: date
    due_expected: float
    due_bought: int
    due_precision: float  # of its likeliest tenth


class Control(Record):
    salt: str
    share: float


class Published(Record):
    """How earlier plans did, and the control group from this run on."""

    control: Control | None = None
    due: list[DueAccuracy] = []
    accuracy: list[Accuracy] = []
    reliability: list[Bin] = []
