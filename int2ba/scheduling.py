"""What the Airflow DAGs call: one function for each kind of task."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date
from typing import Any

from airflow.sdk import get_current_context
from airflow.sdk.exceptions import AirflowFailException, AirflowSkipException

from int2ba import job
from int2ba.errors import Int2BaError, PassingError
from int2ba.settings import Settings, load_settings

log = logging.getLogger(__name__)


@contextmanager
def _task() -> Iterator[tuple[Settings, dict[str, Any], Any]]:
    """Gives (settings, the form's values, the DAG run). Faults that cannot pass are not retried."""
    context = get_current_context()
    form = dict(context["params"])
    try:
        yield load_settings(train=form.get("train")), form, context["dag_run"]
    except PassingError:
        raise
    except Int2BaError as error:
        log.error(error)  # on a line of its own, above Airflow's traceback
        raise AirflowFailException(str(error)) from None


def _key(dag_run: Any) -> str:
    return f"{dag_run.dag_id}/{dag_run.run_id}"


def extract() -> str:
    """Opens the run and returns its id. Its day is the one on which it starts, however late; once
    cleared, the one that it was due on. A logical date may be missing."""
    with _task() as (settings, form, dag_run):
        order = job.Order(
            as_of=date.fromisoformat(form["as_of"]) if form["as_of"] else None,
            scheduled=dag_run.run_type != "manual",
            allow_shrink=form["allow_shrink"],
            asked_training=form["train"],
            key=_key(dag_run),
            due=dag_run.run_after if dag_run.clear_number else dag_run.start_date,
        )
        return job.run_stage(settings, job.begin(settings, order), "extract").id


def stage(name: str, run: str) -> str:
    with _task() as (settings, form, _):
        if name == "deploy" and not form["deploy"]:
            raise AirflowSkipException("Deploying was switched off for this run.")
        return job.run_stage(settings, run, name).id


def restore() -> None:
    from int2ba.stages.rollback import rollback

    with _task() as (settings, _, dag_run):
        rollback(settings, _key(dag_run))


def deploy_restored() -> None:
    from int2ba.stages.deploy import deploy

    with _task() as (settings, _, _):
        deploy(settings)
