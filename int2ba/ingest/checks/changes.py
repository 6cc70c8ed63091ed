"""Tonight's data against the published run's, over the days that both cover."""

from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from int2ba.compute.arrays import Flags, Floats, Ints
from int2ba.data import counting
from int2ba.data.days import day_date
from int2ba.data.history import History
from int2ba.data.open_days import USUAL_DAYS
from int2ba.data.sales import BASKETS
from int2ba.data.spellings import loosely
from int2ba.ingest.checks.measures import Feed, Measure, Night
from int2ba.planning.exclusions import GROUPS, folded
from int2ba.planning.lists import all_labels

# Deleted accounts and cancelled orders explain this much in a shop of any size.
SPARE_IDS, SPARE_BASKETS, SPARE_LINES = 2, 5, 30
DAMAGED_DAY = 0.25  # of its baskets gone
LATE_DAYS = 7  # rows may still arrive for these
YEAR = 365
NEW_IDS = "Exclusions, blocks and `int2ba forget` go by id: repeat them with the new ones."


class Changes:
    """Each method gives one column of a suite's table."""

    def __init__(self, feed: Feed) -> None:
        """With nothing published, tonight is compared with itself."""
        self._feed, self._now, self._then = feed, feed.now, feed.then or feed.now

    def history_over_published(self) -> Measure:
        then, now = (int(lines[self._shared].sum()) for lines in self._lines)
        return Measure(
            min(1, (now + SPARE_LINES) / max(then, 1)),
            f"{self._period}, the published run had {then:,} purchases, and tonight has {now:,}.",
            "shrink",
        )

    def past_over_published(self) -> Measure:
        settled = slice(self._shared.start, max(self._shared.stop - LATE_DAYS, 0))
        then, now = (int(lines[settled].sum()) for lines in self._lines)
        return Measure(
            now / (then + SPARE_LINES),
            f"For days more than a week before its last, the published run had {then:,} purchases, "
            f"and tonight has {now:,}. Is an export read twice, under other ids?",
            "growth",
        )

    def oldest_dropped(self) -> Measure:
        lines = self._lines[0]
        dropped, left = int(lines[: self._shared.start].sum()), int(lines[self._shared].sum())
        lost = min(dropped, dropped + left - len(self._now.history.baskets.item))
        return Measure(
            lost / (dropped + left + SPARE_LINES) * (len(lines[self._shared]) < YEAR),
            f"Of the published run's {dropped + left:,} purchases, {dropped:,} are on days that "
            "tonight's data no longer covers. Does the export hold only the latest days?",
            "shrink",
        )

    def days_damaged(self) -> Measure:
        """Among the customers that both runs have: the others are counted apart."""
        then_had, now_has = (night.history.baskets for night in self._nights)
        counts = counting.had_and_lost(then_had, self._sizes[0], now_has, self._match, *self._span)
        each_had, each_lost = counts[:, self._shared]
        damaged = np.flatnonzero(each_lost > DAMAGED_DAY * each_had)
        then, lost = int(each_had[damaged].sum()), int(each_lost[damaged].sum())
        if lost <= SPARE_BASKETS:
            return Measure(0)
        first, last = map(day_date, self._first + self._shared.start + damaged[[0, -1]])
        sentence = (
            f"On {len(damaged):,} of the days from {first} to {last}, the published run had "
            f"{then:,} baskets, and tonight has {then - lost:,} of them."
        )
        if (end := self._now.days.last_trade) < self._then.days.last_trade:
            sentence += (
                f" The purchases end on {day_date(end)}, but it had them up to "
                f"{day_date(self._then.days.last_trade)}. Is the export cut short, or an old one?"
            )
        return Measure(len(damaged), sentence, "shrink")

    def customers_gone(self) -> Measure:
        had, gone, new = self._customers
        return Measure(
            max(len(gone) - len(new) - SPARE_IDS, 0) / max(had, 1),
            f"{self._period}, the published run had {had:,} customers, and tonight has "
            f"{had - len(gone):,} of them. Is the export cut short?",
            "shrink",
        )

    def customers_replaced(self) -> Measure:
        had, gone, new = self._customers
        return Measure(
            max(min(len(gone), len(new)) - SPARE_IDS, 0) / max(had, 1),
            f"{self._period}, {len(gone):,} of the published run's {had:,} customers have gone, "
            f"and {len(new):,} others have appeared. Have the ids changed? {NEW_IDS}",
            "ids",
        )

    def customers_respelt(self) -> Measure:
        had, gone, new = self._customers
        alike = int(np.count_nonzero(pc.is_in(loosely(gone), loosely(new))))
        return Measure(
            alike,
            f"{alike:,} of the published run's {had:,} customers now have an id that differs in "
            f"leading zeros or letter case. Was the export saved from a spreadsheet? {NEW_IDS}",
            "ids",
        )

    def items_replaced(self) -> Measure:
        then, now = self._then.history, self._now.history
        sold, sells = (self._sold(night, self._days[0], self._days[1]) for night in self._nights)
        sold[self._is_ignored] = 0
        gone = (sold > 0) & ~_has_sold(now, then.items.ids)
        new = (sells > 0) & ~_has_sold(then, now.items.ids)
        moved = min(sold[gone].sum(), sells[new].sum()) * (gone.sum() > SPARE_IDS)
        return Measure(
            float(moved / sold.sum().clip(1)),
            f"{self._period}, {gone.sum():,} of the published run's {np.count_nonzero(sold):,} "
            f"items have gone, and {new.sum():,} others have appeared. Have the ids changed? "
            f"{NEW_IDS}",
            "ids",
        )

    def barred_categories_renamed(self) -> Measure:
        """Categories that a rule names and no sold item has any more, while their items stay."""
        then, now = self._then.history, self._now.history
        named, lost = all_labels(self._now.bars, self._now.lists), np.zeros(len(then.items), bool)
        for group in GROUPS:
            left = folded(now.catalogue[group].filter(now.has_sold))
            named = named.filter(pc.invert(pc.is_in(named, left)))
        for group in GROUPS:
            lost |= np.array(pc.is_in(folded(then.catalogue[group]), named))
        lost &= then.has_sold
        row = now.items.encode(then.items.ids.filter(lost))
        row = row[row >= 0]
        relabelled = int(_is_labelled(now)[row].sum())
        return Measure(
            relabelled,
            f"The rules bar a category that had {lost.sum():,} items in the published run and has "
            f"none tonight; {relabelled:,} of them have another. If it was renamed, add the new "
            "name to the rules.",
            "ids",
        )

    def item_file_over_published(self) -> Measure:
        history = self._then.history
        sells = self._now.history.items.ids.filter(self._selling(self._now) > 0)
        had = history.items.ids.filter(
            _is_labelled(history) & np.array(pc.is_in(history.items.ids, sells))
        )
        kept = len(had) - int(np.count_nonzero(pc.is_in(had, self._feed.unlisted_items)))
        return Measure(
            kept / len(had) if len(had) else 1,
            f"Of the items that sell, {len(had):,} had a category in the published run, and "
            f"{kept:,} have one tonight. Is the item file cut short?",
            "shrink",
        )

    def in_stock(self) -> Measure:
        """With a published run, `in_stock_over_published` tells more."""
        selling, stocked, _ = self._stock(self._now)
        return Measure(
            1 if self._feed.then else stocked / selling,
            f"Of the {selling:,} items that sell, {stocked:,} are available. Is the stock right?",
            "stock",
        )

    def in_stock_over_published(self) -> Measure:
        """By items or by their sales, whichever fell less: a few best sellers may well run out."""
        (sold, had, share_then), (selling, stocked, share) = map(self._stock, self._nights)
        fell = had > 0 and (stocked == 0 or had * selling / sold - stocked > SPARE_IDS)
        return Measure(
            max(stocked / selling / (had / sold), share / share_then) if fell else 1,
            f"Of the {selling:,} items that sell, {stocked:,} are available. In the published run "
            f"it was {had:,} of {sold:,}. Is the stock right?",
            "stock",
        )

    @property
    def _nights(self) -> tuple[Night, Night]:
        return self._then, self._now

    @cached_property
    def _first(self) -> int:
        return int(self._then.days.day[self._then.days.traded][0])

    @property
    def _span(self) -> tuple[int, int]:
        """The first and the number of the days from the published run's first trade to its end."""
        end = min(self._then.days.day[-1] + 1, self._now.days.today)
        return self._first, max(int(end) - self._first, 0)

    @cached_property
    def _is_ignored(self) -> Flags:
        return np.array(pc.is_in(self._then.history.items.ids, self._feed.ignored_items))

    @cached_property
    def _sizes(self) -> tuple[Ints, Ints]:
        """Of each night's baskets. Those published lack what is now left out on purpose."""
        then, now = self._then.history, self._now.history
        stands_in = np.array(pc.is_in(then.customers.ids, self._feed.stand_ins))
        none = (np.zeros(len(ids), np.bool_) for ids in (now.customers, now.items))
        return (
            counting.sizes_without(then.baskets, stands_in, self._is_ignored),
            counting.sizes_without(now.baskets, *none),
        )

    @cached_property
    def _lines(self) -> list[Ints]:
        return [
            counting.lines_by_day(night.history.baskets, sizes, *self._span)
            for night, sizes in zip(self._nights, self._sizes, strict=True)
        ]

    @cached_property
    def _shared(self) -> slice:
        """Without the oldest days, if next to nothing is left of them, nor the one cut in two."""
        then, now = self._lines
        begun = np.searchsorted(now.cumsum(), now.sum() / 10) if now.any() else len(now)
        dropped = int(np.append(0, (then / 4 - now)[:begun].cumsum()).argmax())
        return slice(dropped and min(dropped + 1, len(then)), len(then))

    @property
    def _days(self) -> tuple[int, int]:
        return self._first + self._shared.start, self._first + self._shared.stop - 1

    @property
    def _period(self) -> str:
        return f"From {day_date(self._days[0])} to {day_date(self._days[1])}"

    @cached_property
    def _match(self) -> Ints:
        """(the published run's customers,) their numbers tonight, or -1."""
        return self._now.history.customers.encode(self._then.history.customers.ids)

    @cached_property
    def _customers(self) -> tuple[int, pa.Array, pa.Array]:
        """On the shared days: how many there were, who has gone, and who has appeared."""
        had, new = (
            counting.came(night.history.baskets, sizes, *self._days)
            for night, sizes in zip(self._nights, self._sizes, strict=True)
        )
        new[self._match[self._match >= 0]] = False
        gone = self._then.history.customers.ids.filter(had & (self._match < 0))
        return int(had.sum()), gone, self._now.history.customers.ids.filter(new)

    def _sold(self, night: Night, first_day: int, last_day: int) -> Floats:
        return counting.summed(night.history.sales, BASKETS, int(first_day), int(last_day))

    def _selling(self, night: Night) -> Floats:
        last = night.days.last_trade
        return self._sold(night, last - USUAL_DAYS + 1, last)

    def _stock(self, night: Night) -> tuple[int, int, float]:
        """How many items sell, how many of them are available, and their share of the sales."""
        sold = self._selling(night)
        stocked = sold * ~np.array(pc.is_in(night.history.items.ids, night.bars.unavailable))
        return int((sold > 0).sum()), int((stocked > 0).sum()), stocked.sum() / sold.sum()


def _has_sold(history: History, ids: pa.Array) -> Flags:
    return np.append(history.has_sold, False)[history.items.encode(ids)]


def _is_labelled(history: History) -> Flags:
    return history.catalogue.attributes["category"] + history.catalogue.attributes["department"] > 0
