"""Restores the run that was published before the live one."""

import logging

from int2ba.errors import Int2BaError
from int2ba.settings import Settings
from int2ba.stages.publish import go_live
from int2ba.store.home import Home
from int2ba.store.recovery import settle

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
            go_live(home, live.model_copy(update=changes), undone=live.releases[-1])
        restored = home.require_published()
    log.info(
        f"Restored the plans for {restored.as_of} and the model {restored.model_version}. Training "
        "is on hold until you start a run by hand with --train full or --train finetune."
    )
