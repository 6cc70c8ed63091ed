"""The published models: on their papers' own Ta-Feng protocols, and on a fortnight of any shop.

    python -m benchmarks.papers FOLDER intention2basket|anam [--validation] [--models NAME...]
    python -m benchmarks.papers FOLDER fortnight --start 2017-12-04 [--models NAME...]

A protocol's test baskets are hidden from training and from the shop's sales figures. Each model is
fitted once, and ranks all items and then sampled ones. "Swapped" is NDCG when each basket is
planned from another customer's history. See docs/papers.md for what the papers leave open.
"""

import argparse
from collections.abc import Callable, Iterator
from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.data import load_history, with_lines
from benchmarks.peers import fitted
from benchmarks.tables import print_table
from int2ba.compute.arrays import Flags, Ints, row_numbers
from int2ba.data.days import day_number
from int2ba.data.history import History
from int2ba.data.lists import ItemLists
from int2ba.data.targets import Targets
from int2ba.evaluation.metrics import f1, ndcg, recall
from int2ba.evaluation.replay import replay
from int2ba.models.interface import Model
from int2ba.models.papers.intention2basket import Intention2Basket
from int2ba.training.holdout import last_training_day

FEWEST = 10  # purchases of an item, and for ANAM of a customer
NEGATIVES = 1000
FORTNIGHT_MODELS = ["int2ba-paper", "anam", "popular"]


def filtered(history: History, fewest_lines: int, fewest_baskets: int) -> History:
    """Drops short histories and rare items, in turn, until none is left."""
    baskets = history.baskets
    basket, owner = row_numbers(baskets.line_start), row_numbers(baskets.start)
    customer, kept = owner[basket], np.ones(len(basket), np.bool_)
    while True:
        lines = np.bincount(customer, kept)
        visits = np.bincount(owner, np.bincount(basket, kept) > 0)
        enough = (lines >= fewest_lines) & (visits >= fewest_baskets)
        left = kept & enough[customer] & (np.bincount(baskets.item, kept)[baskets.item] >= FEWEST)
        if left.sum() == kept.sum():
            break
        kept = left
    return with_lines(history, kept)


