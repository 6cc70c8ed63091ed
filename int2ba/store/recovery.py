"""Finishes whatever a killed process left half done, so that nobody has to repair it by hand."""

import logging
from contextlib import suppress

from int2ba.errors import DamagedError
from int2ba.store import results
from int2ba.store.forgotten import Forgotten
from int2ba.store.home import Home
from int2ba.store.pruning import prune

log = logging.getLogger(__name__)


def settle(home: Home) -> None:
    """Any run still open loses its claim on the home. The caller holds the lock."""
    prune(home)  # before any writing, since a full disk may be why the last run ended
    (forgotten := Forgotten.of(home)).save(home)
    live = home.live().changed(has_forgotten=bool(forgotten.digests))
    results.swap_in(home, live, log.warning)
    for run in home.runs():
        if run.status == "running":
            home.save(run.changed(status="interrupted"))
    # Their records may not yet say what `live` does.
    for run_id in filter(None, (*live.releases[-1:], live.undone)):
        with suppress(DamagedError):
            home.save(home.run(run_id))
    for file in home.damaged_records():
        file.replace(aside := file.with_suffix(".damaged"))
        log.warning(f"The record of run {file.stem} cannot be read. It is kept as {aside}.")
