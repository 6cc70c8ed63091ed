"""Files and folders that appear whole or not at all, even if the process or the power dies."""

import errno
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from int2ba.errors import Int2BaError

PARTIAL = ".partial"
FULL_BELOW = 1 << 20  # bytes


@contextmanager
def building(target: Path) -> Iterator[Path]:
    """Gives a path to make a file or folder at. It becomes `target` if nothing goes wrong."""
    workshop = target.with_name(f".{target.name}{PARTIAL}")
    remove(workshop)
    workshop.mkdir(parents=True)
    made = workshop / target.name
    try:
        yield made
        if not made.is_symlink():
            for path in (made, *made.rglob("*")):
                _flush(path)
            if made.is_dir():
                remove(target)
        made.replace(target)
        _flush(target.parent)
    except Exception as error:
        # Libraries report a full disk in many ways, some of which do not name it.
        if not isinstance(error, Int2BaError) and shutil.disk_usage(workshop).free < FULL_BELOW:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), str(target)) from error
        raise
    finally:
        remove(workshop)


def write_text(target: Path, text: str) -> None:
    with building(target) as path:
        path.write_text(text, "utf-8")


def remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def _flush(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