def last_month_sample(history: History) -> tuple[Ints, Ints]:
    """(test, validation): 30% and a further 10% of the instances of the last 30 days."""
    last = int(history.baskets.day.max())
    drawn = np.random.default_rng(0).permutation(history.baskets.returning(last - 29, last))
    test, validation, _ = np.split(drawn, [len(drawn) * 3 // 10, len(drawn) * 4 // 10])
    return np.sort(test), np.sort(validation)


def last_baskets(history: History) -> tuple[Ints, Ints]:
    """(test, validation): each customer's last basket, and the one before."""
    return history.baskets.start[1:] - 1, history.baskets.start[1:] - 2


def among_sampled(targets: Targets, items: Ints, negatives: int = NEGATIVES) -> Targets:
    """Each query ranks only what was bought and so many others of `items`, drawn evenly."""
    random = np.random.default_rng(0)

    def given(bought: Ints) -> Ints:
        drawn = random.choice(items, min(len(items), negatives + len(bought)), replace=False)
        return np.union1d(bought, drawn[~np.isin(drawn, bought)][:negatives])

    baskets = np.split(targets.bought.item, targets.bought.start[1:-1])
    among = ItemLists.of([given(bought) for bought in baskets])
    return Targets(replace(targets.queries, among=among), targets.bought)


def swapped(targets: Targets) -> Targets:
    """Each basket is asked about as another visitor of its day, unless it was the only one."""
    random, other = np.random.default_rng(0), np.arange(len(targets))
    for day in np.unique(targets.day):
        ring = random.permutation(np.flatnonzero(targets.day == day))
        other[ring] = np.roll(ring, 1)
    asked = targets.queries
    return Targets(replace(asked, visits=asked.visits.take(other)), targets.bought)


class Protocol(NamedTuple):
    fewest_lines: int
    fewest_baskets: int
    split: Callable[[History], tuple[Ints, Ints]]
    cuts: tuple[int, ...]
    published: dict[str, str]  # by our name for the model


PROTOCOLS = {
    "intention2basket": Protocol(
        3,
        3,
        last_month_sample,
        (5, 20),
        {
            "int2ba": "",
            "int2ba-paper": "F1 .1261 .1021, HR .1148 .2346, NDCG .1454 .2025",
            "int2ba-topk": "F1 .1174 .0894, HR .1002 .2066, NDCG .1366 .1715",
            "int2ba-gru": "F1 .1142 .0862, HR .0982 .1990, NDCG .1360 .1686",
            "int2ba-s": "F1 .1089 .0816, HR .0940 .1942, NDCG .1321 .1635",
            "buy-again": "",
            "popular": "",
        },
    ),
    "anam": Protocol(
        FEWEST,
        3,
        last_baskets,
        (5,),
        {
            "int2ba": "",
            "anam": "F1 .146, NDCG .190",
            "nam": "F1 .142, NDCG .187",
            "dream": "F1 .133, NDCG .173",
            "buy-again": "",
            "popular": "F1 .051, NDCG .084",
        },
    ),
}
MEASURES = ("F1", "F1 of means", "Pooled recall", "NDCG")


def measures(hit: Flags, sizes: Ints, k: int) -> list[float]:
    precision, found = hit[:, :k].mean(), recall(hit, sizes, k).mean()
    of_means = 2 * precision * found / (precision + found)
    pooled = hit[:, :k].sum() / sizes.sum()
    return [
        float(x) for x in (f1(hit, sizes, k).mean(), of_means, pooled, ndcg(hit, sizes, k).mean())
    ]


def protocol_rows(
    history: History, protocol: Protocol, names: list[str], validating: bool
) -> Iterator[list[object]]:
    test, validation = protocol.split(history)
    hidden = np.union1d(test, validation) if validating else test
    shown = history.only(~np.isin(np.arange(len(history.baskets.day)), hidden))
    targets = Targets.of_visits(history.baskets, validation if validating else test)
    # The catalogue still lists the items that were filtered out, which would be easy negatives.
    sampled = among_sampled(targets, np.flatnonzero(history.has_sold))

    def figures(model: Model, asked: Targets) -> Iterator[float]:
        for k in protocol.cuts:
            if isinstance(model, Intention2Basket):
                model.basket_size = k
            yield from measures(replay(model, shown, asked).hit, asked.sizes, k)
        hit = replay(model, shown, swapped(asked)).hit
        yield float(ndcg(hit, asked.sizes, protocol.cuts[-1]).mean())

    for name in names:
        model = fitted(name, shown, int(history.baskets.day.max()))
        yield [name, "all items", *figures(model, targets), protocol.published.get(name, "")]
        yield [name, f"{NEGATIVES:,} negatives", *figures(model, sampled), ""]


def print_protocol(
    history: History, protocol: Protocol, names: list[str], validating: bool
) -> None:
    history = filtered(history, protocol.fewest_lines, protocol.fewest_baskets)
    print(
        f"{len(history.customers):,} customers, {len(history.baskets.day):,} baskets, "
        f"{history.has_sold.sum():,} items"
    )
    columns = [f"{measure}@{k}" for k in protocol.cuts for measure in MEASURES]
    print_table(
        ["Model", "Among", *columns, f"Swapped@{protocol.cuts[-1]}", "Published, on their split"],
        protocol_rows(history, protocol, names, validating),
    )


def print_fortnight(history: History, first: int, names: list[str]) -> None:
    """Fitted and judged as in `benchmarks.accuracy`."""
    targets = Targets.of_days(history.baskets, first, first + 13)

    def row(name: str) -> list[object]:
        model = fitted(name, history, last_training_day(history, first))
        own, others = (replay(model, history, asked) for asked in (targets, swapped(targets)))
        f1_at_5 = f1(own.hit, targets.sizes, 5)
        figures = own.ndcg_at_10(), own.recall_at_10(), f1_at_5, others.ndcg_at_10()
        return [name, *(float(figure.mean()) for figure in figures)]

    print_table(["Model", "NDCG@10", "Recall@10", "F1@5", "Swapped@10"], map(row, names))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    commands = parser.add_subparsers(dest="protocol", required=True)
    for name, protocol in PROTOCOLS.items():
        command = commands.add_parser(name)
        command.add_argument("--validation", action="store_true")
        command.add_argument("--models", nargs="+", default=list(protocol.published))
    command = commands.add_parser("fortnight")
    command.add_argument("--start", type=date.fromisoformat, required=True)
    command.add_argument("--models", nargs="+", default=FORTNIGHT_MODELS)
    arguments = parser.parse_args()
    history = load_history(arguments.folder)
    if arguments.protocol in PROTOCOLS:
        protocol = PROTOCOLS[arguments.protocol]
        print_protocol(history, protocol, arguments.models, arguments.validation)
    else:
        print_fortnight(history, day_number(arguments.start), arguments.models)


if __name__ == "__main__":
    main()
