"""What is due, and each item's audience, against what was then bought and against a plain query.

    python -m benchmarks.week FOLDER@FIRST_DAY... [--weeks 3] [--cuts 2]

A model is fitted once, before the first week. Each week is calibrated as a night would do it.
"""

import argparse
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy import sparse

from benchmarks.data import cut, load_history
from benchmarks.peers import fitted
from benchmarks.tables import print_table
from int2ba.compute.arrays import Flags, Floats, Ints, descending, row_numbers
from int2ba.data.days import day_of
from int2ba.data.history import History
from int2ba.data.queries import WEEK
from int2ba.data.targets import Targets
from int2ba.evaluation.week import week_calibration
from int2ba.models.interface import Model
from int2ba.models.next_visit import NextVisits
from int2ba.planning.audience import likeliest_buyers
from int2ba.planning.planner import WeekPlanner
from int2ba.planning.plans import NO_ITEM, RANKS, Plans
from int2ba.planning.rules import NEW, Rules
from int2ba.training.holdout import last_training_day

HALF_LIFE, IN_A_CUT = 30, 400
# Each is a ratio of two sums over the weeks.
HEADER = ["Due", "Query", "Query, as few each", "Audience", "Query", "Unsold", "Query"]
HEADER += ["Due total", "Audience total", "Visits total"]
Ratio = tuple[float, float]


class Week:
    def __init__(self, history: History, today: int, model: Model, top: int = RANKS) -> None:
        baskets, self.history, self.today = history.baskets, history, today
        self.top = top
        self.known = np.flatnonzero(baskets.day[baskets.start[:-1]] < today)
        self.bought = Targets.within(baskets, np.arange(len(history.customers)), today, WEEK).bought
        visits = NextVisits(baskets, history.sales.open_days(today))
        self.chance = np.zeros(len(history.customers), np.float32)
        self.chance[self.known] = visits.outlook(self.known).within_week
        calibration = week_calibration(model, history, today, visits)
        self.planners = [
            WeekPlanner(history, today, model, calibration, self.chance, rules)
            for rules in (None, replace(Rules.none(history), only=NEW))
        ]
        ago = today - baskets.day[row_numbers(baskets.line_start)]
        owner = row_numbers(baskets.line_start[baskets.start])
        self.came = len(np.unique(owner[(ago > 0) & (ago <= WEEK)]))
        self.habits = sparse.csr_matrix(
            (0.5 ** (ago[ago > 0] / HALF_LIFE), (owner[ago > 0], baskets.item[ago > 0])),
            (len(history.customers), len(history.items)),
        )

    def figures(self) -> list[Ratio]:
        sales = self.history.sales
        recent = sales.weighted(self.today, np.ones(28))
        by_pace = descending(recent)[: np.count_nonzero(recent)]
        launched = (sales.sold_before(self.today) == 0) & (sales.sold_before(self.today + WEEK) > 0)
        parts = (_some(by_pace[a:b], 40) for a, b in ((0, 30), (30, 300), (300, 3000)))
        *selling, total = self._audience(np.concatenate(list(parts)))
        *unsold, _ = self._audience(_some(np.flatnonzero(launched), 60))
        *due, due_total = self._due()
        visits = float(self.chance.sum()), int(np.count_nonzero(self.bought.sizes[self.known]))
        return [*due, *selling, *unsold, due_total, total, visits]

    def _due(self) -> list[Ratio]:
        """The share bought of the likeliest rows, twice as many as customers came last week."""
        plans = Plans.joined(self.planners[0].plan_customers(self.known, self.top))
        row, place = np.nonzero(plans.item != NO_ITEM)
        chance = plans.probability[row, place]
        hit = self.bought.contain(self.known[row], plans.item[row, place])
        habits = self.habits.tocoo()
        order = np.lexsort((-habits.data, habits.row))
        first = order[np.arange(len(order)) - self.habits.indptr[habits.row] < self.top]
        theirs = self.bought.contain(habits.row, habits.col)
        rivals = (chance, hit), (habits.data, theirs), (habits.data[first], theirs[first])
        rows = 2 * self.came
        return [
            *((_hits(score, hits, rows), rows) for score, hits in rivals),
            (float(chance.sum()), int(hit.sum())),
        ]

    def _audience(self, items: Ints) -> list[Ratio]:
        """The share of first-time buyers who were in the likeliest tenth. The query ranks by
        recent purchases in the item's category, then by all."""
        if not len(items):
            return [(0, 0)] * 3
        top, category = len(self.known) // 10, self.history.catalogue.attributes["category"]
        found = likeliest_buyers(self.planners[1], self.known, np.sort(items), top)
        hits = int(self.bought.contain(found.customer, found.item).sum())
        overall, buyers, theirs = self.habits @ np.ones(len(category)), 0, 0
        for item in items:
            new = np.setdiff1d(self.known, self.habits[:, item].nonzero()[0])
            alike = self.habits @ ((category == category[item]) & (category > 0))
            hit = self.bought.contain(new, np.full(len(new), item))
            buyers += int(hit.sum())
            theirs += _hits((alike + 0.02 * overall)[new], hit, top)
        return [(hits, buyers), (theirs, buyers), (float(found.probability.sum()), hits)]


def _hits(score: Floats, hit: Flags, top: int) -> int:
    return int(hit[np.argsort(-score, stable=True)[:top]].sum())


def _some(items: Ints, most: int) -> Ints:
    return np.random.default_rng(0).permutation(items)[:most]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shops", nargs="+")
    parser.add_argument("--weeks", type=int, default=3)
    parser.add_argument("--cuts", type=int, default=2, help=f"of {IN_A_CUT} customers, pooled")
    parser.add_argument("--model", default="int2ba")
    parser.add_argument("--top", type=int, default=RANKS, help="due items for a customer")
    arguments = parser.parse_args()

    def row(label: str, shops: list[History], first: int) -> list[object]:
        sums = np.zeros((len(HEADER), 2))
        for shop in shops:
            model = fitted(arguments.model, shop, last_training_day(shop, first))
            for week in range(arguments.weeks):
                sums += Week(shop, first + WEEK * week, model, arguments.top).figures()
        return [label, *(float(above / below) if below else "" for above, below in sums)]

    def table() -> Iterator[list[object]]:
        for folder, _, start in (shop.partition("@") for shop in arguments.shops):
            history, random = load_history(Path(folder)), np.random.default_rng(0)
            yield row(Path(folder).name, [history], day_of(start))
            if cuts := [cut(history, IN_A_CUT, random) for _ in range(arguments.cuts)]:
                yield row(f"... {IN_A_CUT} customers", cuts, day_of(start))

    print_table(["Shop", *HEADER], table())


if __name__ == "__main__":
    main()
