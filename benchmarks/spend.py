"""Expected visits and spend in 28 days, beside BG/NBD and Gamma-Gamma from PyMC-Marketing.

    python -m benchmarks.spend FOLDER@DAY... [--periods 2]

Each is fitted on all purchases before the day. The peer takes the mode of its posterior. Later
periods begin 28 days earlier each. It needs the `peers` extra.
"""

import argparse
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.data import load_history
from benchmarks.tables import print_table
from int2ba.compute.arrays import Floats, Ints, row_numbers
from int2ba.data.days import day_of
from int2ba.data.history import History
from int2ba.models.next_visit import NextVisits
from int2ba.models.spend import DAYS, Expected, expected

HEADER = ["Visits: mean error", "RMS error", "Total", "Spend: mean error", "RMS error", "Total"]


def ours(history: History, today: int, known: Ints) -> Expected:
    return expected(NextVisits(history.baskets, history.sales.open_days(today)), 0, known)


def pymc_marketing(history: History, today: int, known: Ints) -> Expected:
    from pymc_marketing import clv

    baskets = history.baskets
    visits = pd.DataFrame(
        {"customer_id": row_numbers(baskets.start), "day": baskets.day, "paid": baskets.amounts()}
    )
    own = visits[visits.day < today].groupby("customer_id")
    first, count = own.day.min(), own.size()
    table = pd.DataFrame(
        {"frequency": count - 1, "recency": (own.day.max() - first) / 7, "T": (today - first) / 7}
    ).reset_index()
    coming = clv.BetaGeoModel()
    coming.fit(table, method="map", progressbar=False)
    number = coming.expected_purchases(table, future_t=DAYS / 7).mean(("chain", "draw")).to_numpy()
    if not visits.paid.any():
        return Expected(number, np.full(len(known), np.nan))
    # Every basket counts, the first too, which does the peer good. Amounts are scaled to about one.
    scale = visits.paid.median()
    table = table.assign(
        frequency=count.to_numpy(), monetary_value=own.paid.mean().to_numpy() / scale
    )
    paying = clv.GammaGammaModel()
    paying.fit(table[table.monetary_value > 0], method="map", progressbar=False)
    each = paying.expected_customer_spend(table).mean(("chain", "draw")).to_numpy()
    return Expected(number, number * each * scale)


def last_period(history: History, today: int, known: Ints) -> Expected:
    return happened(history, today - DAYS, known)


def happened(history: History, today: int, known: Ints) -> Expected:
    baskets = history.baskets
    within, owner = (
        (baskets.day >= today) & (baskets.day < today + DAYS),
        row_numbers(baskets.start),
    )
    sums = (np.bincount(owner, w)[known] for w in (1.0 * within, baskets.amounts() * within))
    return Expected._make(sums)


def errors(forecast: Floats, truth: Floats) -> list[object]:
    if not truth.any():
        return [""] * 3
    miss = forecast - truth
    return [
        float(x)
        for x in (abs(miss).mean(), np.sqrt((miss**2).mean()), forecast.sum() / truth.sum())
    ]


def rows(folder: Path, last: int, periods: int) -> Iterator[list[object]]:
    history = load_history(folder)
    began = history.baskets.day[history.baskets.start[:-1]]
    asked = [
        (day, np.flatnonzero(began < day)) for day in range(last, last - DAYS * periods, -DAYS)
    ]
    truth = np.hstack([happened(history, *period) for period in asked])
    for name, way in (
        ("int2ba", ours),
        ("PyMC-Marketing", pymc_marketing),
        ("Their last 28 days", last_period),
    ):
        visits, spend = np.hstack([way(history, *period) for period in asked])
        yield [folder.name, name, *errors(visits, truth[0]), *errors(spend, truth[1])]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shops", nargs="+")
    parser.add_argument("--periods", type=int, default=2)
    arguments = parser.parse_args()
    named = (shop.partition("@") for shop in arguments.shops)
    found = (r for f, _, day in named for r in rows(Path(f), day_of(day), arguments.periods))
    print_table(["Shop", "Forecast", *HEADER], found)
