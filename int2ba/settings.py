"""One strict model of the settings: `int2ba.toml`, then the environment, then flags."""

import codecs
import json
import os
import tomllib
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any, Literal, get_args
from zoneinfo import ZoneInfo

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    field_validator,
)
from pydantic_settings import BaseSettings, EnvSettingsSource, SettingsError

from int2ba.data.days import NamedDays
from int2ba.errors import UsageError
from int2ba.models.registry import entry_point
from int2ba.text import decoded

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

DEFAULT_FILE = Path("int2ba.toml")
PATH_KEYS = {"home", "transactions", "orders", "items", "exclusions", "folder"}
WORD_KEYS = {"model", "train", "device", "only"}


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)


class Source(Section):
    transactions: Location | None = None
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
    columns: dict[Column, str] = {}
    item_columns: dict[Column, str] = {}

    @field_validator("encoding")
    @classmethod
    def _known_encoding(cls, name: str | None) -> str | None:
        try:
            return name and codecs.lookup(name).name
        except LookupError as error:
            raise ValueError(str(error)) from None


class Rules(Section):
    blocked_items: Labels = []
    blocked_categories: Labels = []
    exclusions: Location | None = None
    max_per_category: int | None = Field(default=None, ge=1, le=100)
    only: Literal["repeats", "new"] | None = None
    plan_stopped_items: bool = False


class Checks(Section):
    folder: Location | None = None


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
    gpu_queue: str | None = None
    retry_seconds: float = Field(default=60, gt=0)
    timeout_hours: float = Field(default=6, gt=0)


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
    checks: Checks = Checks()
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


def settings_file(config: Path | str | None) -> Path | None:
    """The file that was named, or else the default one if it exists."""
    if named := config or os.environ.get("INT2BA_CONFIG"):
        return Path(named).absolute()
    return DEFAULT_FILE.absolute() if DEFAULT_FILE.exists() else None


def load_settings(config: Path | str | None = None, **flags: Any) -> Settings:
    """Flags that are None were not given."""
    file = settings_file(config)
    written = _read(file) if file else {}
    try:
        environment = EnvSettingsSource(
            Settings, env_prefix="INT2BA_", env_nested_delimiter="__", env_ignore_empty=True
        )()
        return Settings(**_merged(_merged(written, environment), flags))
    except SettingsError as error:
        raise UsageError(f"Settings: {error}.") from None
    except ValidationError as error:
        raise UsageError(f"Settings: {problems(error)}. See docs/settings.md.") from None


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


def _read(file: Path) -> dict[str, Any]:
    try:
        return _tidied(tomllib.loads(decoded(file.read_bytes())), file.parent)
    except (OSError, ValueError) as error:
        hint = " Text needs straight quotes; put a Windows path in 'single' ones."
        hint = hint if isinstance(error, tomllib.TOMLDecodeError) else ""
        raise UsageError(f"Cannot read the settings in {file}: {error}.{hint}") from None


def _tidied(values: dict[str, Any], folder: Path) -> dict[str, Any]:
    """Letter case does not matter in keys. A path is relative to the file, so that it means the
    same from cron or Airflow."""
    tidy = {key.lower(): value for key, value in values.items()}
    if len(tidy) < len(values):
        raise ValueError("a key is given twice, in different letter case")
    for key, value in tidy.items():
        if isinstance(value, dict):
            tidy[key] = _tidied(value, folder)
        elif key in PATH_KEYS and isinstance(value, str):
            tidy[key] = folder / Path(value).expanduser()
        elif key in WORD_KEYS and isinstance(value, str):
            tidy[key] = value.lower()
    return tidy


def _merged(below: dict[str, Any], above: dict[str, Any]) -> dict[str, Any]:
    merged = dict(below)
    for key, value in above.items():
        if isinstance(value, dict) and isinstance(merged.get(key, {}), dict):
            merged[key] = _merged(merged.get(key, {}), value)
        elif value is not None:
            merged[key] = value
    return merged
