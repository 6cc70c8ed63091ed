"""Opens what a run left behind: its history, its plans, and planners that make more like them."""

from copy import copy
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np

from int2ba.compute.arrays import Floats
from int2ba.compute.devices import choose_device
from int2ba.compute.storage import map_table
from int2ba.data.history import History
from int2ba.errors import Int2BaError
from int2ba.models.baselines.counting import Trend
from int2ba.models.versions import load_version
from int2ba.planning.bars import Bars
from int2ba.planning.calibration import Calibration
from int2ba.planning.lists import load_lists
from int2ba.planning.planner import BasketPlanner, WeekPlanner
from int2ba.planning.rules import Rules
from int2ba.planning.so_far import SoFar
from int2ba.store import control
from int2ba.store.fresh import Fresh
from int2ba.store.home import Home, RunFolder
from int2ba.store.kept import require_whole
from int2ba.store.plans import StoredPlans
from int2ba.store.records import Run, required
from int2ba.store.stage_results import Control, Week


class Release:
    """Where a method takes a name, it is that of a list, or None for the shop's own rules."""

    fresh: Fresh | None = None
    control: Control | None = None

    def __init__(
        self,
        home: Home,
        run: Run,
        device: str = "cpu",
        folder: RunFolder | None = None,
        outlook: Path | None = None,
    ) -> None:
        """`folder` and `outlook` are for files that are not in their places yet."""
        self.folder = folder or home.folder(run)
        self._outlook = outlook or self.folder.outlook
        self.run, self.chosen, self.device = run, required(run.chosen), choose_device(device)
        self.history = History.load(self.folder.history)
        self.model = load_version(home.model(self.chosen.model_version), self.device)
        self.bars, self.lists = Bars.load(self.folder.rules), load_lists(self.folder.lists)
        self._nights_rules = Rules.load(self.folder.rules)
        self._rules: dict[str | None, Rules] = {}
        self._planners: dict[tuple[str | None, bool], BasketPlanner] = {}

    @classmethod
    def answering(cls, home: Home, run: Run) -> Self:
        """With every file opened, so that it goes on working once they are pruned."""
        release = cls(home, run)
        release.plans, release.visit_chance  # noqa: B018
        release.control = control.current(home.runs())
        return release.with_fresh(Fresh.load(release.folder.fresh))

    @classmethod
    def published(cls, home: Home) -> Self:
        require_whole(home, (run := home.require_published()).id)
        return cls.answering(home, run)

    def of(self, run: Run) -> Self:
        """With a later state of the same run's record."""
        newer = self.with_fresh(self.fresh)
        newer.run = run
        return newer

    def with_fresh(self, fresh: Fresh | None) -> Self:
        newer = copy(self)
        newer.fresh, newer._rules, newer._planners = fresh, {}, {}
        return newer

    @cached_property
    def plans(self) -> dict[str | None, StoredPlans]:
        folders = {name: self.folder.plans_of(name) for name in (None, *self.lists)}
        return {name: StoredPlans(f, len(self.history.customers)) for name, f in folders.items()}

    @cached_property
    def visit_chance(self) -> Floats:
        return np.array(map_table(self._outlook)["within_week"], np.float32)

    @cached_property
    def item_positions(self) -> dict[str, int]:
        return {item: position for position, item in enumerate(self.history.items.ids.to_pylist())}

    def is_due(self, name: str | None) -> bool:
        return name is not None and self.lists[name].is_due

    def rules(self, name: str | None = None) -> Rules:
        if name not in self._rules:
            history, bars, rules = self.history, self.bars, self._nights_rules
            if self.fresh:
                bars, rules = self.fresh.bars(bars), self.fresh.rules(history, bars, rules)
            self._rules[name] = self.lists[name].rules(history, bars, rules) if name else rules
        return self._rules[name]

    def planner(self, name: str | None = None, for_strangers: bool = False) -> BasketPlanner:
        """`for_strangers` are those of whom the model could know nothing."""
        key = name, for_strangers and not self.is_due(name)
        if key not in self._planners:
            make = self.week_planner if self.is_due(name) else self._basket_planner
            make = self._stranger_planner if key[1] else make
            self._planners[key] = make(self.rules(name))
        return self._planners[key]

    @property
    def has_week(self) -> bool:
        return required(self.run.planned).week is not None

    @property
    def week(self) -> Week:
        if week := required(self.run.planned).week:
            return week
        raise Int2BaError("The live plans are from an earlier release. Run `int2ba run` once.")

    def week_planner(self, rules: Rules) -> WeekPlanner:
        calibration = Calibration(**self.week.calibration)
        return WeekPlanner(
            self.history, self.run.day, self.model, calibration, self.visit_chance, rules
        )

    def _basket_planner(self, rules: Rules) -> BasketPlanner:
        usual, with_cart = self.chosen.calibration, self.chosen.cart_calibration
        return BasketPlanner(
            self.history,
            self.run.day,
            self.model,
            Calibration(**usual),
            rules,
            Calibration(**with_cart or usual),
            self._so_far(),
        )

    def _stranger_planner(self, rules: Rules) -> BasketPlanner:
        calibration = Calibration(**self.chosen.stranger_calibration)
        return BasketPlanner(
            self.history, self.run.day, Trend(), calibration, rules, so_far=self._so_far()
        )

    def _so_far(self) -> SoFar | None:
        return self.fresh.so_far(len(self.history.items)) if self.fresh else None
