"""What the Airflow DAGs call: one function for each kind of task."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date
from typing import Any

from airflow.sdk import get_current_context
from airflow.sdk.exceptions import AirflowFailException, AirflowSkipException

from int2ba import job
from int2ba.errors import BusyError, ClusterError, EndpointError, Int2BaError
from int2ba.settings import Settings, load_settings


@contextmanager
def _task() -> Iterator[tuple[Settings, dict[str, Any], Any]]:
    """Gives (settings, the form's values, the DAG run). Faults that cannot pass are not retried."""
    context = get_current_context()
    form = dict(context["params"])
    try:
        yield load_settings(train=form.get("train")), form, context["dag_run"]
    except (BusyError, ClusterError, EndpointError):
        raise
    except Int2BaError as error:
        raise AirflowFailException(str(error)) from None


def _key(dag_run: Any) -> str:
    return f"{dag_run.dag_id}/{dag_run.run_id}"


def extract() -> str:
    """Opens the run and returns its id. Its day comes from `run_after`, which every run has and
    which stays the same when the run is cleared; a logical date may be missing."""
    with _task() as (settings, form, dag_run):
        order = job.Order(
            as_of=date.fromisoformat(form["as_of"]) if form["as_of"] else None,
            scheduled=dag_run.run_type != "manual",
            allow_shrink=form["allow_shrink"],
            asked_training=form["train"],
            key=_key(dag_run),
            due=dag_run.run_after,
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
