"""How well ranked lists matched the baskets that followed. Each gives one value a basket.

`hit` is (baskets, ranks): whether the item at that rank was bought. `sizes` are the true baskets'.
"""

import numpy as np

from int2ba.compute.arrays import Flags, Floats, Ints


def recall(hit: Flags, sizes: Ints, k: int) -> Floats:
    return hit[:, :k].sum(axis=1) / sizes


def f1(hit: Flags, sizes: Ints, k: int) -> Floats:
    return 2 * hit[:, :k].sum(axis=1) / (k + sizes)


def hit_ratio(hit: Flags, sizes: Ints, k: int) -> Floats:
    """One if any of the first k items was bought."""
    return np.minimum(hit[:, :k].sum(axis=1), 1.0)


def ndcg(hit: Flags, sizes: Ints, k: int) -> Floats:
    discount = 1 / np.log2(np.arange(k) + 2)
    gain = hit[:, :k] @ discount[: hit.shape[1]]
    return gain / discount.cumsum()[np.minimum(sizes, k) - 1]


METRICS = {"recall": recall, "f1": f1, "hit_ratio": hit_ratio, "ndcg": ndcg}


def reliability(probability: Floats, hit: Flags) -> list[dict[str, float]]:
    """For each twentieth of probability: its rows, and the purchases expected and made."""
    chance, bought = probability[probability > 0], hit[probability > 0]
    number = np.minimum(chance * 20, 19).astype(np.int64)
    rows, expected, made = (np.bincount(number, weights) for weights in (None, chance, bought))
    return [
        {"number": n, "rows": int(rows[n]), "expected": float(expected[n]), "bought": int(made[n])}
        for n in np.flatnonzero(rows).tolist()
    ]


def paired_gain(ours: Floats, theirs: Floats, customer: Ints) -> tuple[float, float]:
    """The mean difference and its standard error. One customer's baskets count as one draw."""
    difference = ours - theirs
    _, group = np.unique(customer, return_inverse=True)
    residual = np.bincount(group, difference - difference.mean())
    if len(residual) < 2:
        return float(difference.mean()), float("inf")
    variance = (residual @ residual) * len(residual) / (len(residual) - 1)
    return float(difference.mean()), float(np.sqrt(variance) / len(difference))
