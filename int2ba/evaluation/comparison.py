"""Compares models' ranked lists on the same baskets, with paired confidence intervals."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from int2ba.compute.arrays import Ints
from int2ba.data.targets import Targets
from int2ba.evaluation.metrics import METRICS, paired_gain

CUTS = (5, 10, 20)
CONFIDENCE = 1.96  # standard errors, for 95%


def compare(
    targets: Targets, planned: Mapping[str, Ints], against: str
) -> Iterator[dict[str, Any]]:
    """One row for each kind of item, metric and model. `planned` are (targets, ranks) items.

    "repeat" and "new" keep the same lists, but count only the true items that the customer had or
    had not bought before, over the baskets that hold any.
    """
    bought, is_repeat = targets.bought, targets.repeats()
    kinds = {"all": bought, "repeat": bought.keep(is_repeat), "new": bought.keep(~is_repeat)}
    for kind, counted in kinds.items():
        sizes, judged = counted.sizes, counted.sizes > 0
        if not judged.any():
            continue
        customer, of_kind = targets.customer[judged], Targets(targets.queries, counted)
        hits = {name: of_kind.hits(lists)[judged] for name, lists in planned.items()}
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
