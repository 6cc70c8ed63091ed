"""Opens what a run left behind: its history, its plans, and planners that make more like them."""

from functools import cached_property
from typing import Self

import numpy as np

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
        """Of the items that have sold."""
        sold = np.flatnonzero(self.history.has_sold)
        return dict(zip(self.history.items.ids.take(sold).to_pylist(), sold.tolist(), strict=True))

    @cached_property
    def planner(self) -> BasketPlanner:
        calibration = Calibration(**self.chosen.calibration)
        return BasketPlanner(self.history, self.run.day, self.model, calibration, self.rules)

    @cached_property
    def stranger_planner(self) -> BasketPlanner:
        """For customers with no basket yet."""
        calibration = Calibration(**self.chosen.stranger_calibration)
        return BasketPlanner(self.history, self.run.day, Trend(), calibration, self.rules)
