"""The DAGs' trigger forms."""

from contextlib import suppress
from typing import get_args

from airflow.sdk import Param

from int2ba import advice
from int2ba.errors import Int2BaError
from int2ba.settings import Change, TrainMode
from int2ba.store.home import Home

Form = dict[str, Param]

USUAL_TRAINING = "usual"  # as on schedule, which lifts no hold


def night(usual_training: str) -> Form:
    return {
        "as_of": Param(
            None,
            type=["null", "string"],
            format="date",
            title="Day to plan for",
            description="Empty: today, or the day after the last purchase if that is earlier.",
        ),
        "train": Param(
            USUAL_TRAINING,
            type="string",
            enum=[USUAL_TRAINING, *get_args(TrainMode)],
            title=advice.TRAINING,
            description=f"Usual is {usual_training}. Full learns anew, finetune adds the latest "
            "days, auto chooses between them, and none keeps the live model. After a rollback, "
            "only full or finetune resumes training.",
        ),
        "deploy": Param(
            True,
            type="boolean",
            title="Update the endpoint",
            description="Off: the tables get the new plans, and the endpoint keeps the old ones.",
        ),
        "allow_shrink": Param(
            False,
            type="boolean",
            title="Accept a much smaller history",
            description="For an export that you have cut on purpose. The same as shrink below.",
        ),
        "accept": Param(
            None,
            type=["null", "array"],
            examples=list(get_args(Change)),
            title=advice.ACCEPT,
            description="Only if a check stopped the last run, and what it found is real. Its "
            "message names the word to choose.",
        ),
    }


def refresh() -> Form:
    return {
        "accept_stock": Param(
            False,
            type="boolean",
            title=advice.ACCEPT_STOCK,
            description="For when most of it has really run out.",
        )
    }


def rollback(home: Home) -> Form:
    return {
        "run": Param(
            None,
            type=["null", "string"],
            title="Run to undo",
            description=f"{_what_is_undone(home)} Type its number to be sure that no other is.",
        )
    }


def _what_is_undone(home: Home) -> str:
    """As of when Airflow last read the DAG file, which by default is twice a minute."""
    with suppress(Int2BaError, OSError):  # the DAG processor need not see the home
        match [home.run(run_id) for run_id in home.live().releases[-2:]]:
            case [earlier, live]:
                return (
                    f"This undoes run {live.id} (plans for {live.as_of}), restores run "
                    f"{earlier.id} (plans for {earlier.as_of}), and puts training on hold."
                )
            case [only]:
                return f"Run {only.id} is live, and there is no earlier one to restore."
    return "This undoes the run that is live now, and puts training on hold."
