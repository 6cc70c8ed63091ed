"""Compares models' ranked lists on the same baskets, with paired confidence intervals."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from int2ba.compute.arrays import Flags, Ints, row_numbers
from int2ba.data.baskets import Baskets
from int2ba.data.sales import repeat_gaps
from int2ba.evaluation.metrics import METRICS, paired_gain

CUTS = (5, 10, 20)
CONFIDENCE = 1.96  # standard errors, for 95%


def compare(
    baskets: Baskets, items: int, targets: Ints, planned: Mapping[str, Ints], against: str
) -> Iterator[dict[str, Any]]:
    """One row for each kind of item, metric and model. `planned` are (targets, ranks) items.

    "repeat" and "new" keep the same lists, but count only the true items that the customer had or
    had not bought before, over the baskets that hold any.
    """
    start, lines = baskets.lines(targets)
    owner, is_repeat = row_numbers(start), repeat_gaps(baskets, items)[lines] > 0
    truth = (owner.astype(np.int64) << 32) + baskets.item[lines]
    visit = np.arange(len(targets))[:, None] << 32
    kinds: dict[str, Flags] = {
        "all": np.ones(len(lines), np.bool_),
        "repeat": is_repeat,
        "new": ~is_repeat,
    }
    for kind, counted in kinds.items():
        sizes = np.bincount(owner[counted], minlength=len(targets))
        judged = sizes > 0
        if not judged.any():
            continue
        customer = baskets.owners(targets[judged])
        hits = {
            name: np.isin(visit + lists, truth[counted])[judged] for name, lists in planned.items()
        }
        for metric, measure in METRICS.items():
            for k in CUTS:
                values = {name: measure(hit, sizes[judged], k) for name, hit in hits.items()}
                for name, own in values.items():
                    gain, error = paired_gain(own, values[against], customer)
                    margin = CONFIDENCE * error
                    yield {
                        "items": kind,
                        "metric": metric,
                        "k": k,
                        "model": name,
                        "baskets": len(own),
                        "value": float(own.mean()),
                        "gain": gain,
                        "gain_interval": [gain - margin, gain + margin]
                        if margin < np.inf
                        else None,
                    }
