"""Runs Great Expectations suites inside DuckDB, so that no table is loaded into memory."""

import json
import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from int2ba.database import CONFIG, memory_limit
from int2ba.errors import UsageError
from int2ba.ingest.kept.file import attach
from int2ba.shipped import SHIPPED
from int2ba.text import decoded

TABLES = ("lines", "purchases", "items", "trade", "changes", "recent")
# By default, each check would scan the table once more, for examples.
COUNTS_ONLY = {"result_format": "BASIC", "partial_unexpected_count": 0}


@dataclass(frozen=True)
class Outcome:
    name: str
    passed: bool
    critical: bool
    message: str
    table: str = ""
    column: str | None = None  # None too if the check could not run


class Suites(NamedTuple):
    """What to check."""

    database: Path
    lines: Path  # the kept lines that its views refer to
    files: dict[str, Path]  # by table
    sentences: Mapping[str, str]  # say in words what some columns found


Runner = Callable[[Suites], list[Outcome]]


def suite_files(own_folder: Path | None) -> dict[str, Path]:
    """By the table that each checks. A user's file replaces the shipped one of its name."""
    if own_folder and not own_folder.is_dir():
        raise UsageError(f"checks.folder is {own_folder}, which is not a folder.")
    folders = [SHIPPED / "expectations", *([own_folder] if own_folder else [])]
    files = {path.stem: path for folder in folders for path in folder.glob("*.json")}
    for stray in files.keys() - TABLES:
        raise UsageError(f"{files[stray]}: name a suite after its table: {', '.join(TABLES)}.")
    return {table: files[table] for table in TABLES if table in files}


def least_allowed(file: Path, column: str) -> float:
    """The lower bound that a suite's critical checks set for a column."""
    try:
        return max(
            (
                float(check["kwargs"].get("min_value") or 0)
                for check in json.loads(decoded(file.read_bytes()))["expectations"]
                if check["kwargs"].get("column") == column
                and check.get("severity", "critical") == "critical"
            ),
            default=0,
        )
    except (ValueError, LookupError, TypeError) as error:
        raise UsageError(f"{file} is not a valid suite: {error}") from None


def load() -> Any:
    """Great Expectations, which takes seconds to import."""
    os.environ.setdefault("GX_ANALYTICS_ENABLED", "false")
    import great_expectations

    return great_expectations


@contextmanager
def _great_expectations(database: Path, lines: Path) -> Iterator[tuple[Any, Any]]:
    gx = load()
    from sqlalchemy import Engine, NullPool, event
    from sqlalchemy.engine.cursor import FullyBufferedCursorFetchStrategy

    # GX reads a result after handing its connection back, when DuckDB has already dropped it.
    def keep_rows(conn: Any, cursor: Any, context: Any, **_: Any) -> None:
        if conn.dialect.name == "duckdb" and context and cursor.description:
            context.cursor_fetch_strategy = FullyBufferedCursorFetchStrategy(cursor)
            dialects.add(conn.dialect)

    dialects: set[Any] = set()
    context: Any = gx.get_context(mode="ephemeral")
    context.variables.progress_bars = {"globally": False}
    event.listen(Engine, "after_cursor_execute", keep_rows, named=True)
    try:
        source = context.data_sources.add_sql(
            "extract",
            connection_string="duckdb:///extract",  # in a real path, $ and % would be special
            kwargs={
                "connect_args": {
                    "database": database,
                    "read_only": True,
                    "config": CONFIG | {"memory_limit": memory_limit()},
                },
                "poolclass": NullPool,
            },
        )
        with source.get_engine().connect() as held:  # or each query would open the file anew
            attach(held.connection.driver_connection, lines, read_only=True)
            yield gx, source
    finally:
        event.remove(Engine, "after_cursor_execute", keep_rows)
        for dialect in dialects:  # DuckDB would report its types there as leaks, on exit
            dialect._type_memos.clear()


def run_suites(suites: Suites) -> list[Outcome]:
    return list(_outcomes(*suites))


def _outcomes(
    database: Path, lines: Path, files: dict[str, Path], sentences: Mapping[str, str]
) -> Iterator[Outcome]:
    with _great_expectations(database, lines) as (gx, source):
        for table, file in files.items():
            try:
                suite = _suite(gx, json.loads(decoded(file.read_bytes())))
            except Exception as error:  # GX has no one class for a suite that it cannot build
                raise UsageError(f"{file} is not a valid suite: {error}") from None
            asset = source.add_table_asset(table, table_name=table)
            batch = asset.add_batch_definition_whole_table(table).get_batch()
            try:
                results = batch.validate(
                    suite, expectation_parameters=suite.suite_parameters, result_format=COUNTS_ONLY
                ).results
            except gx.exceptions.GreatExpectationsError as error:
                raise UsageError(f"{file} could not be run: {error}") from None
            yield from (_outcome(file, result, sentences) for result in results)
            if missing := len(suite.expectations) - len(results):
                yield Outcome(
                    file.name, False, True, f"{missing} checks in {file.name} did not run."
                )


def _suite(gx: Any, written: dict[str, Any]) -> Any:
    """GX only logs a check that it cannot build, and would pass the suite without it."""
    suite = gx.ExpectationSuite(**written)
    if dropped := len(written.get("expectations", [])) - len(suite.expectations):
        raise ValueError(
            f"{dropped} of its checks cannot be built. Is each type spelt as in "
            "expect_column_values_to_be_unique, and each severity critical, warning or info?"
        )
    return suite


def _outcome(file: Path, result: Any, sentences: Mapping[str, str]) -> Outcome:
    check, found = result.expectation_config, result.result
    title = check.description or check.type
    name, column = f'"{title}"', check.kwargs.get("column")
    where = f"{file.name}: {check.type}" + (f" on {column}" if column else "")
    # GX reports a check that crashed as one that failed. That must never pass as a mere warning.
    if crash := _crash(result.exception_info):
        return Outcome(title, False, True, f"Check {name} could not run ({where}): {crash[:200]}")
    critical = check.severity.value == "critical"
    if check.description and not critical:  # a shop may read this every morning
        where = file.name
    if sentence := sentences.get(column):
        seen = f". {sentence}"
    elif found.get("unexpected_count") and found.get("element_count"):
        seen = f": {found['unexpected_count']:,} of {found['element_count']:,} rows ({where})."
    else:
        seen = f": found {found.get('observed_value')} ({where})."
    message = f"Check {name} failed{seen} {check.notes or ''}".strip()
    return Outcome(title, bool(result.success), critical, message, file.stem, column)


def _crash(info: Any) -> str | None:
    reports = [info] if "raised_exception" in info else info.values()
    return next((r["exception_message"] for r in reports if r["raised_exception"]), None)
