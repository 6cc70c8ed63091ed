"""Deletes what neither a kept release nor the endpoint needs, so that disk use levels off."""

from int2ba.atomic import PARTIAL, remove
from int2ba.store.home import Home


def prune(home: Home) -> None:
    """Call it only while no other run is under way: their folders go too."""
    live = home.live()
    kept = {live.version(run_id): run_id for run_id in live.releases}
    # What the endpoint loaded before a customer was forgotten must go, even while it is in use.
    kept |= {v: live.run_of(v) for v in home.deployed() if live.is_current(v)}
    releases = [home.run(run_id) for run_id in kept.values()]
    versions = {version for run in releases for version in run.weights.values()}
    for path in (
        *(folder for folder in home.root.glob("runs/*") if folder.name not in kept),
        *(folder for folder in home.root.glob("models/*") if folder.name not in versions),
        *(home.folder(run).extract for run in releases),
        *home.root.glob(f".*{PARTIAL}"),
        *home.root.glob(f"records/.*{PARTIAL}"),
        *home.root.glob(f"results/.*{PARTIAL}"),
        home.root / "results" / "new.duckdb",
    ):
        remove(path)
