"""Removes a customer from everything that the home keeps, and from every later run."""

import logging
import shutil
from contextlib import suppress
from functools import partial
from itertools import chain
from pathlib import Path

import duckdb
import numpy as np
import psutil
import pyarrow as pa
import pyarrow.compute as pc

from int2ba.atomic import building, remove
from int2ba.compute.storage import map_table, save_table
from int2ba.data.spellings import loosely
from int2ba.data.vocabulary import Vocabulary
from int2ba.database import connect, literal, step
from int2ba.endpoint.server import servers_of
from int2ba.errors import DamagedError, Int2BaError, UsageError
from int2ba.ids import customer_id
from int2ba.ingest.kept import store
from int2ba.models.manifest import require_whole_version
from int2ba.models.versions import forget_in_version
from int2ba.operations.switching import bring_to_live, go_live
from int2ba.planning.bars import NONE, united
from int2ba.planning.lists import save_lists
from int2ba.planning.plans import Plans
from int2ba.scratch import sweep
from int2ba.settings import Settings
from int2ba.store import results, unfinished
from int2ba.store.forgotten import Forgotten
from int2ba.store.fresh import Fresh
from int2ba.store.home import Home, RunFolder
from int2ba.store.kept import Kept, latest_kept, whole_releases
from int2ba.store.plans import save_plans
from int2ba.store.pruning import prune
from int2ba.store.recovery import settle
from int2ba.store.revising import revise

log = logging.getLogger(__name__)

CHANCE_PAIRS = 2  # of ids alike, in a shop whose ids do not rely on zeros or case
STOPPING = 30  # seconds


def forget(settings: Settings, user: str) -> None:
    """Safe to repeat. If it is cut short, the next run or rollback finishes it."""
    home, user = Home(settings.home), customer_id(user)
    if not user:
        raise UsageError("Name the customer to forget.")
    if not home.exists():
        raise Int2BaError(
            f"{home.root} is not an Int2Ba home, so nothing was forgotten. Check --home."
        )
    with home.locked():
        found = _is_a_customer(home, user)
        unfinished.begin_forget(home, user)
        finish_forgetting(home)
    if found:
        log.info("The customer is removed from all kept runs, and stays out of later ones.")
    else:
        log.warning(
            "The live run has no customer with that id. It is removed from earlier runs and stays "
            "out of later ones all the same."
        )


def _is_a_customer(home: Home, user: str) -> bool:
    customers = _live_customers(home)
    found = customers.find(user) >= 0
    if found and len(customers) == 1:
        raise Int2BaError(f"That is the only customer. To remove them, delete {home.root}.")
    return found or user in unfinished.being_forgotten(home)


def _live_customers(home: Home) -> Vocabulary:
    """They lie in a mapped file, which NFS will not delete while anything refers to them."""
    kept = latest_kept(home)
    return kept.history.customers if kept else Vocabulary(NONE)


def finish_forgetting(home: Home) -> None:
    """Returns only once no copy is left. The caller holds the lock."""
    if not unfinished.being_forgotten(home):
        return
    users = _keep_out(home)
    settle(home)  # this also deletes the extracts of runs that failed or are under way
    sweep()  # and the copies of a `check` or `evaluate` that was killed
    store.erase(home.lines, Forgotten.of(home))
    for folder in home.root.glob("models/*"):
        try:
            require_whole_version(folder)
        except DamagedError:
            remove(folder)
        else:
            forget_in_version(folder, users)
    _revise_releases(home, pa.array(users, pa.large_string()))
    bring_to_live(home)
    _await_strays(home)
    prune(home)  # again, now that the endpoint has let go of the old files
    results.swap_in(home, live := home.live(), log.warning)
    for file in home.root.glob("set-aside/*.duckdb"):
        _delete_from(file, users)
    current = set(map(live.version, live.releases))
    for old in (*home.root.glob("runs/*"), *results.outdated(home)):
        if old.name not in current and any(path.is_file() for path in (old, *old.rglob("*"))):
            raise Int2BaError(
                f"The customer may still be in {old}, which could not be deleted. Close any "
                "program that has it open, and run `int2ba forget` again."
            )
    unfinished.end_forget(home)


def finish_forgetting_if_possible(home: Home, despite_damage: bool) -> None:
    """Only damage can leave them in a kept run. Any other fault need not hold up other work."""
    try:
        finish_forgetting(home)
    except Int2BaError as error:
        if isinstance(error, DamagedError) and not despite_damage:
            raise
        log.warning(f"An `int2ba forget` is still unfinished. {error}")


