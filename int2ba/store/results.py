"""Builds a results file, and swaps it in without disturbing anyone who has the old one open.

`results.duckdb` is a link into a folder whose name is never used again. DuckDB keeps a writer's log
beside the real file, so what is still written to old results cannot be replayed into new ones. It
also names the catalog after the real file, which is why that always has the link's name.
"""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import duckdb

from int2ba.atomic import building, remove, write_text
from int2ba.compute.storage import digest
from int2ba.database import new_database, step
from int2ba.errors import BusyError, DamagedError
from int2ba.store.home import LIVE, Home, RunFolder
from int2ba.store.reading import opened
from int2ba.store.records import Live, Run, Warn, now, required

Begin = Callable[[Path, RunFolder, Run], None]  # makes the file, with the plans' own tables


def build(home: Home, live: Live, run: Run, runs: list[Run], begin: Begin | None = None) -> Live:
    """Writes the plans of `run`, and `runs`, to a new file. Returns `live`, pointing at it."""
    from int2ba.store import control, plan_tables, tables  # late: `swap_in` needs no compiled code

    made, new = home.folder(run, live), home.root / "results" / "new"
    with building(new) as folder:
        folder.mkdir()
        (begin or plan_tables.begin_results)(folder / home.results.name, made, run)
        with new_database(folder / home.results.name) as db:
            tables.add_items_and_customers(db, made, required(run.as_of), control.current(runs))
            tables.add_intentions(db, made)
            step(db, "publish/runs", records=[record.model_dump_json() for record in runs])
        # The name holds the file's digest, which later tells whether anyone changed it.
        name = f"{run.id}_{now():%H%M%S%f}_{_digest(folder / home.results.name)}"
        live = live.changed(results=f"{name}/{home.results.name}")
        write_text(folder / LIVE, live.model_dump_json(indent=1))
    new.replace(new.with_name(name))
    return live


def swap_in(home: Home, live: Live, warn: Warn) -> None:
    """Points `results.duckdb` at the file of `live`, which makes that the state of the home, and
    clears away the rest. Safe to repeat. What a user has changed is set aside instead."""
    name = live.results
    if name and home.linked() != name:
        stray = home.results.exists() and not home.results.is_symlink()
        # Older DuckDB clients keep their log beside the link.
        if _log_of(home.results).exists() or (stray and _is_theirs(home.results, name)):
            warn(_set_aside(home, home.results, f"results-{now():%Y%m%dT%H%M%S%f}.duckdb"))
        home.link_to(name)
    home.save_live(live)
    for old in outdated(home):
        file, aside = old / home.results.name, home.root / "set-aside" / f"{old.name}.duckdb"
        if file.exists() and _is_theirs(file, old.name):
            warn(_set_aside(home, file, aside.name))
        with suppress(OSError, DamagedError):  # NFS keeps a file until its last reader has gone
            remove(file)
            if aside.exists() and _log_of(file).exists():  # begun after its file was set aside
                _log_of(file).replace(_log_of(aside))
            if not (aside.exists() and _is_held(aside)):  # or its writer may yet begin one
                remove(old)


def outdated(home: Home) -> list[Path]:
    """What is left of earlier results."""
    name = (home.live().results or "").partition("/")[0]
    found = home.root.glob("results/[0-9]*_*_*")
    return sorted(path for path in found if path.is_dir() and path.name != name)


def _digest(path: Path) -> str:
    """Short enough for a folder's name."""
    return digest(path)[:16]


def _log_of(path: Path) -> Path:
    return path.with_name(f"{path.name}.wal")


def _is_theirs(path: Path, name: str) -> bool:
    """Whether a user has changed the file or holds it for writing. A cut one is of no use."""
    try:
        return _log_of(path).exists() or _is_held(path) or _digest(path) not in name
    except DamagedError:
        return False


def _is_held(path: Path) -> bool:
    try:
        opened(path).close()
    except BusyError as error:
        if not isinstance(error.__cause__, duckdb.ConnectionException):
            return True
        with suppress(duckdb.ConnectionException):  # this very process has it open
            duckdb.connect(path).close()  # succeeds only beside another read-write connection
            return True
    return False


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
