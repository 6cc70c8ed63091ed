"""Keeps the tasks' logs short enough to read, and few enough to keep."""

import logging
import multiprocessing
import textwrap
import time
from contextlib import suppress
from pathlib import Path

from int2ba.atomic import remove

log = logging.getLogger(__name__)

WIDTH = 80  # Airflow does not wrap a line by default
TALKATIVE = ("great_expectations", "matplotlib", "py.warnings")


def quieten() -> None:
    """For a task's own process. What matters in these libraries reaches us as a result."""
    for handler in logging.root.handlers:
        handler.addFilter(_is_worth_reading)
    # Or the lock of Great Expectations' progress bars is reported as leaked, as an error.
    multiprocessing.set_start_method("fork", force=True)


def _is_worth_reading(record: logging.LogRecord) -> bool:
    return not record.name.startswith(TALKATIVE)


def show_cause(error: Exception) -> None:
    """Airflow's traceback follows, folded away."""
    for line in str(error).splitlines():
        for part in textwrap.wrap(line, WIDTH, break_long_words=False, break_on_hyphens=False):
            log.error(part)
    log.info("::group::Technical details")


def prune_logs(folder: Path, days: int) -> None:
    """Of our own DAGs' runs, by when each was last written to."""
    oldest = time.time() - days * 24 * 3600
    for run in folder.glob("dag_id=int2ba_*/run_id=*"):
        with suppress(OSError):  # another DAG is at it too
            if all(path.stat().st_mtime < oldest for path in (run, *run.rglob("*"))):
                remove(run)
