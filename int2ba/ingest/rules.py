"""Gathers what is barred from the settings, the item file and the exclusions file."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from int2ba import advice, settings
from int2ba.compute.arrays import Flags
from int2ba.data.history import History
from int2ba.data.open_days import USUAL_DAYS
from int2ba.data.spellings import loosely
from int2ba.database import Connection, sql_text, step
from int2ba.errors import DataError
from int2ba.ids import item_id
from int2ba.planning.bars import Bars, less, united
from int2ba.planning.exclusions import GROUPS, LINES, barred_groups, group_numbers, no_groups
from int2ba.planning.lists import NamedList
from int2ba.planning.rules import ONLY, Rules
from int2ba.store.records import Warn


def blocks_in(chosen: settings.Limits) -> Bars:
    items, categories = (
        united(pa.array([item_id(text) for text in texts], pa.large_string()))
        for texts in (chosen.blocked_items, chosen.blocked_categories)
    )
    return Bars(items, categories)


def bars_for(
    db: Connection, history: History, chosen: settings.Rules, before: Bars, warn: Warn
) -> Bars:
    """`before` are the published run's."""
    ignored = db.table("ignored_items").to_arrow_table()["item_id"]
    bars = _named_bars(db, history, chosen, "", warn).joined(stock_in(db, history, before, warn))
    # The ignored are never in the history, so they are not respelt.
    return bars.respelt(history).joined(Bars(blocked=united(ignored)))


def lists_for(
    db: Connection, history: History, chosen: dict[str, settings.NamedList], warn: Warn
) -> dict[str, NamedList]:
    return {
        name: NamedList(
            _named_bars(db, history, own, name, warn).respelt(history),
            own.drawn_from == "due",
            own.max_per_category or 0,
            ONLY[own.only],
        )
        for name, own in chosen.items()
    }


def stock_in(db: Connection, history: History, before: Bars, warn: Warn) -> Bars:
    available = united(db.table("items").filter("available").to_arrow_table()["item_id"])
    return Bars(unavailable=_unavailable(db, history, before, warn), available=available)


def _named_bars(
    db: Connection, history: History, chosen: settings.Limits, of_list: str, warn: Warn
) -> Bars:
    """What one section of the settings names, and its file of exclusions."""
    blocks, section = blocks_in(chosen), f"lists.{of_list}" if of_list else "rules"
    named = {"items": blocks.blocked.to_pylist(), "categories": blocks.categories.to_pylist()}
    for row in step(db, "extract/unmatched_rules", **named, list=of_list):  # it may be misspelt
        warn(f'{section}.{row["rule"]} names "{row["label"]}", which matches nothing.')
    lines = db.sql(sql_text("read/exclusions"), params={"list": of_list}).to_arrow_table()
    bars = blocks._replace(exclusions=lines.cast(LINES))
    if len(labels := bars.labels()):
        if not any(history.catalogue.attributes[g][history.has_sold].any() for g in GROUPS):
            raise DataError(
                "The rules bar categories, but no item has a category or department, so they "
                "cannot be kept. Name the item file with --items or source.items."
            )
        unknown = np.intersect1d(barred_groups(history, labels)["barred"], no_groups(history))
        if count := np.isin(group_numbers(history)[_sells(history)], unknown).any(axis=1).sum():
            where = f" in the list {of_list}" * bool(of_list)
            warn(
                f"{count:,} of the items that sell have no category or department, so they are not "
                f"planned{where} for anyone to whom one is barred. List them in the item file."
            )
    return bars


def rules_for(history: History, chosen: settings.Rules, bars: Bars) -> Rules:
    in_stock = np.array(pc.is_in(history.items.ids, bars.available)) | chosen.plan_stopped_items
    return Rules.of(history, bars, in_stock, chosen.max_per_category or 0, ONLY[chosen.only])


def _unavailable(db: Connection, history: History, before: Bars, warn: Warn) -> pa.Array:
    """An item stays unavailable until the item file says that it is back."""
    said_yes = {"said_yes": len(before.available) > 0}
    stated = db.sql(sql_text("read/availability"), params=said_yes).to_arrow_table()
    unstated = less(before.unavailable, stated["item_id"])
    # Another spelling of an item that was unavailable too is settled along with that.
    settled = less(before.unavailable, unstated)
    unstated = unstated.filter(pc.invert(pc.is_in(loosely(unstated), loosely(settled))))
    if count := np.count_nonzero(pc.is_in(history.items.ids.filter(_sells(history)), unstated)):
        warn(
            f"{count:,} of the items that sell were unavailable, and the item file no longer says. "
            "They are not planned until it says yes. If it is no longer to hold the stock, "
            f"{advice.accepting('stock')}."
        )
    return united(unstated, stated.filter(~pc.field("available"))["item_id"])


def _sells(history: History) -> Flags:
    sales = history.sales
    return sales.weighted(sales.open_day[-1] + 1, np.ones(USUAL_DAYS)) > 0
