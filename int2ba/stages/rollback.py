"""Restores the run that was published before the live one."""

import logging

from int2ba.errors import Int2BaError
from int2ba.settings import Settings
from int2ba.store import results
from int2ba.store.home import Home
from int2ba.store.pruning import prune
from int2ba.store.records import Live
from int2ba.store.recovery import settle

log = logging.getLogger(__name__)


def rollback(settings: Settings, key: str | None = None) -> None:
    """Restores the model and the results. A repeat with the same `key` goes no further back."""
    home = Home(settings.home)
    home.require_published()
    with home.locked():
        live = home.live()
        if key and key == live.rollback_key:
            settle(home)
            return
        if len(live.releases) < 2:
            raise Int2BaError(f"{home.root} keeps no earlier run to roll back to.")
        settle(home)
        runs = {run.id: run for run in home.runs()}
        undone, restored = runs[live.releases[-1]], runs[live.releases[-2]]
        undone.status = "rolled back"
        name = results.build(home, restored, list(runs.values()))
        home.save_live(Live(releases=live.releases[:-1], results=name, held=True, rollback_key=key))
        home.save(undone)
        results.swap_in(home)
        prune(home)
    log.info(
        f"Restored the plans for {restored.as_of} and the model {restored.model_version}. Training "
        "is on hold until you start a run by hand with --train full or --train finetune."
    )
