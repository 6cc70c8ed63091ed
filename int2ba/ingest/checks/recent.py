"""The latest open days against the shop's own rhythm.

A holiday, a sale and a reopening all move the number of baskets a long way, so that alone never
counts as broken. Each ratio is the most hopeful that the counts allow, which spares small shops.
"""

from collections.abc import Callable, Iterator
from functools import cached_property

import numpy as np
import pyarrow.compute as pc

from int2ba.compute.arrays import Floats, Ints
from int2ba.compute.blocks import SHARD, in_turn
from int2ba.data import counting
from int2ba.data.baskets import Baskets
from int2ba.data.days import day_date
from int2ba.data.open_days import LONGEST_HOLIDAY, THIN_SHARE, USUAL_DAYS, OpenDays
from int2ba.data.sales import LOG_PRICE, PRICED, SMALL
from int2ba.data.spellings import loosely
from int2ba.ingest.checks.changes import NEW_IDS, SPARE_IDS
from int2ba.ingest.checks.measures import Feed, Measure, at_least, at_most
from int2ba.settings import Change

WINDOWS = (1, 3, 7, 14, 28)  # open days
DEARER, CHEAPER = 8, 15  # times; 90% off is still a sale
REGULAR_BASKETS = 3  # in USUAL_DAYS
SAME_PACE = 0.75
FEWEST_TO_JUDGE = 20  # baskets on one day
LONGEST_BREAK = 4  # open days without a sale, as over Easter
CLOSURE_DAYS = 400
AFTER_A_SEASON = 10  # times fewer known customers may come back after a long closure


