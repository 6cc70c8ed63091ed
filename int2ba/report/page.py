"""Gathers the report's facts from the home's records, so an open results file cannot block it."""

from itertools import groupby
from operator import attrgetter
from pathlib import Path
from typing import Any

import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined

from int2ba.atomic import building
from int2ba.data.days import day_date
from int2ba.data.history import History
from int2ba.database import connect, step
from int2ba.errors import Int2BaError
from int2ba.report.charts import accuracy_chart, calibration_chart
from int2ba.report.grouping import Row, grouped
from int2ba.report.impact import impact
from int2ba.store.home import Home, RunFolder
from int2ba.store.plans import StoredPlans
from int2ba.store.records import required
from int2ba.store.stage_results import Bin
from int2ba.store.tables import add_intentions

RECENT_RUNS = 10
CALIBRATION_RUNS = 28
FEWEST_IN_A_BIN = 30
EXAMPLES = (0.5, 0.8, 0.95)  # quantiles of how often customers have come
SHOWN_ROWS, SHOWN_BASKETS, SHOWN_ITEMS = 8, 4, 6


def write_report(home: Home, file: Path) -> None:
    run, runs = home.require_published(), home.runs()
    with connect() as db:
        add_intentions(db, home.folder(run))
        step(db, "publish/runs", records=[record.model_dump_json() for record in runs])
        days, intentions = step(db, "read/recent_accuracy"), step(db, "read/intentions")
        [due] = step(db, "read/recent_due")
    scored = filter(None, (record.published for record in runs[-CALIBRATION_RUNS:]))
    observed, held_out = (
        [b for one in scored for b in one.reliability],
        required(run.chosen).held_out,
    )
    bins = _merged(observed or (held_out.reliability if held_out else []))
    templates = Environment(
        loader=PackageLoader(__package__, "."), autoescape=True, undefined=StrictUndefined
    )
    page = templates.get_template("page.html").render(
        run=run,
        held_out=held_out,
        runs=runs[::-1][:RECENT_RUNS],
        held=home.live().held,
        accuracy_chart=accuracy_chart(days) if days else None,
        calibration_chart=calibration_chart(bins) if bins else None,
        calibration_observed=bool(observed),
        due=due,
        impact=_impact(home),
        intentions=intentions,
        examples=_examples(home.folder(run), intentions),
    )
    with building(file.absolute()) as path:
        path.touch(mode=0o600)  # it shows customers' purchases
        path.write_text(page, "utf-8")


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

    def past(basket: int) -> dict[str, Any]:
        items = baskets.item[baskets.line_start[basket] : baskets.line_start[basket + 1]]
        shown = history.catalogue.table.take(items[:SHOWN_ITEMS]).to_pylist()
        names = [item["name"] or item["item_id"] for item in shown]
        return {
            "day": day_date(baskets.day[basket]),
            "names": names,
            "more": len(items) - len(names),
        }

    def example(customer: int) -> dict[str, Any]:
        own = range(baskets.start[customer], baskets.start[customer + 1])
        [plan] = plans.of(np.array([customer])).records(history)
        return {
            "user_id": history.customers[customer],
            "visits": len(own),
            "baskets": [past(basket) for basket in own[::-1][:SHOWN_BASKETS]],
            "plan": grouped(
                [row for row in plan if row["in_basket"] or row["rank"] <= SHOWN_ROWS], intentions
            ),
        }

    return [
        example(c)
        for c in dict.fromkeys(int(by_visits[round(q * (len(by_visits) - 1))]) for q in EXAMPLES)
    ]
