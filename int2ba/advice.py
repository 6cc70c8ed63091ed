"""What to do next, in the words of wherever the user is: a terminal, or Airflow's forms."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

NIGHTLY, WEEKLY, REFRESH, ROLLBACK = (
    f"int2ba_{name}" for name in ("nightly", "weekly", "refresh", "rollback")
)
TRAINING, ACCEPT = "Training", "Accept a change in the data"
ACCEPT_STOCK = "Accept a fall in the stock"

_in_airflow = ContextVar("in_airflow", default=False)


@contextmanager
def for_airflow() -> Iterator[None]:
    with _in_airflow.set(True):
        yield


def _either(terminal: str, airflow: str) -> str:
    return airflow if _in_airflow.get() else terminal


def accepting(change: str) -> str:
    flag = "--allow-shrink" if change == "shrink" else f"--accept {change}"
    return _either(f"run once with {flag}", f'trigger {NIGHTLY} with {change} under "{ACCEPT}"')


def accepting_stock_by_day() -> str:
    return _either(
        "refresh once with --accept stock", f'trigger {REFRESH} with "{ACCEPT_STOCK}" switched on'
    )


def resuming_training() -> str:
    return _either(
        "start a run by hand with --train full or --train finetune",
        f'trigger {NIGHTLY} with "{TRAINING}" set to full or finetune',
    )


def running() -> str:
    return _either("run `int2ba run`", f"trigger {NIGHTLY}")


def rolling_back() -> str:
    return _either("use `int2ba rollback`", f"trigger {ROLLBACK}")


def deploying() -> str:
    return _either("run `int2ba deploy`", "clear the latest run's deploy task")
