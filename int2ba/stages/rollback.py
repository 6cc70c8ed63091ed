"""Restores the run that was published before the live one."""

import logging
import shutil

from int2ba.atomic import building
from int2ba.core.history import History
from int2ba.core.rules import Rules, tightened
from int2ba.core.storage import map_table, save_table
from int2ba.errors import Int2BaError
from int2ba.settings import Settings
from int2ba.stages.plan import basket_sizes, plan_everyone
from int2ba.stages.publish import go_live
from int2ba.store.home import Home
from int2ba.store.records import Live, Run
from int2ba.store.recovery import settle
from int2ba.store.release import Release

log = logging.getLogger(__name__)


def rollback(settings: Settings, key: str | None = None) -> None:
    """Restores the model and the results. A repeat with the same `key` goes no further back."""
    home = Home(settings.home)
    home.require_published()
    with home.locked():
        live = home.live()
        repeated = key is not None and key == live.rollback_key
        if len(live.releases) < 2 and not repeated:
            raise Int2BaError(f"{home.root} keeps no earlier run to roll back to.")
        settle(home)
        if not repeated:
            changes = {"releases": live.releases[:-1], "held": True, "rollback_key": key}
            undone = home.run(live.releases[-1])
            go_live(home, _keeping_bars(home, live.model_copy(update=changes), undone), undone.id)
        restored = home.require_published()
    log.info(
        f"Restored the plans for {restored.as_of} and the model {restored.model_version}. Training "
        "is on hold until you start a run by hand with --train full or --train finetune."
    )


def _keeping_bars(home: Home, live: Live, undone: Run) -> Live:
    """A recalled item or a customer's opt-out must not come back with the older plans. So if the
    undone run blocked or excluded more, the restored one plans again with that added."""
    run = home.run(live.releases[-1])
    old, later = home.folder(run), home.folder(undone)
    rules = tightened(
        Rules.load(old.rules),
        History.load(old.history),
        Rules.load(later.rules),
        History.load(later.history),
    )
    if rules is None:
        return live
    log.info("Items were blocked or excluded since that run. Planning again without them.")
    revised = live.revised()
    for kept in map(home.run, live.releases):
        with building(home.folder(kept, revised).path) as made:
            shutil.copytree(
                home.folder(kept).path,
                made,
            )
    new = home.folder(run, revised)
    with building(new.rules) as made:
        rules.save(made)
    with building(new.plans) as made:
        plan_everyone(Release(home, run, folder=new), made)
        outlook = map_table(old.outlook).drop_columns("basket_size")
        save_table(
            made / new.outlook.name, outlook.append_column("basket_size", [basket_sizes(run, made)])
        )
        shutil.copyfile(old.item_intentions, made / new.item_intentions.name)
    home.save(run)
    return revised
