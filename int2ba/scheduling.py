"""What the Airflow DAGs call: one function for each kind of task."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date
from http import HTTPStatus
from pathlib import Path
from typing import Any

from airflow.sdk import get_current_context
from airflow.sdk.exceptions import AirflowFailException, AirflowRuntimeError, AirflowSkipException

from int2ba.errors import BusyError, Int2BaError, TransientError
from int2ba.garbage import collect_seldom
from int2ba.pipeline import job
from int2ba.settings import accepted
from int2ba.settings.loading import load_settings
from int2ba.store.home import Home

log = logging.getLogger(__name__)

USUAL_TRAINING = "usual"  # in the form: as on schedule, which lifts no hold


@contextmanager
def _task() -> Iterator[tuple[dict[str, Any], Any]]:
    """Gives (the form's values, the DAG run). Faults that cannot pass are not retried."""
    collect_seldom()
    context = get_current_context()
    try:
        yield dict(context["params"]), context["dag_run"]
    except TransientError:
        raise
    except Int2BaError as error:
        log.error(error)  # on a line of its own, above Airflow's traceback
        raise AirflowFailException(str(error)) from None


def _key(dag_run: Any) -> str:
    return f"{dag_run.dag_id}/{dag_run.run_id}"


def _has_ended(key: str) -> bool:
    """Airflow tells no task when it times a run out, or when someone marks it or deletes it."""
    dag_id, _, run_id = key.partition("/")
    try:
        return get_current_context()["ti"].get_dagrun_state(dag_id, run_id) in ("failed", "success")
    except AirflowRuntimeError as error:
        return (error.error.detail or {}).get("status_code") == HTTPStatus.NOT_FOUND


def extract(usual_training: str | None) -> dict[str, str]:
    """Opens the run and returns where it is. Its day is the one on which it starts, however late;
    once cleared, the one that it was due on. A logical date may be missing."""
    with _task() as (form, dag_run):
        asked = None if form["train"] == USUAL_TRAINING else form["train"]
        settings = load_settings(train=asked or usual_training)
        request = job.RunRequest(
            as_of=date.fromisoformat(form["as_of"]) if form["as_of"] else None,
            scheduled=dag_run.run_type != "manual",
            accept=accepted(form["accept"] or [], form["allow_shrink"]),
            deploy=form["deploy"],
            asked_training=asked,
            key=_key(dag_run),
            due=dag_run.run_after if dag_run.clear_number else dag_run.start_date,
            has_ended=_has_ended,
        )
        run = job.run_stage(Home(settings.home), job.begin(settings, request), "extract")
        return {"home": str(settings.home), "id": run.id}


def stage(name: str, run: dict[str, str]) -> dict[str, str]:
    with _task() as (form, _):
        if name == "deploy" and not form["deploy"]:
            raise AirflowSkipException("Deploying was switched off for this run.")
        job.run_stage(Home(Path(run["home"])), run["id"], name)
        return run


def refresh() -> None:
    """While a run holds the home, or before the first, there is nothing to do."""
    from int2ba.operations.refresh import refresh

    with _task() as (form, _):
        settings = load_settings()
        if not Home(settings.home).live().releases:
            raise AirflowSkipException("Nothing is published yet.")
        try:
            refresh(settings, ["stock"] if form["accept_stock"] else [])
        except BusyError as error:
            raise AirflowSkipException(str(error)) from None


def restore() -> str:
    """Returns the home."""
    from int2ba.operations.rollback import Undo, rollback

    with _task() as (form, dag_run):
        settings = load_settings()
        rollback(settings, Undo(form["run"], dag_run.run_after, _key(dag_run)))
        return str(settings.home)


def deploy_restored(home: str) -> None:
    from int2ba.operations.switching import deploy_live

    with _task():
        deploy_live(Home(Path(home)))
