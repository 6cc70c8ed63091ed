"""Int2Ba's Airflow DAGs: the nightly job, a weekly retraining, the daytime refresh, a rollback."""

from datetime import timedelta
from typing import Any, get_args

from airflow.sdk import DAG, Asset, CronTriggerTimetable, Param, conf, task

from int2ba import scheduling
from int2ba.pipeline.stages import STAGES
from int2ba.settings import Change, TrainMode
from int2ba.settings.loading import load_settings

settings = load_settings()
DEFAULT_QUEUE = conf.get("operators", "default_queue")
GPU_QUEUE = settings.airflow.gpu_queue or DEFAULT_QUEUE
LIVE = [Asset(name="int2ba_results"), Asset(name="int2ba_model")]
TIMEOUT = timedelta(hours=settings.airflow.timeout_hours)
TASKS = {
    "retries": 4,
    "retry_delay": timedelta(seconds=settings.airflow.retry_seconds),
    "retry_exponential_backoff": 3.0,
    "max_retry_delay": timedelta(seconds=30 * settings.airflow.retry_seconds),
    "execution_timeout": TIMEOUT,
}


def timetable(cron: str) -> CronTriggerTimetable | None:
    zone = settings.time_zone.key if settings.time_zone else "UTC"
    return CronTriggerTimetable(cron, timezone=zone) if cron else None


def night(dag_id: str, description: str, cron: str, train: str | None = None) -> DAG:
    form = {
        "as_of": Param(
            None,
            type=["null", "string"],
            format="date",
            title="Day to plan for",
            description="Empty: today, or the day after the last purchase if that is earlier.",
        ),
        "train": Param(
            scheduling.USUAL_TRAINING,
            type="string",
            enum=[scheduling.USUAL_TRAINING, *get_args(TrainMode)],
            title="Training",
            description=f"Usual is {train or settings.train}. Full or finetune lifts a hold.",
        ),
        "deploy": Param(True, type="boolean", title="Update the endpoint"),
        "allow_shrink": Param(False, type="boolean", title="Accept a much smaller history"),
        "accept": Param(
            None,
            type=["null", "array"],
            examples=list(get_args(Change)),
            title="Accept a change in the data",
            description="The check that stopped the last run names it.",
        ),
    }
    with DAG(
        dag_id,
        description=description,
        schedule=timetable(cron),
        params=form,
        default_args=TASKS,
        dagrun_timeout=3.5 * TIMEOUT,  # a task that hangs on each try must not block the next night
        catchup=False,
        max_active_runs=1,
        tags={"int2ba"},
    ) as dag:
        run: Any = task(task_id=STAGES[0], multiple_outputs=False)(scheduling.extract)(train)
        for name in STAGES[1:]:
            run = task(
                task_id=name,
                multiple_outputs=False,
                queue=GPU_QUEUE if name == "train" else DEFAULT_QUEUE,
                outlets=LIVE if name == "publish" else [],
            )(scheduling.stage)(name, run)
    return dag


nightly = night("int2ba_nightly", "Plans every customer's next basket.", settings.nightly_cron)
weekly = night("int2ba_weekly", "Retrains the model from scratch.", settings.weekly_cron, "full")

with DAG(
    "int2ba_refresh",
    description="Brings the stock and today's sales so far to the endpoint.",
    schedule=timetable(settings.airflow.refresh),
    params={
        "accept_stock": Param(
            False,
            type="boolean",
            title="Accept a fall in the stock",
            description="For when most of it has really run out.",
        )
    },
    default_args=TASKS | {"retries": 1},  # the next one is soon due anyway
    catchup=False,
    max_active_runs=1,
    tags={"int2ba"},
) as refresh:
    task(scheduling.refresh)()

with DAG(
    "int2ba_rollback",
    description="Restores the previous model, results and endpoint, and puts training on hold.",
    params={
        "run": Param(
            None,
            type=["null", "string"],
            title="Run to undo",
            description="Empty: the one that is live now.",
        )
    },
    default_args=TASKS,
    max_active_runs=1,
    is_paused_upon_creation=False,
    tags={"int2ba"},
) as rollback:
    home: Any = task(outlets=LIVE)(scheduling.restore)()
    task(task_id="deploy")(scheduling.deploy_restored)(home)
