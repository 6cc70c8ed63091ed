"""The two papers' own Ta-Feng protocols, with the published figures beside ours.

    python -m benchmarks.papers FOLDER intention2basket|anam [--validation]

Test baskets are hidden from training and from the shop's sales figures. See docs/benchmarks.md for
what the papers leave open.
"""

import argparse
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from benchmarks.data import load_history
from benchmarks.peers import fitted
from benchmarks.tables import print_table
from int2ba.compute.arrays import Flags, Ints, row_numbers
from int2ba.data.history import History
from int2ba.data.targets import Targets
from int2ba.evaluation.metrics import f1, ndcg, recall
from int2ba.evaluation.replay import replay
from int2ba.models.papers.intention2basket import Intention2Basket

FEWEST = 10  # purchases of an item, and for ANAM of a customer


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
    purchases = {
        "user_id": history.customers.ids.take(customer),
        "day": baskets.day[basket],
        "item_id": history.items.ids.take(baskets.item),
        "quantity": baskets.quantity,
        "price": baskets.price,
    }
    return History.from_tables(pa.table(purchases).filter(kept), history.catalogue.table)


def last_month_sample(history: History) -> tuple[Ints, Ints]:
    """(test, validation): 30% and a further 10% of the instances of the last 30 days."""
    last = int(history.baskets.day.max())
    drawn = np.random.default_rng(0).permutation(history.baskets.returning(last - 29, last))
    test, validation, _ = np.split(drawn, [len(drawn) * 3 // 10, len(drawn) * 4 // 10])
    return np.sort(test), np.sort(validation)


def last_baskets(history: History) -> tuple[Ints, Ints]:
    """(test, validation): each customer's last basket, and the one before."""
    return history.baskets.start[1:] - 1, history.baskets.start[1:] - 2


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


def run(history: History, protocol: Protocol, name: str, validating: bool) -> Iterator[float]:
    test, validation = protocol.split(history)
    hidden = np.union1d(test, validation) if validating else test
    shown = history.only(~np.isin(np.arange(len(history.baskets.day)), hidden))
    model = fitted(name, shown, int(history.baskets.day.max()))
    targets = Targets.of_visits(history.baskets, validation if validating else test)
    for k in protocol.cuts:
        if isinstance(model, Intention2Basket):
            model.basket_size = k
        yield from measures(replay(model, shown, targets).hit, targets.sizes, k)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("protocol", choices=PROTOCOLS)
    parser.add_argument("--validation", action="store_true")
    arguments = parser.parse_args()
    protocol = PROTOCOLS[arguments.protocol]
    history = filtered(load_history(arguments.folder), *protocol[:2])
    print(
        f"{len(history.customers):,} customers, {len(history.baskets.day):,} baskets, "
        f"{len(history.items):,} items"
    )
    print_table(
        ["Model", *(f"{measure}@{k}" for k in protocol.cuts for measure in MEASURES), "Published"],
        (
            [name, *run(history, protocol, name, arguments.validation), theirs]
            for name, theirs in protocol.published.items()
        ),
    )


if __name__ == "__main__":
    main()
