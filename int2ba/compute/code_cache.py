"""Chooses the folder where numba keeps our compiled code.

numba looks only at a function's own file, though it compiles in constants and callees from others.
So the folder is named for the content of all the source that compiled code can reach.
"""

import hashlib
import os
import shutil
import stat
import time
from contextlib import suppress
from pathlib import Path

PACKAGE = Path(__file__).parents[1]
COMPILED_IN = ("compute", "data", "features", "training", "models", "planning", "evaluation")
UNUSED_FOR = 14 * 24 * 3600  # seconds; another install that runs weekly keeps its folder


def source_digest() -> str:
    digest = hashlib.sha256()
    for part in COMPILED_IN:
        for folder, inner, names in os.walk(PACKAGE / part):
            inner[:] = sorted(set(inner) - {"__pycache__"})
            for name in sorted(name for name in names if name.endswith(".py")):
                digest.update(name.encode() + b"\0" + Path(folder, name).read_bytes() + b"\0")
    return digest.hexdigest()[:16]


def cache_folder(chosen: str) -> Path | None:
    """In the `chosen` folder, the package or the user's cache: the first that can be written."""
    named = [Path(chosen, "int2ba").absolute()] if chosen else []
    user = Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache", "int2ba", "compiled")
    digest = source_digest()
    for root in (*named, PACKAGE / "__pycache__" / "compiled", user):
        with suppress(OSError, RuntimeError):  # the latter, for a user who has no home
            folder = root.expanduser().resolve() / digest
            folder.mkdir(0o700 if root is user else 0o777, parents=True, exist_ok=True)
            if os.access(folder, os.W_OK) and (root is not user or _is_private(folder)):
                os.utime(folder)
                _remove_unused(folder.parent)
                return folder
    return None


def _is_private(folder: Path) -> bool:
    """Whether no other user could plant a file, which numba would unpickle. HOME may be /tmp."""
    return not folder.stat().st_mode & stat.S_IWOTH and all(
        found.st_uid in (0, os.geteuid())
        and (found.st_mode & (stat.S_IWOTH | stat.S_ISVTX)) != stat.S_IWOTH
        for found in map(Path.stat, (folder, *folder.parents))
    )


def _remove_unused(root: Path) -> None:
    for folder in root.glob("[0-9a-f]" * 16):
        with suppress(OSError):
            if folder.stat().st_mtime < time.time() - UNUSED_FOR:
                shutil.rmtree(folder)
