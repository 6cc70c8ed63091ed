"""The layout of the home folder, and the lock that gives it one writer at a time."""

import json
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from int2ba.atomic import write_text
from int2ba.errors import BusyError, Int2BaError, UsageError
from int2ba.store.records import FORMAT, Live, Run, now

OUR_FOLDERS = ("records", "runs", "models", "results", "serving")


@dataclass(frozen=True)
class RunFolder:
    path: Path

    @property
    def extract(self) -> Path:
        return self.path / "extract.duckdb"

    @property
    def history(self) -> Path:
        return self.path / "history"

    @property
    def rules(self) -> Path:
        return self.history / "rules"

    @property
    def plans(self) -> Path:
        return self.path / "plans"

    @property
    def outlook(self) -> Path:
        return self.plans / "outlook.arrow"

    @property
    def item_intentions(self) -> Path:
        return self.plans / "item_intentions.arrow"


@dataclass(frozen=True)
class Home:
    root: Path

    @property
    def results(self) -> Path:
        return self.root / "results.duckdb"

    @property
    def report(self) -> Path:
        return self.root / "report.html"

    @property
    def serving(self) -> Path:
        return self.root / "serving"

    @property
    def ray_log(self) -> Path:
        return self.root / "ray.log"

    def is_served(self) -> bool:
        """Whether `int2ba serve` is running for this home."""
        return self.serving.is_dir() and _is_held(self.serving / "server.lock")

    def was_killed(self, run: Run) -> bool:
        """Whether its process died in a stage. Only the next writer puts that in the record."""
        in_a_stage = run.status == "running" and run.stage is not None
        return in_a_stage and not _is_held(self.root / "lock") and self.run(run.id) == run

    def deployed(self) -> set[str]:
        """The versions that the endpoint has loaded. It reads their runs' folders."""
        archives = self.serving.glob("store/*.mar") if self.is_served() else []
        return {archive.stem.rpartition("-")[2] for archive in archives}

    def folder(self, run: Run, live: Live | None = None) -> RunFolder:
        """Where the run's files are, or will be once `live` is saved."""
        return RunFolder(self.root / "runs" / (live or self.live()).version(run.id))

    def model(self, version: str) -> Path:
        return self.root / "models" / version

    def set_up(self) -> None:
        """Refuses a folder that has someone else's files where a run would prune ours."""
        if "?" in str(self.root):
            raise UsageError(f"DuckDB cannot write in {self.root}, since the path has a ? in it.")
        self.root.mkdir(parents=True, exist_ok=True)
        if not any(self.root.iterdir()):
            self.root.chmod(0o700)
        taken = [name for name in OUR_FOLDERS if (self.root / name).exists()]
        if not (self.root / "live.json").exists():
            if taken:
                raise UsageError(
                    f'{self.root} is not an Int2Ba home, yet holds "{taken[0]}", where a run '
                    "deletes old files. Choose a new or empty folder with --home."
                )
            with self._lock(wait=10):
                if not (self.root / "live.json").exists():
                    self.save_live(Live())
        self.live()  # refuses a newer format
        for name in OUR_FOLDERS:
            (self.root / name).mkdir(mode=0o700, exist_ok=True)

    def locked(self, wait: float = 0.2) -> AbstractContextManager[object]:
        """The system frees the lock when its holder dies, so none is ever left behind.

        The short wait outlasts a look by `was_killed`.
        """
        self.set_up()
        return self._lock(wait)

    def _lock(self, wait: float) -> AbstractContextManager[object]:
        try:
            return FileLock(self.root / "lock").acquire(timeout=wait)
        except Timeout:
            raise BusyError(
                f"Another run is writing to {self.root}. Try again when it has finished."
            ) from None

    def live(self) -> Live:
        path = self.root / "live.json"
        stored = json.loads(path.read_text("utf-8")) if path.exists() else {}
        if stored.get("format", FORMAT) > FORMAT:
            raise Int2BaError(
                f"{self.root} has format {stored['format']}, from a newer Int2Ba; this one reads "
                f"format {FORMAT}. Upgrade Int2Ba, or choose another --home."
            )
        return Live.model_validate(stored)

    def save_live(self, live: Live) -> None:
        write_text(self.root / "live.json", live.model_dump_json(indent=1))

    def run(self, run_id: str) -> Run:
        return Run.model_validate_json((self.root / "records" / f"{run_id}.json").read_bytes())

    def runs(self) -> list[Run]:
        """Oldest first."""
        return [self.run(path.stem) for path in sorted(self.root.glob("records/[0-9]*.json"))]

    def save(self, run: Run) -> None:
        """A live run is published, whatever then happens to its stages or its process."""
        run.updated_at = now()
        if run.id in self.live().releases:
            run.status = "published"
        write_text(self.root / "records" / f"{run.id}.json", run.model_dump_json(indent=1))

    def published(self) -> Run | None:
        releases = self.live().releases
        return self.run(releases[-1]) if releases else None

    def require_published(self) -> Run:
        if run := self.published():
            return run
        raise Int2BaError(f"Nothing is published in {self.root}. Start with `int2ba run`.")


def _is_held(lock: Path) -> bool:
    try:
        with FileLock(lock).acquire(timeout=0.2):
            return False
    except Timeout:
        return True
