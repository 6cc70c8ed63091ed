"""The days on which the shop is open. Staleness, trends, reasons and visits all count in them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from int2ba.compute.arrays import Flags, Floats, Ints
from int2ba.data.days import NONE_NAMED, NamedDays

USUAL_DAYS = 28
THIN_SHARE = 0.25  # of the usual baskets
THIN_SPELL = 4  # days
STRAY_SHARE = 0.05  # Ta-Feng's thinnest real day has 0.07
LONE_SHARE, LONE_GAPS = 0.125, 5
MISSED_BASKETS = 12  # which chance alone fails to bring about once in 100,000 times
WEEKS = 4
RECURS_WITHIN = 120  # days
LONGEST_HOLIDAY = 16  # days: two weeks with both weekends
YEAR_END = NamedDays(["12-24..01-01"])


@dataclass(frozen=True)
class OpenDays:
    """What the sales before `today` show. A day is open unless its silence cannot be chance, so in
    a very small shop an open day may have no sale."""

    day: Ints  # (days with a sale,) ascending, and before today
    visitors: Ints  # (days with a sale,)
    today: int
    named: NamedDays = NONE_NAMED  # closed, where the sales do not tell yet

    @cached_property
    def usual(self) -> Floats:
        """(days with a sale,) the median baskets of the USUAL_DAYS that end on each."""
        width = min(USUAL_DAYS, len(self.day))
        ordered = np.sort(sliding_window_view(self.visitors, width), axis=1)
        medians = (ordered[:, width // 2] + ordered[:, (width - 1) // 2]) / 2
        return np.append(np.full(width - 1, medians[0]), medians)

    @cached_property
    def traded(self) -> Flags:
        """(days with a sale,) false for stray rows: next to nothing, or little and far from any
        other sale. A mistyped date or a test order makes those."""
        far = np.diff(self._weekday_count(self.day)) > LONE_GAPS * self.usual_gap
        alone = np.append(True, far) & np.append(far, True)
        stray = alone & (self.visitors <= np.maximum(1, LONE_SHARE * self.usual))
        traded = self._substantial & ~stray
        return traded if traded.any() else self._substantial

    @property
    def last_trade(self) -> int:
        return int(self.day[self.traded][-1])

    @cached_property
    def trend_day(self) -> int:
        """The last day that was not far below the usual volume.

        A half-loaded or nearly closed day says little about what sells, so it sets no trend.
        """
        if not len(self.day):
            return self.today - 1
        full = self.day[self.traded & (self.visitors >= THIN_SHARE * self.usual[-1])]
        return int(full[-1]) if len(full) else self.last_trade

    @property
    def trend_is_fresh(self) -> bool:
        """Whether at most one day lies between it and today, the weekly days off aside."""
        if not len(self.day):
            return False
        return bool(np.diff(self._weekday_count(np.array([self.trend_day, self.today])))[0] <= 2)

    @cached_property
    def open_weekdays(self) -> Flags:
        """(7,) by day number modulo 7. One is closed if the last weeks had trade on the others so
        regularly that its lack of any is no accident."""
        day, usual = self.day[self._substantial], self.usual[-1]
        week = (day[-1] - day) // 7
        weeks = np.unique(week)[: max(WEEKS, int(np.ceil(MISSED_BASKETS / usual)))]
        days = np.bincount(day[week <= weeks[-1]] % 7, minlength=7)
        regular = days.sum() >= 0.75 * len(weeks) * np.count_nonzero(days)
        known = len(weeks) > 2 and len(weeks) * usual >= MISSED_BASKETS and regular
        return days > 0 if known else np.ones(7, np.bool_)

    @cached_property
    def usual_gap(self) -> int:
        """Days from one sale to the next, nine times in ten. One closure does not move it."""
        gaps = np.diff(self._weekday_count(self.day[self._substantial][-2 * USUAL_DAYS :]))
        return max(1, int(np.sort(gaps)[9 * (len(gaps) - 1) // 10])) if len(gaps) else 1

    @cached_property
    def usual_break(self) -> int:
        """The length of a long silence that keeps recurring, as between a month's billing days."""
        day = self.day[self.traded]
        gaps = np.sort(np.diff(self._weekday_count(day[day > day[-1] - RECURS_WITHIN])))[-3:]
        recurs = len(gaps) == 3 and gaps[0] > max(LONE_GAPS * self.usual_gap, gaps[-1] / 2)
        return int(gaps[-1]) if recurs else 0

    @cached_property
    def is_open(self) -> Flags:
        """(days from the first sale until today,)"""
        day = self.day[self.traded]
        silence = self._weekday_count(np.append(day[1:], self.today)) - self._weekday_count(day + 1)
        missed = silence * self.usual[self.traded] / self.usual_gap
        is_closure = (silence >= max(self.usual_gap, self.usual_break)) & (missed >= MISSED_BASKETS)
        lengths = np.diff(day, prepend=self.day[0], append=self.today)
        is_open = np.repeat(np.append(False, ~is_closure), lengths)
        is_open &= self.open_weekdays[np.arange(self.day[0], self.today) % 7]
        is_open[day - self.day[0]] = True
        return is_open

    @property
    def past(self) -> Ints:
        """The open days before today."""
        return self.day[0] + np.flatnonzero(self.is_open)

    @property
    def past_in_full(self) -> Ints:
        """Those, less any spell of thin days: the shop was nearly closed, or its export nearly
        empty. Shorter spells stay, since a shop's weekends may always be thin."""
        thin = self.visitors < THIN_SHARE * self.usual
        spell = (~thin).cumsum()
        lasting = thin & (np.bincount(spell, thin)[spell] >= THIN_SPELL)
        return np.setdiff1d(self.past, self.day[lasting], assume_unique=True)

    def coming(self, days: int) -> Ints:
        """The open ones among so many days from today."""
        return self._expected(np.arange(self.today, self.today + days))

    @cached_property
    def before_trend(self) -> Ints:
        """Entry n says how many open days back it is to the nth day before the trend day."""
        if not len(self.day):
            return np.zeros(1, np.int64)
        return np.append(0, self.is_open[self.trend_day - self.day[0] : 0 : -1].cumsum())

    def silent_days(self) -> int:
        """Days since the last trade on which the shop should have been open.

        A holiday that it took on the same dates a year ago is excused, and so is its usual break.
        The year's end is excused until the sales reach back far enough to tell.
        """
        silent = self._expected(np.arange(self.last_trade + 1, self.today))
        day = self.day[self.traded]
        year_end = np.array([n in YEAR_END for n in silent.tolist()], np.bool_)
        silent = silent[~(year_end & (silent - 366 < day[0]))]
        gaps = np.diff(day, prepend=day[0], append=day[-1])
        for year in (364, 365, 366):  # to the weekday, or to the date
            gap = gaps[np.searchsorted(day, silent - year)]
            off = ~np.isin(silent - year, day) & self.open_weekdays[(silent - year) % 7]
            silent = silent[~(off & (gap > 0) & (gap <= LONGEST_HOLIDAY + 1))]
        return max(len(silent) - self.usual_break, 0)

    @cached_property
    def _substantial(self) -> Flags:
        return self.visitors >= STRAY_SHARE * self.usual

    def _expected(self, days: Ints) -> Ints:
        days = days[self.open_weekdays[days % 7]]
        return days[np.array([day not in self.named for day in days.tolist()], np.bool_)]

    def _weekday_count(self, days: Ints) -> Ints:
        """A count that rises by one after each day of an open weekday."""
        before = np.append(0, self.open_weekdays.cumsum())
        return days // 7 * before[7] + before[days % 7]
