"""Restores the run that was published before the live one."""

import logging
import shutil
from dataclasses import dataclass, field, replace
from datetime import datetime

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from int2ba import advice
from int2ba.compute.storage import map_table, save_table
from int2ba.data.catalogue import Catalogue
from int2ba.data.history import History
from int2ba.errors import Int2BaError
from int2ba.ingest.rules import blocks_in
from int2ba.operations.batch import basket_sizes, empty_plans, plan_everyone
from int2ba.operations.forget import finish_forgetting_if_possible
from int2ba.operations.switching import go_live
from int2ba.planning.bars import NONE, Bars, less
from int2ba.planning.exclusions import GROUPS, folded
from int2ba.planning.lists import NamedList, all_labels, save_lists
from int2ba.planning.rules import Rules
from int2ba.settings import Settings
from int2ba.store import control, unfinished
from int2ba.store.home import Home, RunFolder
from int2ba.store.kept import Kept, require_whole, whole_releases
from int2ba.store.records import Live, Warnings, now, required
from int2ba.store.recovery import settle
from int2ba.store.release import Release
from int2ba.store.revising import revise

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Undo:
    """Which run to undo: the one named, or else the one that was live when this was asked."""

    run_id: str | None = None
    asked_at: datetime = field(default_factory=now)
    key: str | None = None  # a scheduler's name for the rollback, the same on every attempt


def rollback(settings: Settings, undo: Undo) -> None:
    """Restores the model and the results. The caller then deploys, which finishes it."""
    home = Home(settings.home)
    home.upgrade()
    home.require_releases()
    with home.locked():
        undone = _to_undo(home, undo)
        if undone or unfinished.unfinished_rollback(home):  # a mere repeat ends no run under way
            settle(home)
            finish_forgetting_if_possible(home, despite_damage=False)
        if undone:
            live = home.live().changed(
                releases=_earlier(home), held=True, undone=undone, rollback_key=undo.key
            )
            live = _keeping_bars(home, live, Kept.open(home, undone), settings)
            unfinished.begin_rollback(home, undone)
            go_live(home, live)
        restored = home.require_published()
    done = f"Undid run {undone}" if undone else "That rollback was made before"
    version = required(restored.chosen).model_version
    log.info(f"{done}. The plans are those for {restored.as_of}, by {version}.")
    if home.live().held:
        log.info(f"Training is on hold until you {advice.resuming_training()}.")


def _to_undo(home: Home, undo: Undo) -> str | None:
    """None if it has been undone already."""
    live = home.live()
    current = live.releases[-1]
    if undo.run_id:
        named = undo.run_id.strip().zfill(len(current))
        if any(run.id == named and run.status == "rolled back" for run in home.runs()):
            return None
        if named != current:
            raise Int2BaError(f"Only the live run can be undone, and that is {current}.")
    elif (undo.key and undo.key == live.rollback_key) or unfinished.unfinished_rollback(home):
        return None
    elif live.changed_at and live.changed_at > undo.asked_at:
        raise Int2BaError(
            f"Run {current} became the live one after this rollback was asked for, so nothing was "
            "undone. To undo that run, ask again."
        )
    _earlier(home)
    return current


def _earlier(home: Home) -> list[str]:
    *earlier, current = home.live().releases
    if not earlier:
        raise Int2BaError(f"{home.root} keeps no earlier run to roll back to.")
    whole = [run_id for run_id in whole_releases(home) if run_id != current]
    if not whole:
        require_whole(home, earlier[-1])  # names the file
    return whole


def _keeping_bars(home: Home, live: Live, later: Kept, settings: Settings) -> Live:
    """A recalled item, an opt-out or an empty shelf must not come back with the older plans. So if
    more is known now, the restored run plans again with that."""
    old, latest = Kept.open(home, live.releases[-1]), later.latest_bars
    unavailable = less(old.latest_bars.unavailable, latest.available)
    bars = old.bars._replace(unavailable=unavailable, available=NONE)
    bars = bars.joined(latest).joined(blocks_in(settings.rules)).respelt(old.history)
    lists = _lists_keeping_bars(old, later, settings)
    history = _relabelled(old.history, later.history, all_labels(bars, lists))
    row = later.history.items.encode(history.items.ids)
    in_stock = np.where(row < 0, old.rules.in_stock, later.rules.in_stock[row])
    had = {name: own._replace(bars=own.bars.joined(Bars())) for name, own in old.lists.items()}
    if (
        (bars, lists) == (old.bars.joined(Bars()), had)
        and not old.folder.fresh.exists()  # its stock is older than what is known now
        # The endpoint may still have that run loaded, with the group as it was then.
        and control.current(home.runs()) == control.of(old.run)
        and history.catalogue == old.history.catalogue
        and (in_stock == old.rules.in_stock).all()
    ):
        return live
    log.info(
        "Rules, stock or the control group have changed since that run. Planning again with them."
    )

    def rewrite(kept: Kept, new: RunFolder) -> None:
        if kept.run.id != old.run.id:
            shutil.copytree(kept.folder.path, new.path)
            return
        history.save(new.history)
        rules = Rules.of(history, bars, in_stock, old.rules.most_per_category, old.rules.only)
        rules.save(new.rules)
        bars.save(new.rules)
        save_lists(new.lists, lists)
        plan_everyone(Release(home, old.run, folder=new, outlook=old.folder.outlook), new)
        sizes = basket_sizes(new.plans, len(history.customers))
        outlook = map_table(old.folder.outlook).drop_columns("basket_size")
        save_table(new.outlook, outlook.append_column("basket_size", [sizes]))
        shutil.copyfile(old.folder.item_intentions, new.item_intentions)
        if old.folder.awaited.exists():
            shutil.copyfile(old.folder.awaited, new.awaited)
        empty = empty_plans(sizes, warnings := Warnings())
        planned = required(old.run.planned).changed(empty_plans=empty)
        home.save(old.run.changed(planned=planned).warned(warnings))

    return revise(home, live, rewrite)


def _lists_keeping_bars(old: Kept, later: Kept, settings: Settings) -> dict[str, NamedList]:
    """A list that is newer than the restored run stays, or requests for it would fail."""
    lists, has_week = {}, required(old.run.planned).week
    for name, own in (later.lists | old.lists).items():
        bars = own.bars.joined(later.lists.get(name, own).bars)
        bars = bars.joined(blocks_in(settings.lists[name])) if name in settings.lists else bars
        if has_week or not own.is_due:
            lists[name] = own._replace(bars=bars.respelt(old.history))
    return lists


def _relabelled(history: History, later: History, barred: pa.Array) -> History:
    """An item that has since been put in a barred category goes there, and one that had none,
    which would bar it too, gets the one that it has now."""
    if not len(barred):
        return history
    catalogue = history.catalogue.table
    row = pc.index_in(history.items.ids, later.items.ids)
    for group in GROUPS:
        label = later.catalogue[group].take(row)
        own = pc.coalesce(catalogue[group], label)
        moved = pc.if_else(pc.is_in(folded(label), barred), label, own)
        catalogue = catalogue.set_column(catalogue.column_names.index(group), group, moved)
    return replace(history, catalogue=Catalogue(catalogue.combine_chunks()))
