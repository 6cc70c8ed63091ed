"""Opens what a run left behind: its history, its plans, and planners that make more like them."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from int2ba.core.blocks import BLOCK, blocks, in_parallel
from int2ba.core.calibration import Calibration
from int2ba.core.devices import choose_device, scale_of
from int2ba.core.history import History
from int2ba.core.planning import BasketPlanner, Plans
from int2ba.core.rules import Rules
from int2ba.models.registry import FALLBACK, UNTRAINED, load_model
from int2ba.store.home import Home
from int2ba.store.plans import StoredPlans
from int2ba.store.records import Run

SHORT_HISTORY = 200  # lines for each customer


class Release:
    def __init__(self, home: Home, run: Run, device: str = "cpu") -> None:
        assert run.model_version is not None
        self.run, self.device = run, choose_device(device)
        self.history = History.load(home.history(run))
        self.model = load_model(home.model(run.model_version), self.device)
        self.rules = Rules.load(home.history(run) / "rules")
        self._plans = home.plans(run)

    @cached_property
    def plans(self) -> StoredPlans:
        return StoredPlans(self._plans)

    @cached_property
    def item_positions(self) -> dict[str, int]:
        return {item: n for n, item in enumerate(self.history.items.ids.to_pylist())}

    @cached_property
    def planner(self) -> BasketPlanner:
        calibration = Calibration(**self.run.calibration)
        return BasketPlanner(self.history, self.run.day, self.model, calibration, self.rules)

    @cached_property
    def stranger_planner(self) -> BasketPlanner:
        """For customers with no basket yet."""
        calibration = Calibration(**self.run.stranger_calibration)
        return BasketPlanner(
            self.history, self.run.day, UNTRAINED[FALLBACK](), calibration, self.rules
        )

    @cached_property
    def block(self) -> int:
        """How many customers are planned at once. Short histories are worth larger blocks."""
        short = len(self.history.baskets.item) < SHORT_HISTORY * len(self.history.customers)
        return BLOCK * (2 if short else 1) * scale_of(self.device)

    def plan_customers(self, customers: range) -> Iterator[Plans]:
        """Tonight's plans for these customers of the history, a block at a time, on all cores."""
        baskets, planner, rules = self.history.baskets, self.planner, self.rules
        ruled = rules.customers.encode(self.history.customers.ids[customers.start : customers.stop])

        def plan_block(rows: slice) -> Plans:
            visits = baskets.next_visits(customers.start + np.arange(rows.start, rows.stop))
            return planner.plan(baskets, visits, excluded=rules.excluded(ruled[rows]))

        return in_parallel(plan_block, blocks(len(customers), self.block))