def _await_strays(home: Home) -> None:
    """An endpoint stops itself when its home is replaced, as by a backup. Until then it answers."""
    if not home.is_served() and psutil.wait_procs(servers_of(home), STOPPING)[1]:
        raise Int2BaError(
            f"An endpoint that was started before {home.root} was replaced may still serve the "
            "customer. Stop it, and run `int2ba forget` again."
        )


def _keep_out(home: Home) -> list[str]:
    """Notes them for all later runs. Returns their ids, in each spelling that a kept run has.

    One that differs in leading zeros or case is theirs only if it cannot be someone else's: it took
    the place of theirs from one run to another, in a shop whose ids do not rely on such things.
    """
    forgotten, runs, excluding = Forgotten.of(home), [], NONE
    for run_id in home.live().releases:
        with suppress(DamagedError):
            kept = Kept.open(home, run_id)
            runs.append(kept.history.customers.ids)
            of_lists = (own.bars.exclusions["user_id"] for own in kept.lists.values())
            excluding = united(excluding, kept.rules.customers.ids, *of_lists)
    keys = list(map(loosely, runs))
    distinct = all(len(loose) - len(loose.unique()) <= CHANCE_PAIRS for loose in keys)
    for user in unfinished.being_forgotten(home):
        [key] = loosely(pa.array([user])).to_pylist()
        found = [
            ids.filter(pc.equal(k, key)).to_pylist() for ids, k in zip(runs, keys, strict=True)
        ]
        alike = set(chain(*found))
        is_theirs = distinct and all(len(ids) < 2 for ids in found) and (user in alike or not alike)
        forgotten.add(user, key if is_theirs else None)
        if is_theirs:
            alike |= set(excluding.filter(pc.equal(loosely(excluding), key)).to_pylist())
        for other in alike - {user}:
            if is_theirs:
                unfinished.begin_forget(home, other)
            else:
                log.warning(
                    f'The customer "{other}" stays. If that is the same person, forget it too.'
                )
    forgotten.save(home)
    return unfinished.being_forgotten(home)


def _revise_releases(home: Home, users: pa.Array) -> None:
    """An earlier release goes altogether if it is damaged, or had no other customer."""
    live = home.live()
    if not live.releases:
        return
    try:
        Kept.open(home, current := live.releases[-1]).all_plans()
    except DamagedError as error:
        raise DamagedError(f"{error} Then run `int2ba forget` again.") from None
    earlier = [
        run_id
        for run_id in whole_releases(home)
        if run_id != current
        and not pc.all(pc.is_in(Kept.open(home, run_id).history.customers.ids, users)).as_py()
    ]
    live = live.changed(releases=[*earlier, current])
    go_live(home, revise(home, live, partial(_copy_without, users)))


def _copy_without(users: pa.Array, old: Kept, new: RunFolder) -> None:
    history = old.history
    stays = ~np.array(pc.is_in(history.customers.ids, users))
    history.save(new.history, np.flatnonzero(stays))
    old.rules.without(users).save(new.rules)
    old.bars.without(users).save(new.rules)
    save_lists(
        new.lists, {n: own._replace(bars=own.bars.without(users)) for n, own in old.lists.items()}
    )

    def rest(first: int, part: Plans) -> Plans:
        return part.take(np.flatnonzero(stays[first : first + len(part.size)]))

    for place, plans in old.all_plans().items():
        save_plans([new.path / place], ([rest(*part)] for part in plans))
    save_table(new.outlook, map_table(old.folder.outlook).filter(stays))
    shutil.copyfile(old.folder.item_intentions, new.item_intentions)
    if fresh := Fresh.load(old.folder.fresh):
        fresh.without(users).save(new.fresh)
    with suppress(DamagedError):  # or missing: those weeks go unscored
        awaited = map_table(old.folder.awaited)
        save_table(new.awaited, awaited.filter(~pc.field("user_id").isin(users)))


def _delete_from(file: Path, users: list[str]) -> None:
    """A delete leaves the bytes in a DuckDB file, so the rest is copied to a new one."""
    try:
        with building(file) as clean, connect(spill=clean) as db:
            db.execute(f"attach {literal(file)} as kept")
            for table in step(db, "forget/customer_tables"):
                db.execute(f"delete from {table['path']} where user_id::varchar in $1", [users])
            db.execute(f"attach {literal(clean)} as clean")
            db.execute("copy from database kept to clean; checkpoint clean")
    except duckdb.Error as error:
        raise Int2BaError(
            f"The customer may still be in {file}, which could not be changed. Close or delete it, "
            f"and run `int2ba forget` again. DuckDB says: {error}"
        ) from None
    remove(file.with_name(f"{file.name}.wal"))
