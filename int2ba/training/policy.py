"""When to train, when to fine-tune and when to do neither: for the job and for `evaluate`."""

from typing import Literal, NamedTuple

from int2ba.data.history import History
from int2ba.errors import UsageError
from int2ba.training.holdout import last_training_day

FULL_TRAINING_EVERY = 28  # days, under --train auto

Mode = Literal["full", "finetune", "none"]


class Seen(NamedTuple):
    """The last days that some weights have learned from."""

    through: int
    fully_through: int  # in the full training that they descend from


class Decision(NamedTuple):
    mode: Mode
    why_not: str = ""


def last_day_to_learn(history: History, today: int, live: Seen | None) -> int:
    """Later days are held out. None that the live weights have seen is among them."""
    through = last_training_day(history, today)
    return max(through, live.through) if live else through


def decide(
    history: History,
    through: int,
    fewest_baskets: int,
    live: Seen | None,
    asked: Mode | Literal["auto"] = "auto",
    is_spent: bool = False,
) -> Decision:
    """`is_spent` if fine-tuning the live weights would be of little use."""
    if history.baskets.by_day(through - 364, through).returning.sum() < fewest_baskets:
        return Decision(
            "none", "There are too few returning customers' baskets to train a model on."
        )
    if asked == "none":
        return Decision(
            "none", "No training tonight." + " The live weights plan on fresh data." * bool(live)
        )
    if live is None:
        if asked == "finetune":
            raise UsageError("There is no live model to fine-tune. Choose auto or full training.")
        return Decision("full")
    is_due = is_spent or through - live.fully_through >= FULL_TRAINING_EVERY
    if asked == "full" or (asked == "auto" and is_due):
        return Decision("full")
    if not history.baskets.by_day(live.through + 1, through).returning.any():
        return Decision(
            "none",
            "No new day has left the held-out period, so there is nothing to fine-tune on. "
            "The live weights plan on fresh data.",
        )
    return Decision("finetune")


def seen_after(mode: Mode, through: int, live: Seen | None) -> Seen:
    return Seen(through, live.fully_through if live and mode == "finetune" else through)
