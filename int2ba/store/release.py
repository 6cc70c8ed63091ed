"""Opens what a run left behind: its history, its plans, and planners that make more like them."""

from functools import cached_property
from typing import Self

from int2ba.compute.devices import choose_device
from int2ba.data.history import History
from int2ba.models.baselines.counting import Trend
from int2ba.models.versions import load_version
from int2ba.planning.calibration import Calibration
from int2ba.planning.planner import BasketPlanner
from int2ba.planning.rules import Rules
from int2ba.store.home import Home, RunFolder
from int2ba.store.kept import require_whole
from int2ba.store.plans import StoredPlans
from int2ba.store.records import Run, required


class Release:
    def __init__(
        self, home: Home, run: Run, device: str = "cpu", folder: RunFolder | None = None
    ) -> None:
        """`folder` is for a copy of the run's files that is not live yet."""
        self.folder = folder or home.folder(run)
        self.run, self.chosen, self.device = run, required(run.chosen), choose_device(device)
        self.history = History.load(self.folder.history)
        self.model = load_version(home.model(self.chosen.model_version), self.device)
        self.rules = Rules.load(self.folder.rules)

    @classmethod
    def published(cls, home: Home, run: Run) -> Self:
        """With every file opened, so that it goes on working once they are pruned."""
        require_whole(home, run.id)
        release = cls(home, run)
        release.plans  # noqa: B018
        return release

    @cached_property
    def plans(self) -> StoredPlans:
        return StoredPlans(self.folder.plans, len(self.history.customers))

    @cached_property
    def item_positions(self) -> dict[str, int]:
        return {item: position for position, item in enumerate(self.history.items.ids.to_pylist())}

    @cached_property
    def planner(self) -> BasketPlanner:
        usual, with_cart = self.chosen.calibration, self.chosen.cart_calibration
        return BasketPlanner(
            self.history,
            self.run.day,
            self.model,
            Calibration(**usual),
            self.rules,
            Calibration(**with_cart or usual),
        )

    @cached_property
    def stranger_planner(self) -> BasketPlanner:
        """For those of whom the model could know nothing."""
        calibration = Calibration(**self.chosen.stranger_calibration)
        return BasketPlanner(self.history, self.run.day, Trend(), calibration, self.rules)
