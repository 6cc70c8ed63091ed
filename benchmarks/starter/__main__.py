"""Trains the shipped heads on cuts of real shops and on imagined ones.

    python -m benchmarks.starter FOLDER... --credit "Where the data came from"

Give only data whose licence lets the weights ship. Each shop's last LEFT_OUT days are not read, so
that they can still be used to measure.
"""

import argparse
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch

from benchmarks.data import cut, load_history
from benchmarks.starter.imagined import imagined_shop
from int2ba.data.history import History
from int2ba.models.default import starter
from int2ba.models.default.head import Examples, train_head
from int2ba.models.default.model import Int2Ba
from int2ba.training.context import TrainingContext
from int2ba.training.sampler import Sampler

LEFT_OUT, EPOCHS, RATE = 75, 3, 5e-3
CUTS = ((0.08, 600), (0.15, 150), (0.4, 90), (1, 120), (1, 600))  # a share of customers, and days
IMAGINED = 40
FROM_A_CUT, FROM_AN_IMAGINED = 8000, 2000  # baskets at most


def shops(folders: list[Path]) -> Iterator[tuple[History, int]]:
    random = np.random.default_rng(0)
    for history in map(load_history, folders):
        day = history.baskets.day
        for share, days in CUTS:
            last = day.max() - LEFT_OUT - random.integers(30)
            period = history.only((day <= last) & (day > last - days))
            yield cut(period, int(share * len(history.customers)), random), FROM_A_CUT
    yield from ((imagined_shop(seed), FROM_AN_IMAGINED) for seed in range(IMAGINED))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--credit", required=True)
    parser.add_argument("--output", type=Path, default=starter.FILE)
    arguments = parser.parse_args()
    torch.manual_seed(0)
    plain: list[Examples] = []
    with_carts: list[Examples] = []
    for history, most in shops(arguments.folders):
        model = Int2Ba()
        sampler = Sampler(TrainingContext(history, int(history.baskets.day.max())), model.device)
        visits, carts, _ = model.first_examples(sampler, most)
        plain += visits
        with_carts += carts

    net, heads = model.net, {}
    for name, inputs in net.inputs.items():
        examples = (
            Examples.joined(plain)
            if name == "head"
            else Examples.joined(with_carts, extend=net.with_score)
        )
        head = getattr(net, name)
        head.standardise_for(examples.features)
        train_head(head, examples, sampler, EPOCHS, RATE)
        heads[name] = head, inputs
        print(f"{name}: {len(examples.size):,} baskets")
    starter.save_starter(heads, arguments.credit, arguments.output)


if __name__ == "__main__":
    main()
