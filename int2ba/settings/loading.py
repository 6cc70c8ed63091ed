"""Loads the settings: `int2ba.toml`, then the environment, then flags."""

import os
import tomllib
from pathlib import Path
from typing import Any

from pydantic import ValidationError
from pydantic_settings import EnvSettingsSource, SettingsError

from int2ba.errors import UsageError
from int2ba.settings import Settings, problems
from int2ba.text import decoded

DEFAULT_FILE = Path("int2ba.toml")
PATH_KEYS = {"home", "transactions", "today", "orders", "items", "exclusions", "folder"}
WORD_KEYS = {"model", "train", "device", "only", "from"}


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
        raise UsageError(f'Settings: {error}. There a list is JSON, such as ["a"].') from None
    except ValidationError as error:
        raise UsageError(f"Settings: {problems(error)}. See docs/settings.md.") from None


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
