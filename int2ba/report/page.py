"""Gathers the report's facts from the home's records, so an open results file cannot block it."""

from itertools import chain, groupby
from operator import attrgetter
from pathlib import Path
from typing import Any

import numpy as np

from int2ba.atomic import building
from int2ba.data.days import day_date
from int2ba.data.history import History
from int2ba.database import Connection, step
from int2ba.errors import DamagedError, Int2BaError
from int2ba.report.charts import accuracy_chart, calibration_chart
from int2ba.report.grouping import Row, grouped, told_apart
from int2ba.report.impact import impact
from int2ba.report.rendering import rendered
from int2ba.report.verdict import recorded, scored_days, standing, verdict
from int2ba.store.home import Home, RunFolder
from int2ba.store.plans import StoredPlans
from int2ba.store.records import Run, now, required
from int2ba.store.stage_results import Accuracy, Bin
from int2ba.store.tables import add_intentions

CALIBRATION_RUNS = 28
FEWEST_IN_A_BIN = 30
EXAMPLES = (0.5, 0.8, 0.95)  # quantiles of how often customers have come
SHOWN_ROWS, SHOWN_BASKETS, SHOWN_ITEMS = 8, 4, 6


def write_report(home: Home, file: Path) -> None:
    """It has a verdict even if nothing is published, or the live run's files are damaged.

    The caller holds the lock.
    """
    runs, run, found = home.runs_as_found(holds_lock=True), None, None
    damage, details = None, {}
    with recorded(runs) as db:
        days = scored_days(db)
        try:
            if run := home.published():
                found = standing(run, days)
                details = _details(home, db, run, runs, days)
        except DamagedError as error:
            damage = str(error)
    page = rendered(
        "report.html",
        verdict=verdict(run, runs, found),
        written=now(),
        run=run,
        runs=runs,
        damage=damage,
        **details,
    )
    with building(file.absolute()) as path:
        path.touch(mode=0o600)  # it shows customers' purchases
        path.write_text(page, "utf-8")


def _details(
    home: Home, db: Connection, run: Run, runs: list[Run], days: list[Accuracy]
) -> dict[str, Any]:
    add_intentions(db, home.folder(run))
    intentions, [due] = step(db, "read/intentions"), step(db, "read/recent_due")
    scored = filter(None, (record.published for record in runs[-CALIBRATION_RUNS:]))
    observed = [b for one in scored for b in one.reliability]
    held_out = required(run.chosen).held_out
    bins = _merged(observed or (held_out.reliability if held_out else []))
    return {
        "held": home.live().held,
        "accuracy_chart": accuracy_chart(days) if days else None,
        "calibration_chart": calibration_chart(bins) if bins else None,
        "calibration_observed": bool(observed),
        "due": due,
        "impact": _impact(home),
        "intentions": intentions,
        "examples": _examples(home.folder(run), intentions),
    }


def _impact(home: Home) -> list[str]:
    try:
        return impact(home).words()
    except Int2BaError as why_not:
        return [str(why_not)]


def _merged(bins: list[Bin]) -> list[Bin]:
    merged = []
    for number, group in groupby(sorted(bins, key=attrgetter("number")), attrgetter("number")):
        rows, expected, bought = np.sum([(b.rows, b.expected, b.bought) for b in group], axis=0)
        merged.append(Bin(number=number, rows=int(rows), expected=expected, bought=int(bought)))
    return [b for b in merged if b.rows >= FEWEST_IN_A_BIN]


def _examples(folder: RunFolder, intentions: list[Row]) -> list[dict[str, Any]]:
    history = History.load(folder.history)
    baskets, plans = history.baskets, StoredPlans(folder.plans, len(history.customers))
    by_visits = np.argsort(np.diff(baskets.start), stable=True)

    def items_of(basket: int) -> list[Row]:
        items = baskets.item[baskets.line_start[basket] : baskets.line_start[basket + 1]]
        shown = history.catalogue.table.take(items[:SHOWN_ITEMS]).to_pylist()
        return [{"item_id": item["item_id"], "item_name": item["name"]} for item in shown]

    def example(customer: int) -> dict[str, Any]:
        own = np.arange(baskets.start[customer], baskets.start[customer + 1])
        latest = own[::-1][:SHOWN_BASKETS]
        bought = list(map(items_of, latest))
        [plan] = plans.of(np.array([customer])).records(history)
        plan = [row for row in plan if row["in_basket"] or row["rank"] <= SHOWN_ROWS]
        return {
            "user_id": history.customers[customer],
            "visits": len(own),
            "names": told_apart(chain(plan, *bought)),
            "baskets": [
                {
                    "day": day_date(day),
                    "ids": [row["item_id"] for row in rows],
                    "more": int(size) - len(rows),
                }
                for day, size, rows in zip(
                    baskets.day[latest], baskets.sizes(latest), bought, strict=True
                )
            ],
            "plan": grouped(plan, intentions),
        }

    return [
        example(c)
        for c in dict.fromkeys(int(by_visits[round(q * (len(by_visits) - 1))]) for q in EXAMPLES)
    ]
