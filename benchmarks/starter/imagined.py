"""Small imagined shops of many trades, for what the real ones do not show: campaigns, empty
shelves, one item a visit, few repeats, and files with no prices or categories."""

import numpy as np
import pyarrow as pa

from int2ba.compute.arrays import Floats, Ints
from int2ba.data.history import History

THEMES, ITEMS_IN_CATEGORY = 12, 6


def imagined_shop(seed: int) -> History:
    random = np.random.default_rng(seed)

    def between(low: float, high: float) -> float:
        return float(np.exp(random.uniform(np.log(low), np.log(high))))

    size, days, visits = max(between(0.5, 12), 1.03), int(between(70, 200)), between(2.5, 10)
    customers, items = int(between(1500, 15_000) / visits), int(between(60, 1500) * size)
    activity = random.lognormal(-0.4, 0.9, customers)
    shopper = np.repeat(np.arange(customers), 1 + random.poisson((visits - 1) * activity))
    on = random.integers(days, size=len(shopper))
    on = on[np.lexsort((on, shopper))]
    appetite = random.lognormal(-0.125, 0.5, customers)[shopper] * random.gamma(2, 0.5, len(on))
    basket = np.repeat(np.arange(len(on)), 1 + random.poisson((size - 1) * appetite))
    customer, day, lines = shopper[basket], on[basket], len(basket)

    # Popularity is skewed and drifts. A line follows its basket's theme, or the shop at large.
    weight = (np.arange(items) + between(1, 20)) ** -random.uniform(0.8, 1.7)
    drift = random.normal(0, between(0.05, 0.4), (days // 7 + 1, items)).cumsum(axis=0)
    theme_of = random.integers(THEMES, size=items)
    liked = random.integers(THEMES, size=(customers, 3))[shopper, random.integers(3, size=len(on))]
    theme = np.where(random.random(lines) < random.uniform(0.1, 0.7), liked[basket], THEMES)
    fits = (theme_of == np.arange(THEMES + 1)[:, None]) + 1e-6
    item = _drawn((weight * np.exp(drift))[:, None] * fits, day // 7 * len(fits) + theme, random)

    # A campaign lifts any item for some days, most at its start.
    pushed = np.zeros((days, items))
    length, strength = between(3, 12), between(0.02, 0.4) / np.sqrt(size)
    for _ in range(int(days * between(0.05, 0.4) * np.sqrt(size))):
        first, lasts = int(random.integers(days)), 1 + int(random.gamma(2, length / 2))
        fading = random.uniform(0.8, 1) ** np.arange(min(lasts, days - first))
        chosen = int(items * random.random() ** 2)
        pushed[first : first + lasts, chosen] += strength * random.lognormal(0, 0.8) * fading
    push = pushed.sum(axis=1)[day]
    is_pushed = random.random(lines) < push / (1 + push)
    item = np.where(is_pushed, _drawn(pushed + 1e-12, day, random), item)

    # A repeat copies one of the customer's earlier lines, but seldom one from a campaign.
    earlier = np.searchsorted(basket, basket) - (own := np.searchsorted(customer, customer))
    source = own + (earlier * random.random(lines) ** between(0.4, 1)).astype(np.int64)
    loyalty = between(0.08, 0.7) * random.gamma(4, 0.25, customers)[customer]
    loyalty *= earlier / (earlier + size / 2) * np.where(is_pushed[source], 0.3, 1)
    source = np.where(~is_pushed & (random.random(lines) < loyalty), source, np.arange(lines))
    while (source[source] != source).any():
        source = source[source]
    item = item[source]

    # Now and then an item runs out, and most of its buyers take another.
    for gone in random.choice(item, int(days * between(0.01, 0.15) * np.sqrt(size))):
        first = int(random.integers(days))
        missed = (item == gone) & (day >= first) & (day < first + between(2, 30))
        instead = np.where(
            random.random(lines) < random.random(), random.integers(items), item[::-1]
        )
        item = np.where(missed, instead, item)

    ids = pa.array(np.arange(items)).cast(pa.string())
    purchases = {
        "user_id": pa.array(customer).cast(pa.string()),
        "day": (day + 20_000).astype(np.int32),
        "item_id": ids.take(item),
    }
    _, once = np.unique((customer * days + day) * items + item, return_index=True)
    if random.random() < 0.7:
        discount = np.where(pushed[day, item] > 0, random.uniform(0.6, 1), 1)
        purchases["price"] = random.lognormal(np.log(between(2, 100)), 0.8, items)[item] * discount
        purchases["quantity"] = random.geometric(random.uniform(0.6, 1), lines)
    category = theme_of + THEMES * random.integers(
        items // THEMES // ITEMS_IN_CATEGORY + 1, size=items
    )
    known = {"category": category, "department": theme_of}
    catalogue = {name: labels for name, labels in known.items() if random.random() < 0.6}
    return History.from_tables(
        pa.table(purchases).take(once), pa.table({"item_id": ids, **catalogue})
    )


def _drawn(weights: Floats, row: Ints, random: np.random.Generator) -> Ints:
    """For each `row` of (..., items) weights, one item."""
    weights = weights.reshape(-1, weights.shape[-1])
    edges = (weights / weights.sum(axis=1, keepdims=True)).cumsum()
    return np.searchsorted(edges, row + random.random(len(row))) % weights.shape[1]
