"""Int2Ba's Airflow DAGs: the nightly job, a weekly retraining, the daytime refresh, a rollback."""

from datetime import timedelta
from typing import Any

from airflow.sdk import DAG, CronTriggerTimetable, conf, task

from int2ba.advice import NIGHTLY, REFRESH, ROLLBACK, WEEKLY
from int2ba.pipeline.stages import STAGES
from int2ba.scheduling import forms, tasks
from int2ba.settings.loading import load_settings
from int2ba.store.home import Home

settings = load_settings()
GPU_QUEUE = settings.airflow.gpu_queue or conf.get("operators", "default_queue")
PUBLISHING: dict[str, Any] = {"outlets": tasks.LIVE, "inlets": tasks.LIVE[:1]}
DEPLOYING: dict[str, Any] = {"trigger_rule": "none_failed"}  # with no news, publishing is skipped
OF_STAGE = {"train": {"queue": GPU_QUEUE}, "publish": PUBLISHING, "deploy": DEPLOYING}
TIMEOUT = timedelta(hours=settings.airflow.timeout_hours)
TASKS = {
    "retries": 4,
    "retry_delay": timedelta(seconds=settings.airflow.retry_seconds),
    "retry_exponential_backoff": 3.0,
    "max_retry_delay": timedelta(seconds=30 * settings.airflow.retry_seconds),
    "execution_timeout": TIMEOUT,
    "show_return_value_in_logs": False,
}
# No backfills: a run plans for today whatever its logical date, and would push out the kept ones.
RUNS: dict[str, Any] = {
    "allowed_run_types": ["scheduled", "manual", "operator_triggered", "asset_materialization"],
    "catchup": False,
    "max_active_runs": 1,
    "tags": {"int2ba"},
}


def timetable(cron: str) -> CronTriggerTimetable | None:
    zone = settings.time_zone.key if settings.time_zone else "UTC"
    # By default, switching a DAG on would start a run that was due hours before.
    just_due = timedelta(minutes=5)
    return CronTriggerTimetable(cron, timezone=zone, run_immediately=just_due) if cron else None


def night(dag_id: str, description: str, cron: str, train: str | None = None) -> DAG:
    with DAG(
        dag_id,
        description=description,
        schedule=timetable(cron),
        params=forms.night(train or settings.train),
        default_args=TASKS,
        dagrun_timeout=3.5 * TIMEOUT,  # a task that hangs on each try must not block the next night
        on_failure_callback=tasks.night_failed,
        **RUNS,
    ) as dag:
        run: Any = task(task_id=STAGES[0], multiple_outputs=False)(tasks.extract)(train)
        last = run
        for name in STAGES[1:]:
            stage: Any = task(task_id=name, multiple_outputs=False, **OF_STAGE.get(name, {}))
            last = last >> stage(tasks.stage)(name, run, train)
            run = last if name == "validate" else run  # which may have read the source again
    return dag


nightly = night(NIGHTLY, "Plans every customer's next basket.", settings.nightly_cron)
weekly = night(WEEKLY, "Retrains the model from scratch.", settings.weekly_cron, "full")

with DAG(
    REFRESH,
    description="Brings the stock and today's sales so far to the endpoint.",
    schedule=timetable(settings.airflow.refresh),
    params=forms.refresh(),
    default_args=TASKS | {"retries": 1},  # the next one is soon due anyway
    **RUNS,
) as refresh:
    task(tasks.refresh)()

with DAG(
    ROLLBACK,
    description="Restores the previous model, results and endpoint, and puts training on hold.",
    params=forms.rollback(Home(settings.home)),
    default_args=TASKS,
    is_paused_upon_creation=False,
    **RUNS,
) as rollback:
    restored: Any = task(**PUBLISHING)(tasks.restore)()
    restored >> task(task_id="deploy", **DEPLOYING)(tasks.deploy_restored)()
