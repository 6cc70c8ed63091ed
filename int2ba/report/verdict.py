"""Whether the plans are doing well, in plain words, by one measure against one baseline."""

from collections.abc import Sequence
from datetime import date, timedelta
from math import sqrt
from statistics import fmean
from typing import NamedTuple

from int2ba.database import Connection, connect, step
from int2ba.store.records import Run, required
from int2ba.store.stage_results import Accuracy, Record

WEEK, EARLIER_WEEKS, FEWEST_WEEKS = timedelta(days=7), 4, 2
FEWEST_BASKETS = 100  # of published plans, to go by those and not by the held-out days
TO_LEAD, TO_WARN = 1, 3  # standard errors; a warning is looked for every night
FALL = 0.2  # below every one of the earlier weeks

BASELINE = (
    '"Buy again" is what a shop can do without a model: it offers each customer what they have '
    "bought most often, then the best sellers."
)


class Standing(Record):
    """The shares of a basket that were in its customer's top ten."""

    baskets: int
    recall_at_10: float
    buy_again_recall_at_10: float
    # Of the published plans' latest week. Without days, the figures are from the held-out baskets.
    first_day: date | None = None
    last_day: date | None = None
    earlier_recall_at_10: float | None = None  # in the worst of the weeks before
    has_fallen: bool = False

    @property
    def error(self) -> float:
        """At most: a share varies no more than a coin with the same mean does."""
        share = max(self.recall_at_10, self.buy_again_recall_at_10, self.earlier_recall_at_10 or 0)
        return sqrt(share * (1 - share) / self.baskets)

    @property
    def lead(self) -> int:
        """Over the baseline: 1, -1, or 0 if it is within the noise."""
        gap = self.recall_at_10 - self.buy_again_recall_at_10
        return (gap > TO_LEAD * self.error) - (gap < -TO_WARN * self.error)

    @property
    def is_poor(self) -> bool:
        return self.has_fallen or self.lead < 0

    @property
    def headline(self) -> str:
        if self.has_fallen:
            return "Accuracy has fallen."
        return {
            1: "The plans are working.",
            0: 'The plans are about as good as "buy again".',
            -1: 'The plans are doing worse than "buy again".',
        }[self.lead]

    @property
    def sentence(self) -> str:
        when = f"From {self.first_day} to {self.last_day}"
        when = f"On {self.last_day}" if self.first_day == self.last_day else when
        when = when if self.last_day else "On recent days that the model had not learned from"
        before = f" In each week before, it was {self.earlier_recall_at_10 or 0:.0%} or more."
        return (
            f"{when}, {self.recall_at_10:.0%} of a basket was in its customer's top ten, against "
            f'{self.buy_again_recall_at_10:.0%} with "buy again" ({self.baskets:,} baskets).'
            f"{before * self.has_fallen}"
        )


class Verdict(NamedTuple):
    is_warning: bool
    headline: str
    sentences: list[str]
    baseline: str | None  # explained, if the sentences name it


def recorded(runs: Sequence[Run]) -> Connection:
    """The `runs` and `accuracy` tables in memory, since the results may be held."""
    step(db := connect(), "publish/runs", records=[run.model_dump_json() for run in runs])
    return db


def scored_days(db: Connection) -> list[Accuracy]:
    return list(map(Accuracy.model_validate, step(db, "read/recent_accuracy")))


def standing(live: Run, days: Sequence[Accuracy]) -> Standing | None:
    """None while there is nothing to judge by."""
    if found := of_published(days):
        return found
    held_out = required(live.chosen).held_out
    return Standing.model_validate(held_out, from_attributes=True) if held_out else None


def of_published(days: Sequence[Accuracy]) -> Standing | None:
    weeks = [
        [one for one in days if (days[-1].day - one.day) // WEEK == back]
        for back in range(1 + EARLIER_WEEKS)
    ]
    latest, *before = (_over(week) for week in weeks)
    earlier = [week.recall_at_10 for week in before if week]
    if not latest or len(earlier) < FEWEST_WEEKS:
        return latest
    latest = latest.changed(earlier_recall_at_10=min(earlier))
    fall = min(earlier) - latest.recall_at_10
    return latest.changed(has_fallen=fall > max(FALL * min(earlier), TO_WARN * latest.error))


def _over(days: Sequence[Accuracy]) -> Standing | None:
    if sum(baskets := [one.baskets for one in days]) < FEWEST_BASKETS:
        return None
    return Standing(
        baskets=sum(baskets),
        recall_at_10=fmean([one.recall_at_10 for one in days], baskets),
        buy_again_recall_at_10=fmean([one.buy_again_recall_at_10 for one in days], baskets),
        first_day=days[0].day,
        last_day=days[-1].day,
    )


def verdict(live: Run | None, runs: Sequence[Run], found: Standing | None) -> Verdict:
    sentences, baseline = ([found.sentence], BASELINE) if found else ([], None)
    last = next((run for run in reversed(runs) if run.status != "running"), None)
    if last and last.has_failed:
        still = f"The plans for {live.as_of} are live." if live else "No plans are published yet."
        headline = f"The last run {last.ending}."
        return Verdict(True, headline, [*filter(None, [last.error]), still, *sentences], baseline)
    if not live:
        return Verdict(False, "No plans are published yet.", [], None)
    if live.is_stale:
        stopped = "The plans are made from old purchases. Is the export still being made?"
        return Verdict(True, "New sales have stopped arriving.", [stopped, *sentences], baseline)
    if not found:
        return Verdict(
            False, "The plans are published, but it is too early to judge them.", [], None
        )
    return Verdict(found.is_poor, found.headline, sentences, baseline)