class Recent:
    """Each method gives one column of a suite's table."""

    def __init__(self, feed: Feed) -> None:
        self._feed, self._history, self._days = feed, feed.now.history, feed.now.days
        past = self._days.past
        self._open = past[past <= self._days.last_trade]

    def silence(self) -> Measure:
        """Open days without trade, in the shop's usual gaps between sales: in most, one day."""
        today = max(self._feed.scheduled_for or 0, self._days.today)
        days = OpenDays(self._days.day, self._days.visitors, today, self._days.named)
        return Measure(
            days.silent_days() / days.usual_gap,
            f"The source is stale: it has no sales for {today - days.last_trade - 1:,} days, since "
            f"{day_date(days.last_trade)}{', stray rows aside' * (not days.traded[-1])}. Is the "
            "export still being made? If the shop is closed, name those days in closed_days.",
        )

    def silence_when_scheduled(self) -> Measure:
        return Measure(0) if self._feed.scheduled_for is None else self.silence()

    def longest_closure(self) -> Measure:
        day = self._days.day
        return Measure(np.diff(day)[day[1:] > day[-1] - CLOSURE_DAYS].max(initial=3) - 1)

    def last_day_over_usual(self) -> Measure:
        baskets, usual = self._days.visitors[-1], self._days.usual[-1]
        return Measure(
            baskets / usual if max(baskets, usual) >= FEWEST_TO_JUDGE else 1,
            f"{day_date(self._days.day[-1])} had {baskets:,} baskets; {usual:,.0f} is usual.",
        )

    def baskets_over_usual(self) -> Measure:
        """Over three open days or seven, against the same weekdays."""
        found = [Measure(1)]
        for window, before in self._windows((3, 7), "shrink"):
            earlier = self._baskets_on(before)
            alike = (earlier[before % 7 == day % 7] for day in window)
            usual = sum(np.median(days if len(days) else earlier) for days in alike)
            each = self._baskets_on(window)
            if usual > 0 and (each < usual / len(window)).sum() >= 3:
                found.append(
                    Measure(
                        at_most(int(each.sum())) / usual,
                        f"{_since(window)}, there were {each.sum():,} baskets, where {usual:,.0f} "
                        "is usual. Is part of the export missing?",
                    )
                )
        return min(found)

    def known_customers_over_usual(self) -> Measure:
        baskets, owner = self._history.baskets, self._latest[2]
        first_day = baskets.day[baskets.start[:-1]]

        def counts(days: Ints, known_by: int) -> tuple[float, float]:
            came = owner[self._during(days)]
            known = int(np.count_nonzero((first_day < known_by)[came]))
            return len(came) - known, known

        found = self._known("customers", counts)
        return found._replace(value=found.value * (AFTER_A_SEASON if self._has_reopened else 1))

    def known_items_over_usual(self) -> Measure:
        if self._has_reopened:
            return Measure(1)
        sales = self._history.sales
        first_day = sales.day[sales.start[:-1].clip(max=len(sales.day) - 1)]

        def counts(days: Ints, known_by: int) -> tuple[float, float]:
            sold = counting.summed(sales, SMALL, int(days[0]), int(days[-1]))
            return sold[first_day >= known_by].sum(), sold[first_day < known_by].sum()

        return self._known("items", counts)

    def new_customers_respelt(self) -> Measure:
        """New ids that are old ones but for zeros or case, in a shop that had no such pairs."""
        baskets, ids = self._history.baskets, loosely(self._history.customers.ids)
        start = max(self._open[-min(14, len(self._open))], self._feed.accepted.get("ids", 0) + 1)
        is_new = baskets.day[baskets.start[:-1]] >= start
        old, new = ids.filter(~is_new), ids.filter(is_new)
        alike = int(np.count_nonzero(pc.is_in(old, new)))
        if not alike or len(old) - len(old.unique()) > SPARE_IDS:
            return Measure(0)
        return Measure(
            alike,
            f"Since {day_date(start)}, {alike:,} of {len(new):,} new customer ids differ from an "
            f"older one only in leading zeros or letter case. {NEW_IDS}",
            "ids",
        )

    def regulars_over_usual(self) -> Measure:
        """In a quiet week everyone comes less often. When stores are missing from the export, some
        do not come at all, while the rest come as often as ever.

        A shop that is nearly closed may look the same, so thin days are only flagged.
        """
        if self._has_reopened:
            return Measure(1)
        week, found = int(self._days.open_weekdays.sum()), [Measure(1)]
        for window, before in self._windows((week, 2 * week), "shrink"):
            ends = range(len(before), len(window) - 1, -len(window))
            earlier = [self._regulars(before[end - len(window) : end]) for end in ends]
            earlier = [counts for counts in earlier if counts[1]]
            volume = self._baskets_on(window).mean() / self._baskets_on(before).mean()
            if len(earlier) < 2 or len(window) < LONGEST_BREAK or volume < THIN_SHARE:
                continue
            regulars, came, again = self._regulars(window)
            share, pace = np.median([(c / r, a / c) for r, c, a in earlier], axis=0)
            if came and pace and again - 2 * np.sqrt(again) >= SAME_PACE * pace * came:
                found.append(
                    Measure(
                        max((came + 2 * np.sqrt(came)) / (share * regulars), volume)
                        / self._share_on_time,
                        f"{_since(window)}, {came:,} regular customers came, where "
                        f"{share * regulars:,.0f} is usual, yet they came as often as ever. Are "
                        "some stores or channels missing from the export?",
                        "shrink",
                    )
                )
        return min(found)

    def stores_quiet(self) -> Measure:
        return self._stores_silent_for(2)

    def stores_gone(self) -> Measure:
        return self._stores_silent_for(LONGEST_BREAK + 1)

    def prices_off(self) -> Measure:
        """The share of purchases, or of their items if less, at a price far from the item's own."""
        baskets, found = self._history.baskets, [Measure(0)]
        for window, before in self._windows(WINDOWS, "prices"):
            chosen = self._latest[1][self._during(window)]
            chosen = np.sort(chosen[:: len(chosen) // 50_000 + 1])
            sizes, (item, price) = baskets.sizes(chosen), _items_and_prices(baskets, chosen)
            usual = self._usual_prices(before)[item]
            known = (price > 0) & (usual > 0)
            off = known & ((price > DEARER * usual) | (price < usual / CHEAPER))
            if not off.any():
                continue
            weight = np.repeat(1 / sizes, sizes)
            items = len(np.unique(item[off])), len(np.unique(item[known]))
            worst = np.flatnonzero(off)[np.argsort(price[off] / usual[off])[off.sum() // 2]]
            found.append(
                Measure(
                    min(
                        (weight[off].sum() - SPARE_IDS) / weight[known].sum(),
                        (items[0] - SPARE_IDS * (items[0] < items[1])) / items[1],
                    ),
                    f"{_since(window)}, {items[0]:,} of {items[1]:,} items sold far from their "
                    f"usual price, such as for {price[worst]:,.2f} where it was "
                    f"{usual[worst]:,.2f}. Are amounts in cents, or quantities in another unit?",
                    "prices",
                )
            )
        return max(found)

    @cached_property
    def _unpublished(self) -> int:
        """How many open days the published run has not seen."""
        then = self._feed.then
        return int((self._open > then.days.last_trade).sum()) if then else 0

    @cached_property
    def _has_reopened(self) -> bool:
        """Whether a long closure lies within reach. It may have a new range and new customers."""
        day = self._days.day[self._days.traded]
        reach = max(WINDOWS[-1], self._unpublished) + USUAL_DAYS
        gaps = np.diff(day[day >= self._open[-reach:][0]])
        return bool((gaps > LONGEST_HOLIDAY + self._days.usual_gap + self._days.usual_break).any())

    @cached_property
    def _share_on_time(self) -> float:
        """In some shops a part of the rows always comes late. So once a loss has been accepted, the
        published run's own last week says how much of the usual to expect."""
        if not self._feed.then or "shrink" not in self._feed.accepted:
            return 1
        visitors = self._feed.then.days.visitors
        return min(1, visitors[-7:].mean() / visitors[-2 * USUAL_DAYS :][:USUAL_DAYS].mean())

    def _windows(self, lengths: tuple[int, ...], change: Change) -> Iterator[tuple[Ints, Ints]]:
        """The last so many open days, and up to USUAL_DAYS before them to go by.

        Those are days that the published run saw, so a fault that lasts never becomes the usual.
        """
        for length in lengths:
            before = self._open[: -max(length, self._unpublished)]
            before = before[before >= self._feed.accepted.get(change, 0)][-USUAL_DAYS:]
            if len(before):
                yield self._open[-length:], before

    @cached_property
    def _horizon(self) -> int:
        reach = max(WINDOWS[-1], self._unpublished) + 2 * USUAL_DAYS
        return int(self._open[-reach:][0])

    @cached_property
    def _latest(self) -> tuple[Ints, Ints, Ints]:
        """Where each day begins among the baskets that any window can reach; they; their owners."""
        baskets, days = self._history.baskets, int(self._open[-1]) - self._horizon + 1
        return counting.latest(baskets, self._horizon, days, baskets.largest_ordinary())

    def _start_of(self, days: Ints) -> Ints:
        return self._latest[0].take(days - self._horizon, mode="clip")

    def _during(self, days: Ints) -> slice:
        return slice(*self._start_of(np.array([days[0], days[-1] + 1])))

    def _baskets_on(self, days: Ints) -> Ints:
        return self._start_of(days + 1) - self._start_of(days)

    def _known(self, what: str, counts: Callable[[Ints, int], tuple[float, float]]) -> Measure:
        """A holiday thins the known but keeps their share. A campaign cuts their share but keeps
        their number. New ids take both.

        `counts` gives the baskets of some days that were new by a day, and those that were known.
        """
        found = [Measure(1)]
        for window, before in self._windows(WINDOWS, "ids"):
            before = before[-max(1, (self._open <= before[-1]).sum() // 2) :]
            new, known = counts(window, before[-1] + 1)
            # As long since the last known day, so that both have had the same time to drift.
            place = np.searchsorted(self._open, [before[0], before[-1] + 1, window[0]])
            were_new, were = counts(before, self._open[max(place[0] - place[2] + place[1], 0)])
            if least := at_least(were):
                usual = least * min(len(window) / len(before), (new + known) / (were_new + were))
                found.append(
                    Measure(
                        at_most(known) / max(usual, 1),
                        f"{_since(window)}, {known:,.0f} of {new + known:,.0f} baskets had {what} "
                        f"from before; it was {were:,.0f} of {were_new + were:,.0f} on the days "
                        f"from {day_date(before[0])}. Have the ids changed? {NEW_IDS}",
                        "ids",
                    )
                )
        return min(found)

    def _regulars(self, days: Ints) -> tuple[int, int, int]:
        """How many came often just before these days; of those, who came; and their repeats."""
        before = self._open[self._open < days[0]][-USUAL_DAYS:]
        if len(before) < USUAL_DAYS // 2:
            return 0, 0, 0
        owner, customers = self._latest[2], len(self._history.customers)
        earlier, visits = (
            np.bincount(owner[self._during(some)], minlength=customers) for some in (before, days)
        )
        visits = visits[earlier >= REGULAR_BASKETS]
        came = int(np.count_nonzero(visits))
        return len(visits), came, int(visits.sum()) - came

    def _usual_prices(self, days: Ints) -> Floats:
        """(items,) as the published run saw them, so that a change to all the past shows too."""
        sales = (self._feed.then or self._feed.now).history.sales
        total, count = (
            np.append(counting.summed(sales, column, int(days[0]), int(days[-1])), 0)
            for column in (LOG_PRICE, PRICED)
        )
        usual = np.exp(total / np.maximum(count, 1)) * (count > 0)
        return usual[self._items_then]

    @cached_property
    def _items_then(self) -> Ints:
        return (self._feed.then or self._feed.now).history.items.encode(self._history.items.ids)

    def _stores_silent_for(self, days: int) -> Measure:
        """Their share of the usual baskets, less what new stores bring: one may be renumbered."""
        stores, gone, lost, usual = self._stores, 0, 0.0, 0.0
        for silence, was, now in stores:
            if silence >= days:
                gone, lost = gone + 1, lost + was
            lost, usual = lost - now * (was == 0), usual + was
        if not gone:
            return Measure(0)
        return Measure(
            lost / usual - (1 - self._share_on_time),
            f"{gone:,} of {sum(was > 0 for _, was, _ in stores):,} stores have had no sale for "
            f"{days} or more open days. They had {lost:,.0f} of {usual:,.0f} baskets a day.",
            "shrink",
        )

    @cached_property
    def _stores(self) -> list[tuple[float, float, float]]:
        """Each one's silence in its own open days, and its baskets a day: before, and lately."""
        table, found = self._feed.stores, []
        for window, before in self._windows((7,), "shrink") if table else ():
            assert table
            store, day, baskets = map(np.array, table.columns)
            for rows in np.split(np.arange(len(store)), np.flatnonzero(np.diff(store)) + 1):
                rows = rows[np.isin(day[rows], self._open)]
                was, now = (
                    baskets[rows[np.isin(day[rows], some)]].sum() / len(some)
                    for some in (before, window)
                )
                silence = 0.0
                if was and baskets[rows[day[rows] == window[-1]]].sum() < THIN_SHARE * was:
                    own = OpenDays(day[rows], baskets[rows], window[-1] + 1)
                    after = self._open[self._open > own.last_trade]
                    silence = own.open_weekdays[after % 7].sum() / own.usual_gap
                found.append((silence, was, now))
        return found


def _since(window: Ints) -> str:
    return f"{'Since' if len(window) > 1 else 'On'} {day_date(window[0])}"


def _items_and_prices(baskets: Baskets, chosen: Ints) -> tuple[Ints, Floats]:
    """Of the lines of these ascending baskets, which lie all over the mapped files."""
    pieces = in_turn(np.array_split(chosen, len(baskets.item) // SHARD + 1))
    lines = (baskets.lines(piece)[1] for piece in pieces)
    item, price = zip(*((baskets.item[some], baskets.price[some]) for some in lines), strict=True)
    return np.concatenate(item), np.concatenate(price)
