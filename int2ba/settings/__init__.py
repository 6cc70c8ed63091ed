"""One strict model of the settings, for the command line, the DAG form and the docs."""

import codecs
import json
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any, Literal, Self, get_args
from zoneinfo import ZoneInfo

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    StringConstraints,
    ValidationError,
    field_validator,
    model_validator,
)
from pydantic_settings import BaseSettings

from int2ba.data.days import NamedDays
from int2ba.errors import UsageError
from int2ba.models.registry import entry_point

TrainMode = Literal["auto", "full", "finetune", "none"]
Change = Literal["shrink", "growth", "ids", "prices", "stock"]
Device = Literal["auto", "cpu", "cuda"]
Column = Literal[
    "user_id",
    "item_id",
    "purchased_at",
    "quantity",
    "amount",
    "price",
    "order_id",
    "name",
    "category",
    "department",
    "brand",
    "available",
    "status",
    "cancelled_at",
    "phone",
    "listing_id",
    "variant",
    "store",
    "time",
    "line_id",
    "parent_line_id",
    "product_type",
    "cancelled_quantity",
    "refunded_quantity",
]
Location = Annotated[Path, AfterValidator(lambda path: path.expanduser().absolute())]
Labels = Annotated[list[str], BeforeValidator(lambda v: [v] if isinstance(v, str) else v)]
ListName = Annotated[str, StringConstraints(pattern=r"^[a-z][a-z0-9_-]{0,39}$")]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)


class Source(Section):
    transactions: Location | None = None
    today: Location | None = None
    orders: Location | None = None
    items: Location | None = None
    date_format: str | None = None
    decimal: Literal[".", ","] | None = None
    encoding: str | None = None
    table: str | None = None
    item_table: str | None = None
    ignore_items: Labels = []
    bought: Labels = []
    not_bought: Labels = []
    stand_ins: Labels = []
    real_customers: Labels = []
    mostly_guests: bool = False
    read_all: bool = False
    recent_days: int = Field(default=7, ge=1, le=3650)
    full_read_days: int = Field(default=7, ge=1)
    columns: dict[Column, str] = {}
    item_columns: dict[Column, str] = {}

    @field_validator("encoding")
    @classmethod
    def _known_encoding(cls, name: str | None) -> str | None:
        try:
            return name and codecs.lookup(name).name
        except LookupError as error:
            raise ValueError(str(error)) from None


class Limits(Section):
    """The rules that the whole shop and each named list have."""

    blocked_items: Labels = []
    blocked_categories: Labels = []
    exclusions: Location | None = None
    max_per_category: int | None = Field(default=None, ge=1, le=100)
    only: Literal["repeats", "new"] | None = None


class Rules(Limits):
    plan_stopped_items: bool = False


class NamedList(Limits):
    model_config = ConfigDict(populate_by_name=True)

    drawn_from: Literal["next_baskets", "due"] = Field(default="next_baskets", alias="from")


class Due(Section):
    top: int = Field(default=20, ge=1, le=500)


class Control(Section):
    share: float = Field(default=0, ge=0, le=0.5)


class Checks(Section):
    folder: Location | None = None


class Alerts(Section):
    to: Labels = Field(default=[], repr=False)  # they may hold passwords


class Serving(Section):
    host: str = Field(default="127.0.0.1", pattern=r"^[\w.-]+$")
    port: int = Field(default=8080, ge=1, le=65531)
    workers: int = Field(default=1, ge=1)
    batch_size: int = Field(default=16, ge=1)
    batch_delay_ms: int = Field(default=1, ge=1)
    key_minutes: float = Field(default=10 * 365 * 24 * 60, gt=0)


class Airflow(Section):
    port: int = Field(default=8090, ge=1, le=65535)
    nightly: str | None = None
    weekly: str | None = None
    refresh: str = "*/15 * * * *"
    gpu_queue: str | None = None
    retry_seconds: float = Field(default=60, gt=0)
    timeout_hours: float = Field(default=6, gt=0)
    keep_log_days: int | None = Field(default=None, ge=1)


class Ray(Section):
    workers: int = Field(default=0, ge=0)
    # Not "local", with which Ray would start a cluster of its own on its default settings.
    address: str | None = Field(default=None, pattern=r"^(auto|[\w.-]+:\d+)$")


class Settings(BaseSettings):
    model_config = {"extra": "forbid", "frozen": True, "validate_default": True}

    home: Location = Path("int2ba-home")
    model: str | None = None
    train: TrainMode = "auto"
    device: Device = "auto"
    seed: int = Field(default=0, ge=0, lt=2**32)
    time_zone: ZoneInfo | None = None
    closed_days: Labels = []
    source: Source = Source()
    rules: Rules = Rules()
    lists: dict[ListName, NamedList] = Field(default={}, max_length=20)
    due: Due = Due()
    control: Control = Control()
    checks: Checks = Checks()
    alerts: Alerts = Alerts()
    serving: Serving = Serving()
    airflow: Airflow = Airflow()
    ray: Ray = Ray()

    @field_validator("model")
    @classmethod
    def _known_model(cls, name: str | None) -> str | None:
        return name if name is None else entry_point(name).name

    @field_validator("closed_days", mode="before")
    @classmethod
    def _readable_days(cls, days: Any) -> list[str]:
        """TOML reads a date without quotes as a date."""
        names = list(map(str, days if isinstance(days, list | tuple) else [days]))
        NamedDays(names)
        return names

    @model_validator(mode="after")
    def _lists_can_be_filled(self) -> Self:
        for name, own in self.lists.items():
            wanted = {self.rules.only, own.only, "repeats" if own.drawn_from == "due" else None}
            if wanted >= {"repeats", "new"}:
                raise ValueError(
                    f"lists.{name} would be empty: its rules and the shop's ask for only new items "
                    "and only repeats, which is all that `due` has"
                )
        return self

    @property
    def blocked_anywhere(self) -> list[str]:
        """Categories, for the shop or for a list."""
        return [c for own in (self.rules, *self.lists.values()) for c in own.blocked_categories]

    # With no time zone, the schedule is in UTC, where yesterday is over everywhere at noon.
    @property
    def nightly_cron(self) -> str:
        usual = "0 3 * * *" if self.time_zone else "15 12 * * *"
        return usual if self.airflow.nightly is None else self.airflow.nightly

    @property
    def weekly_cron(self) -> str:
        usual = "0 5 * * 0" if self.time_zone else "15 14 * * 0"
        return usual if self.airflow.weekly is None else self.airflow.weekly

    @classmethod
    def settings_customise_sources(cls, *_: Any, **sources: Any) -> tuple[Any, ...]:
        return (sources["init_settings"],)  # load_settings() has merged the rest


def problems(error: ValidationError) -> str:
    """One short phrase for each of pydantic's findings."""
    return "; ".join(
        f"{'.'.join(map(str, problem['loc']))}: ".removeprefix(": ")
        + ("unknown key" if problem["type"] == "extra_forbidden" else problem["msg"])
        for problem in error.errors()[:5]
    )


def accepted(words: Iterable[str], shrink: bool = False) -> list[Change]:
    """The changes that a user names, with commas or one by one."""
    named: list[Any] = " ".join(words).lower().replace(",", " ").split() + ["shrink"] * shrink
    for word in set(named) - set(get_args(Change)):
        raise UsageError(f'Cannot accept "{word}". Choose from {", ".join(get_args(Change))}.')
    return named


def as_toml(value: str | list[str]) -> str:
    """As it would be written in int2ba.toml."""
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")
