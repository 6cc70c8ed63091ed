"""Builds a results file, and swaps it in without disturbing anyone who has the old one open.

`results.duckdb` is a link to a file whose name is never used again. DuckDB keeps a writer's log
beside the real file, so what is still written to old results cannot be replayed into new ones.
"""

import hashlib
import logging
from contextlib import suppress
from pathlib import Path

import duckdb

from int2ba.atomic import building, remove
from int2ba.core.storage import map_table
from int2ba.database import connect, new_database, step
from int2ba.store.home import Home, RunFolder
from int2ba.store.records import Run, now

log = logging.getLogger(__name__)


def build(home: Home, made: RunFolder, run: Run, runs: list[Run]) -> str:
    """Writes the plans in the folder `made`, and `runs`, to a new file. Returns its name."""
    from int2ba.store.plans import plan_rows  # late: `swap_in` needs no compiled code

    folder = home.root / "results"
    with building(folder / "new.duckdb") as path, new_database(path) as db:
        db.register("planned", plan_rows(made.plans, made.history))
        step(
            db,
            "publish/next_baskets",
            as_of=run.as_of,
            source=run.source,
            version=run.model_version,
        )
        db.register("outlook", map_table(made.outlook))
        db.register("item_intentions", map_table(made.item_intentions))
        step(db, "publish/customers", as_of=run.as_of)
        step(db, "publish/intentions")
        step(db, "publish/runs", records=[record.model_dump_json() for record in runs])
    # The name holds the file's digest, which later tells whether anyone changed it.
    name = f"{run.id}_{now():%H%M%S%f}_{_digest(folder / 'new.duckdb')}.duckdb"
    (folder / "new.duckdb").replace(folder / name)
    return name


def swap_in(home: Home) -> list[str]:
    """Points `results.duckdb` at the live file and clears away the rest. Safe to repeat.

    Returns a message for each file that was set aside instead.
    """
    name = home.live().results
    kept = []
    if name and home.results.resolve() != (home.root / "results" / name).resolve():
        stray = home.results.exists() and not home.results.is_symlink()
        # Older DuckDB clients keep their log beside the link.
        if _log_of(home.results).exists() or (stray and _is_theirs(home.results, name)):
            kept.append(_set_aside(home, home.results, f"results-{now():%Y%m%dT%H%M%S%f}.duckdb"))
        with building(home.results) as link:
            link.symlink_to(Path("results") / name)
    for old in home.root.glob("results/*_*.duckdb"):
        if old.name != name:
            if _is_theirs(old, old.name):
                kept.append(_set_aside(home, old, old.name))
            remove(old)
    for late in home.root.glob("results/*.wal"):  # begun after its file was set aside
        if (home.root / "set-aside" / late.stem).exists():
            late.replace(home.root / "set-aside" / late.name)
    for message in kept:
        log.warning(message)
    return kept


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:16]


def _log_of(path: Path) -> Path:
    return path.with_name(f"{path.name}.wal")


def _is_theirs(path: Path, name: str) -> bool:
    """Whether a user has changed the file or holds it for writing."""
    if _log_of(path).exists():
        return True
    try:
        connect(path, read_only=True).close()
    except duckdb.IOException:
        return True
    except duckdb.ConnectionException:  # this very process has it open
        with suppress(duckdb.ConnectionException):
            duckdb.connect(path).close()  # succeeds only beside another read-write connection
            return True
    return _digest(path) not in name


def _set_aside(home: Home, path: Path, name: str) -> str:
    aside = home.root / "set-aside" / name
    aside.parent.mkdir(mode=0o700, exist_ok=True)
    if path.exists() and not aside.exists():
        aside.hardlink_to(path.resolve())
    if _log_of(path).exists():
        _log_of(path).replace(_log_of(aside))
    return (
        f"Someone changed the old results or has them open for writing. They are kept as {aside}."
    )
