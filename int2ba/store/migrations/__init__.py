"""Brings a home of an earlier release to today's format. Only this package knows the old ones."""

import atexit
from contextlib import ExitStack
from pathlib import Path

from int2ba.scratch import scratch_folder
from int2ba.store.home import Home
from int2ba.store.migrations import format_2

# Oldest first. Each leaves alone what is already in its format or a later one, and changes a file
# in one step. So after a kill, all are simply run again.
MIGRATIONS = (format_2.migrate,)


def migrate(home: Home) -> None:
    """The caller holds the lock."""
    home.format_mark.unlink(missing_ok=True)
    for migration in MIGRATIONS:
        migration(home)
    home.mark_format()


def migrated_view(home: Home) -> Home:
    """For reading a home that cannot be written: links to its files, migrated in a temporary
    folder that lasts as long as this process."""
    held = ExitStack()
    atexit.register(held.close)
    view = Home(held.enter_context(scratch_folder()))
    _link(home.root.absolute(), view.root)
    migrate(view)
    return view


def _link(folder: Path, copy: Path) -> None:
    for path in folder.iterdir():
        if path.is_symlink() and not path.is_dir():
            (copy / path.name).symlink_to(path.readlink())
        elif path.is_dir():
            (copy / path.name).mkdir()
            _link(path, copy / path.name)
        elif not path.name.endswith("lock"):
            (copy / path.name).symlink_to(path)
