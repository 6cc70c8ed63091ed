"""Deletes what neither a kept release nor the endpoint needs, so that disk use levels off."""

from contextlib import suppress
from pathlib import Path

from int2ba.atomic import PARTIAL, remove
from int2ba.errors import DamagedError
from int2ba.store.home import Home, RunFolder


def prune(home: Home) -> None:
    """Call it only while no other run is under way: their folders go too."""
    for path in _unneeded(home):
        with suppress(OSError):  # NFS keeps a file that is open, so the next run tries again
            remove(path)


def _unneeded(home: Home) -> list[Path]:
    live = home.live()
    kept = {*map(live.version, live.releases), *home.deployed()}
    folders = [RunFolder(path) for path in home.root.glob("runs/*")]
    models = list(home.root.glob("models/*"))
    try:
        chosen = filter(None, (home.run(live.run_of(version)).chosen for version in kept))
        needed = {version for one in chosen for version in one.weights.values()}
    except DamagedError:  # its record may yet be restored
        needed = {model.name for model in models}
    return [
        *(folder.path for folder in folders if folder.path.name not in kept),
        *(path for folder in folders for path in (folder.extract, folder.lines, folder.settings)),
        *(model for model in models if model.name not in needed),
        *home.root.glob(f".*{PARTIAL}"),
        *home.root.glob(f"records/.*{PARTIAL}"),
        *home.root.glob(f"results/.*{PARTIAL}"),
        *home.root.glob("results/new*"),
    ]
