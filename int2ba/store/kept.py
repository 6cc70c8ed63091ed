"""Opens the kept releases and model versions, and tells the whole from the damaged."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from pathlib import Path

from int2ba.compute.storage import map_table
from int2ba.data.history import History
from int2ba.errors import DamagedError
from int2ba.models.manifest import require_whole_version
from int2ba.planning.bars import Bars
from int2ba.planning.lists import NamedList, load_lists
from int2ba.planning.rules import Rules
from int2ba.settings import Change
from int2ba.store.fresh import Fresh
from int2ba.store.home import Home, RunFolder
from int2ba.store.plans import StoredPlans
from int2ba.store.records import Run, required


@dataclass(frozen=True)
class Kept:
    """What a published run knew."""

    run: Run
    folder: RunFolder
    history: History
    bars: Bars
    rules: Rules
    lists: dict[str, NamedList]

    @classmethod
    def open(cls, home: Home, run_id: str) -> Kept:
        run = home.run(run_id)
        folder = home.folder(run)
        history = History.load(folder.history)
        rules = Bars.load(folder.rules), Rules.load(folder.rules)
        return cls(run, folder, history, *rules, load_lists(folder.lists))

    @property
    def accepted(self) -> dict[Change, date]:
        return required(self.run.validated).accepted

    @property
    def latest_bars(self) -> Bars:
        """With the stock of the last refresh."""
        fresh = Fresh.load(self.folder.fresh)
        return fresh.bars(self.bars) if fresh else self.bars

    def all_plans(self) -> dict[Path, StoredPlans]:
        """The shop's own, what is due, and each list's, by their place in the run's folder."""
        folder, has_week = self.folder, required(self.run.planned).week
        others = [*map(folder.plans_of, self.lists), *([folder.due] if has_week else [])]
        found = {folder.plans: self.plans()}
        found |= {path: StoredPlans(path, len(self.history.customers)) for path in others}
        return {path.relative_to(folder.path): plans for path, plans in found.items()}

    def plans(self) -> StoredPlans:
        map_table(self.folder.outlook), map_table(self.folder.item_intentions)
        return StoredPlans(self.folder.plans, len(self.history.customers))


def latest_kept(home: Home) -> Kept | None:
    """The live run, or the latest before it whose knowledge is not damaged."""
    for run_id in reversed(home.live().releases):
        with suppress(DamagedError):
            return Kept.open(home, run_id)
    return None


def require_whole(home: Home, run_id: str) -> None:
    kept = Kept.open(home, run_id)
    kept.all_plans()
    chosen = required(kept.run.chosen)
    if chosen.model_version in chosen.weights.values():
        require_whole_version(home.model(chosen.model_version))


def whole_releases(home: Home) -> list[str]:
    whole = []
    for run_id in home.live().releases:
        with suppress(DamagedError):
            require_whole(home, run_id)
            whole.append(run_id)
    return whole


def live_weights(home: Home) -> tuple[dict[str, str], list[DamagedError]]:
    """For each model, its last version that passed the gate; and why any other is of no use."""
    weights, faults = {}, []
    try:
        published = home.published()
    except DamagedError as fault:
        return {}, [fault]
    for name, version in required(published.chosen).weights.items() if published else ():
        try:
            require_whole_version(home.model(version))
            weights[name] = version
        except DamagedError as fault:
            faults.append(fault)
    return weights, faults
