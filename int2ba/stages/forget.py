"""Removes one customer from everything that the home keeps, and from every later run."""

import logging
import shutil
from dataclasses import replace
from pathlib import Path

import duckdb
import numpy as np
import pyarrow.compute as pc

from int2ba.atomic import building, remove
from int2ba.core.arrays import row_numbers
from int2ba.core.history import History
from int2ba.core.planning import Plans
from int2ba.core.rules import Rules
from int2ba.core.storage import map_table, save_table
from int2ba.database import connect, literal, step
from int2ba.errors import Int2BaError, UsageError
from int2ba.ids import customer_id
from int2ba.models.versions import erase_token
from int2ba.settings import Settings
from int2ba.stages.publish import go_live
from int2ba.store.forgotten import Forgotten
from int2ba.store.home import Home, RunFolder
from int2ba.store.plans import StoredPlans, save_plans
from int2ba.store.recovery import settle

log = logging.getLogger(__name__)


def forget(settings: Settings, user: str) -> None:
    """Safe to repeat. The caller then deploys, which unloads every older version."""
    home, user = Home(settings.home), customer_id(user)
    if not user:
        raise UsageError("Name the customer to forget.")
    if not (home.root / "live.json").exists():
        raise Int2BaError(
            f"{home.root} is not an Int2Ba home, so nothing was forgotten. Check --home."
        )
    with home.locked():
        forgotten = Forgotten.of(home)
        forgotten.add(user)
        forgotten.save(home)
        settle(home)  # this also deletes the extracts of runs that failed or are under way
        for folder in home.root.glob("models/*"):
            erase_token(folder, f"user_id:{user}")

        revised, found = home.live().revised(), False
        for run in map(home.run, revised.releases):
            with building(home.folder(run, revised).path) as made:
                found |= _copy_without(home.folder(run), RunFolder(made), user)
        if revised.releases:
            go_live(home, revised)
        for file in home.root.glob("set-aside/*.duckdb"):
            _delete_from(file, user)
    if found:
        log.info("The customer is removed from all kept runs, and stays out of later ones.")
    else:
        log.warning(
            "No kept run has a customer with that id. It stays out of later runs all the same."
        )


def _copy_without(old: RunFolder, new: RunFolder, user: str) -> bool:
    """Copies a run's folder, less one customer. Returns whether they were in it."""
    history = History.load(old.history)
    gone = history.customers.find(user)
    if gone >= 0 and len(history.customers) == 1:
        raise Int2BaError(
            f"That is the only customer. To remove them, delete {old.path.parents[1]}."
        )
    others = history.only(row_numbers(history.baskets.start) != gone)
    baskets = others.baskets._replace(start=np.unique(others.baskets.start))
    replace(others, customers=history.customers.without(gone), baskets=baskets).save(new.history)
    Rules.load(old.rules).without(user).save(new.rules)

    def rest(first: int, part: Plans) -> Plans:
        return part.take(np.flatnonzero(first + np.arange(len(part.size)) != gone))

    save_plans(new.plans, (rest(*part) for part in StoredPlans(old.plans)), blocks_in_a_part=1)
    save_table(new.outlook, map_table(old.outlook).filter(pc.field("user_id") != user))
    shutil.copyfile(old.item_intentions, new.item_intentions)
    return gone >= 0


def _delete_from(file: Path, user: str) -> None:
    """A delete leaves the bytes in a DuckDB file, so the rest is copied to a new one."""
    try:
        with building(file) as clean, connect(spill=clean) as db:
            db.execute(f"attach {literal(file)} as kept")
            for table in step(db, "forget/customer_tables"):
                db.execute(f"delete from {table['path']} where user_id::varchar = $1", [user])
            db.execute(f"attach {literal(clean)} as clean")
            db.execute("copy from database kept to clean; checkpoint clean")
    except duckdb.Error as error:
        raise Int2BaError(
            f"The customer may still be in {file}, which could not be changed. Close or delete it, "
            f"and run `int2ba forget` again. DuckDB says: {error}"
        ) from None
    remove(file.with_name(f"{file.name}.wal"))
