"""What the Airflow DAGs call: one function for each kind of task."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date
from http import HTTPStatus
from pathlib import Path
from typing import Any

from airflow.sdk import Asset, conf, get_current_context
from airflow.sdk.exceptions import AirflowFailException, AirflowRuntimeError, AirflowSkipException

from int2ba import advice
from int2ba.errors import BusyError, Int2BaError, TransientError
from int2ba.garbage import collect_seldom
from int2ba.pipeline import job
from int2ba.scheduling import logs
from int2ba.scheduling.forms import USUAL_TRAINING
from int2ba.settings import accepted
from int2ba.settings.loading import load_settings
from int2ba.store.home import Home

log = logging.getLogger(__name__)

LIVE = [Asset(name="int2ba_results"), Asset(name="int2ba_model")]


@contextmanager
def _task() -> Iterator[tuple[dict[str, Any], Any]]:
    """Gives (the form's values, the DAG run). Faults that cannot pass are not retried."""
    collect_seldom()
    logs.quieten()
    context = get_current_context()
    try:
        with advice.for_airflow():
            yield dict(context["params"]), context["dag_run"]
    except Int2BaError as error:
        logs.show_cause(error)
        if isinstance(error, TransientError):
            raise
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
        if days := settings.airflow.keep_log_days:
            logs.prune_logs(Path(conf.get("logging", "base_log_folder")), days)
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


def stage(name: str, run: dict[str, str], usual_training: str | None) -> dict[str, str]:
    home = Home(Path(run["home"]))
    if name == "validate" and _is_judged_again(home, run["id"]):
        log.info("Reading the source again, in case it has been mended.")
        run = extract(usual_training)
        home = Home(Path(run["home"]))
    with _task() as (form, _):
        if name == "deploy" and not form["deploy"]:
            raise AirflowSkipException("Deploying was switched off for this run.")
        job.run_stage(home, run["id"], name)
        if name == "publish":
            _announce(home, run["id"])
        return run


def _is_judged_again(home: Home, run_id: str) -> bool:
    """Checking the same extract again could only fail again."""
    return any(run.id == run_id and run.status == "failed" for run in home.runs())


def _announce(home: Home, run_id: str) -> None:
    """Airflow updates the assets whenever the task succeeds, so with no news it is skipped."""
    from int2ba.operations.status import facts_of

    context, live = get_current_context(), home.require_published()
    news = facts_of(live) | {"since": str(home.live().changed_at)}
    latest = context["inlet_events"][LIVE[0]].ascending(False).limit(1)
    told = [(event.extra or {}).get("since") for event in latest]
    if live.id != run_id or news["since"] in told:
        raise AirflowSkipException("Nothing new was published.")
    for asset in LIVE:
        context["outlet_events"][asset].extra = news


def night_failed(context: Any) -> None:
    """The DAG processor calls this once no retry is left, even if a task was killed."""
    job.give_up(load_settings(), _key(context["dag_run"]))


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


def restore() -> None:
    from int2ba.operations.rollback import Undo, rollback

    with _task() as (form, dag_run):
        home = Home((settings := load_settings()).home)
        rollback(settings, Undo(form["run"], dag_run.run_after, key := _key(dag_run)))
        if home.live().rollback_key != key:
            raise AirflowSkipException("Nothing new was restored.")
        _announce(home, home.live().releases[-1])


def deploy_restored() -> None:
    from int2ba.operations.switching import deploy_live

    with _task():
        deploy_live(Home(load_settings().home))
