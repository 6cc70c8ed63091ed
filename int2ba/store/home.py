"""The layout of the home folder, and the lock that gives it one writer at a time."""

import json
import logging
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout
from pydantic import ValidationError

from int2ba import advice
from int2ba.atomic import building, write_text
from int2ba.errors import BusyError, DamagedError, Int2BaError, UsageError
from int2ba.store.records import FORMAT, Live, Run, now

log = logging.getLogger(__name__)

OUR_FOLDERS = ("records", "runs", "models", "results", "serving")
LIVE, RECORDS = "live.json", "records/[0-9]*.json"
FORGOTTEN = ("records/forgotten.json", "forgotten.json")


@dataclass(frozen=True)
class RunFolder:
    path: Path

    @property
    def extract(self) -> Path:
        return self.path / "extract.duckdb"

    @property
    def lines(self) -> Path:
        """Those of a source that the home does not keep."""
        return self.path / "lines"

    @property
    def settings(self) -> Path:
        return self.path / "settings.json"

    @property
    def history(self) -> Path:
        return self.path / "history"

    @property
    def rules(self) -> Path:
        return self.history / "rules"

    @property
    def lists(self) -> Path:
        return self.history / "lists"

    @property
    def fresh(self) -> Path:
        return self.path / "fresh.arrow"

    @property
    def awaited(self) -> Path:
        return self.path / "awaited.arrow"

    @property
    def due(self) -> Path:
        return self.plans / "due"

    def plans_of(self, name: str | None) -> Path:
        """A named list's, or the shop's own."""
        return self.plans / f"list-{name}" if name else self.plans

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
    """A writer begins with `locked` or `upgrade`, and a reader with `for_reading`."""

    root: Path

    @classmethod
    def for_reading(cls, root: Path) -> Home:
        home = cls(root)
        try:
            home.upgrade(wait=1)
        except (OSError, BusyError) as error:
            from int2ba.store.migrations import migrated_view

            log.info(f"{root} cannot be migrated now, so a temporary view of it is read. {error}")
            return migrated_view(home)
        return home

    def upgrade(self, wait: float = 30) -> None:
        """Migrates a home of an earlier format, and refuses a newer one."""
        if self.live().format < FORMAT or (self.exists() and not self._is_marked()):
            from int2ba.store.migrations import migrate

            with self._lock(wait):
                migrate(self)

    @property
    def format_mark(self) -> Path:
        """Written last, so that a migration that was cut short is noticed."""
        return self.root / "home-format"

    def mark_format(self) -> None:
        write_text(self.format_mark, str(FORMAT))

    def _is_marked(self) -> bool:
        return self.format_mark.exists() and self.format_mark.read_bytes() == b"%d" % FORMAT

    @property
    def results(self) -> Path:
        return self.root / "results.duckdb"

    @property
    def lines(self) -> Path:
        return self.root / "kept-lines"

    def lines_of(self, run: Run) -> Path:
        """Those that its extract refers to."""
        own = self.folder(run).lines
        return own if own.exists() else self.lines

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

    def deployed(self) -> set[str]:
        """The versions that the endpoint has loaded. It reads their runs' folders."""
        archives = self.serving.glob("store/*.mar") if self.is_served() else []
        return {archive.stem.rpartition("-")[2] for archive in archives}

    def folder(self, run: Run, live: Live | None = None) -> RunFolder:
        """Where the run's files are, or will be once `live` is saved."""
        return RunFolder(self.root / "runs" / (live or self.live()).version(run.id))

    def model(self, version: str) -> Path:
        return self.root / "models" / version

    def exists(self) -> bool:
        """A home that has lost `live.json` is known by its records."""
        ours = (self.root / name for name in (LIVE, *FORGOTTEN))
        return any(map(Path.exists, ours)) or any(map(_is_record, self.root.glob(RECORDS)))

    def set_up(self) -> None:
        """Refuses a folder that has someone else's files where a run would prune ours."""
        if "?" in str(self.root):
            raise UsageError(f"DuckDB cannot write in {self.root}, since the path has a ? in it.")
        self.root.mkdir(parents=True, exist_ok=True)
        if not any(self.root.iterdir()):
            self.root.chmod(0o700)
        taken = [name for name in OUR_FOLDERS if (self.root / name).exists()]
        if not self.exists():
            if taken:
                raise UsageError(
                    f'{self.root} is not an Int2Ba home, yet holds "{taken[0]}", where a run '
                    "deletes old files. Choose a new or empty folder with --home."
                )
            with self._lock(wait=10):
                self.mark_format()
                self.save_live(self.live())
        self.upgrade()
        for name in OUR_FOLDERS:
            (self.root / name).mkdir(mode=0o700, exist_ok=True)

    def locked(self, wait: float = 0.2) -> AbstractContextManager[object]:
        """The system frees the lock when its holder dies, so none is ever left behind.

        The short wait outlasts a look by `runs_as_found`.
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

    def linked(self) -> str | None:
        """The file in `results/` that `results.duckdb` points to."""
        if not self.results.is_symlink():
            return None
        return str(self.results.readlink()).rpartition("results/")[2]

    def link_to(self, name: str) -> None:
        with building(self.results) as link:
            link.symlink_to(Path("results") / name)

    def live(self) -> Live:
        """The link decides, since it is what readers see. `live.json` follows it."""
        written, linked = self._read_live(self.root / LIVE), self.linked()
        if linked and not (written and written.results == linked):
            written = self._read_live((self.root / "results" / linked).with_name(LIVE)) or written
        return written or self._live_from_records()

    def _read_live(self, path: Path) -> Live | None:
        try:
            stored = json.loads(path.read_bytes())
            if stored["format"] > FORMAT:
                raise Int2BaError(
                    f"{self.root} has format {stored['format']}, from a newer Int2Ba; this one "
                    f"reads format {FORMAT}. Upgrade Int2Ba, or choose another --home."
                )
            return Live.model_validate(stored)
        except FileNotFoundError, ValueError, LookupError, TypeError:
            return None

    def _live_from_records(self) -> Live:
        runs, folders = self._records(), [path.name for path in self.root.glob("runs/[0-9]*")]
        revisions = [int(name.partition(".")[2] or 0) for name in folders]
        live = Live(revision=max(revisions, default=0), results=self.linked())
        for run in runs:
            if run.status == "published" and live.version(run.id) in folders:
                live = live.changed(releases=[*live.releases, run.id])
            if run.status == "rolled back" or (
                run.status == "published" and run.request.lifts_hold
            ):
                live = live.changed(held=run.status == "rolled back")
        return live

    def save_live(self, live: Live) -> None:
        if self._read_live(self.root / LIVE) != live:
            write_text(self.root / LIVE, live.model_dump_json(indent=1))

    def run(self, run_id: str) -> Run:
        run = _read_run(path := self.root / "records" / f"{run_id}.json")
        if run is None:
            raise DamagedError.at(path)
        return self.live().applied_to(run)

    def runs(self) -> list[Run]:
        """Oldest first, without any whose record is damaged."""
        return list(map(self.live().applied_to, self._records()))

    def runs_as_found(self, holds_lock: bool = False) -> list[Run]:
        """The same, but a last run whose process died in a stage is interrupted already. Its
        record says so only once a writer has closed it."""
        runs = self.runs()
        if runs and (last := runs[-1]).status == "running" and last.stage is not None:
            is_at_work = not holds_lock and _is_held(self.root / "lock")
            if not is_at_work and self.run(last.id) == last:
                runs[-1] = last.changed(status="interrupted")
        return runs

    def _records(self) -> list[Run]:
        return list(filter(None, map(_read_run, sorted(self.root.glob(RECORDS)))))

    def damaged_records(self) -> list[Path]:
        return [path for path in sorted(self.root.glob(RECORDS)) if _read_run(path) is None]

    def next_run_id(self) -> str:
        """One that no record, release or model has, whichever of them are left."""
        names = [path.name for path in self.root.glob("records/[0-9]*")]
        names += [path.name.rpartition("-")[2] for path in self.root.glob("models/*")]
        numbers = [name.partition(".")[0] for name in (*names, *self.live().releases)]
        return f"{max(map(int, filter(str.isdigit, numbers)), default=0) + 1:06}"

    def save(self, run: Run) -> Run:
        """Returns it as it is stored."""
        run = self.live().applied_to(run.changed(updated_at=now()))
        write_text(self.root / "records" / f"{run.id}.json", run.model_dump_json(indent=1))
        return run

    def published(self) -> Run | None:
        releases = self.live().releases
        return self.run(releases[-1]) if releases else None

    def require_releases(self) -> list[str]:
        if releases := self.live().releases:
            return releases
        raise Int2BaError(f"Nothing is published in {self.root}. To begin, {advice.running()}.")

    def require_published(self) -> Run:
        return self.run(self.require_releases()[-1])


def _read_run(path: Path) -> Run | None:
    try:
        return Run.model_validate_json(path.read_bytes())
    except FileNotFoundError, ValidationError:
        return None


def _is_record(path: Path) -> bool:
    """In any format."""
    try:
        stored = json.loads(path.read_bytes())
        return stored["id"] == path.stem and {"started_at", "seconds"} <= stored.keys()
    except OSError, ValueError, LookupError, TypeError:
        return False


def _is_held(lock: Path) -> bool:
    try:
        with FileLock(lock).acquire(timeout=0.2):
            return False
    except Timeout:
        return True
