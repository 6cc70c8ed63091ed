"""Temporary folders for copies of a shop's data, which must not outlive a killed process."""

import fcntl
import os
import shutil
import stat
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

PREFIX = "int2ba-scratch-"


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """An empty folder that only this user can read. It is removed at the end, or by `sweep`."""
    sweep()
    with ExitStack() as held:
        while True:
            # Another process's sweep may take a new folder before we have locked it.
            with suppress(BlockingIOError, FileNotFoundError):
                outer = held.enter_context(_owning(Path(tempfile.mkdtemp(prefix=PREFIX))))
                break
        (outer / "files").mkdir(0o700)
        yield outer / "files"


def sweep() -> None:
    """Removes this user's scratch folders whose process has died."""
    for outer in Path(tempfile.gettempdir()).glob(f"{PREFIX}*"):
        with suppress(OSError):
            found = outer.lstat()
            if stat.S_ISDIR(found.st_mode) and found.st_uid == os.geteuid():
                with _owning(outer):
                    pass


@contextmanager
def _owning(outer: Path) -> Iterator[Path]:
    """Locks a folder, and removes it afterwards. The system frees a dead process's lock."""
    with (outer / "lock").open("a") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        if not os.path.samestat(os.fstat(lock.fileno()), (outer / "lock").stat()):
            raise FileNotFoundError(outer)
        try:
            yield outer
        finally:
            shutil.rmtree(outer, ignore_errors=True)
