"""What the customers outside the control group spent beyond it, in figures and in plain words."""

from dataclasses import asdict, dataclass
from datetime import date, timedelta
from typing import Any

import numpy as np

from int2ba.compute.arrays import Flags, Floats, row_numbers
from int2ba.data.days import day_date, day_number
from int2ba.data.history import History
from int2ba.errors import Int2BaError
from int2ba.evaluation.gain import Gain, gain
from int2ba.store import control
from int2ba.store.home import Home

EARLIER_DAYS = (14, 42, 120, 365)  # before the first group, whose purchases adjust for chance
FEWEST_DAYS, FEWEST_BUYERS = 7, 30  # in each group
WORTH_SEEING = 0.05  # until a gain this small would show, seeing none says little
NO_GROUP = (
    "There has been no control group, so the effect of a campaign cannot be told from chance. To "
    "set one customer in ten aside, add share = 0.1 under [control] in int2ba.toml, and run again."
)


@dataclass(frozen=True)
class Impact:
    first_day: date
    last_day: date
    control: int  # customers
    rest: int
    changed_sides: int  # when the share changed, and so left out
    buyers: int  # in the group that had fewer
    spend: Gain | None
    visits: Gain | None
    rest_spent: float
    rest_visits: int

    @property
    def days(self) -> int:
        return (self.last_day - self.first_day).days + 1

    @property
    def verdict(self) -> str:
        """By spend, or by visits if the purchases have no amounts."""
        found = self.spend if self.rest_spent else self.visits
        if not found or self.days < FEWEST_DAYS or self.buyers < FEWEST_BUYERS:
            return "too early"
        if found.low > 0 or found.high < 0:
            return "gain" if found.low > 0 else "loss"
        return "too early" if found.smallest_seen > WORTH_SEEING else "no gain seen"

    def as_json(self) -> dict[str, Any]:
        figures = {
            name: found._asdict() if found else dict.fromkeys(Gain._fields)
            for name, found in (("spend", self.spend), ("visits", self.visits))
        }
        days = {"first_day": str(self.first_day), "last_day": str(self.last_day), "days": self.days}
        return {"verdict": self.verdict} | asdict(self) | days | figures | {"words": self.words()}

    def words(self) -> list[str]:
        """Paragraphs, the verdict first."""
        groups = f"{self.rest:,} customers with {self.control:,} who were set aside at random"
        if self.days < 1:
            return [
                f"It is too early to tell. From {self.first_day} on, this will compare {groups}."
            ]
        period = f"{self.days:,} day{'s' * (self.days > 1)}, {self.first_day} to {self.last_day}"
        lines = [self._headline(), f"This compares {groups}, over {period}."]
        if self.changed_sides:
            lines[-1] += f" It leaves out {self.changed_sides:,} who changed sides with the share."
        if self.days < FEWEST_DAYS or self.buyers < FEWEST_BUYERS:
            return lines
        if self.spend:
            lines.append(_in_words("Spend", self.spend, self.rest_spent, "in sales"))
        if self.visits:
            lines.append(_in_words("Visits", self.visits, self.rest_visits, "visits"))
        return [
            *lines,
            "A range holds the truth 19 times in 20. It allows for what each customer bought "
            "before, and the largest one in a hundred count as no more than the next. Sales "
            "are before costs and later refunds.",
        ]

    def _headline(self) -> str:
        did = "spent" if self.rest_spent else "came"
        if self.days < FEWEST_DAYS or self.buyers < FEWEST_BUYERS:
            return (
                f"It is too early to tell. That takes {FEWEST_DAYS} days, and {FEWEST_BUYERS} "
                f"buyers in each group; the smaller has had {self.buyers:,}."
            )
        return {
            "gain": f"Customers outside the control group {did} more than chance explains.",
            "loss": f"Customers outside the control group {did} less than chance explains.",
            "no gain seen": "No gain can be told from chance, so if there is one, it is small.",
            "too early": "It is too early to tell: a gain worth having could still hide in chance. "
            "More weeks, or a larger control group, will narrow the range.",
        }[self.verdict]


def _in_words(title: str, found: Gain, total: float, unit: str) -> str:
    extra, least, most = (f"{total * lift / (1 + lift):+,.0f}" for lift in found[:3])
    return (
        f"{title}: {found.lift:+.1%} for each customer, in a range from {found.low:+.1%} to "
        f"{found.high:+.1%}. That is {extra} {unit} out of {total:,.0f}, in a range from {least} "
        f"to {most}. The smallest gain that this test would see, four times in five, is "
        f"{found.smallest_seen:.1%}."
    )


def impact(home: Home, since: date | None = None) -> Impact:
    """Of the latest spell with a control group, or of the first that goes on after `since`."""
    run, spells = home.require_published(), control.spells(home.runs())
    if not spells:
        raise Int2BaError(NO_GROUP)
    spell = next((s for s in spells if since and s.end > since), spells[-1])
    history, first = History.load(home.folder(run).history), min(spell.shares)
    start, end = max(first, since or first), min(spell.end, day_date(run.day))
    if since and since > spell.end:
        raise Int2BaError(f"No control group has been kept since {since}; try {first} or later.")
    if day_number(start) <= (oldest := int(history.baskets.day.min())):
        raise Int2BaError(
            f"The purchases now begin on {day_date(oldest)}, so the customers of {start} are not "
            "known. Name a later day with --since."
        )
    began = max(day for day in spell.shares if day <= start)
    shares = [share for day, share in spell.shares.items() if day == began or began < day < end]
    place = control.places(spell.salt, history.customers.ids)
    groups = place < min(shares), place >= max(shares)
    return compared(
        history, *groups, *map(day_number, (min(spells[0].shares), start, max(start, end)))
    )


def compared(
    history: History, aside: Flags, rest: Flags, untouched_until: int, start: int, end: int
) -> Impact:
    """On the days [start, end), among those who were customers before them."""
    baskets = history.baskets
    owner, paid = row_numbers(baskets.start), baskets.amounts()
    was_known = baskets.day[baskets.start[:-1]] < start
    counted = was_known & (aside | rest)

    def totals(first: int, end: int) -> Floats:
        """(2, counted customers) spend and visits."""
        within = (baskets.day >= first) & (baskets.day < end)
        sums = (np.bincount(owner[within], weights, len(aside)) for weights in (paid[within], None))
        return np.array([found[counted] for found in sums], np.float64)

    before = np.vstack([totals(untouched_until - days, untouched_until) for days in EARLIER_DAYS])
    earlier, is_control = np.vstack([before, np.sqrt(before)]).T, aside[counted]
    spend, visits = totals(start, end)
    buyers = min(np.count_nonzero(visits[group]) for group in (is_control, ~is_control))
    return Impact(
        first_day=day_date(start),
        last_day=day_date(end) - timedelta(days=1),
        control=int(is_control.sum()),
        rest=int((~is_control).sum()),
        changed_sides=int((was_known & ~counted).sum()),
        buyers=int(buyers),
        spend=gain(spend, earlier, is_control) if buyers else None,
        visits=gain(visits, earlier, is_control) if buyers else None,
        rest_spent=round(float(spend[~is_control].sum()), 2),
        rest_visits=int(visits[~is_control].sum()),
    )
