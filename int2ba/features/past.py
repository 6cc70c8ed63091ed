"""What the pass over a customer's baskets shows to each group of features.

A share "of late" weighs each basket by `days_90`. Some shares add imagined baskets below the line,
so that a short history does not make an extreme.
"""

from typing import NamedTuple

import numpy as np

from int2ba.compute.arrays import compiled
from int2ba.features.records import Real, Record


class Basket(NamedTuple):
    day: int
    ago: Real  # in days; a half for one of today's
    back: int  # 1 for their latest basket, 2 for the one before
    size: int
    days_7: Real  # a weight that halves in so many days
    days_30: Real
    days_90: Real
    baskets_70: Real  # a weight that keeps so many percent from basket to basket
    baskets_95: Real
    small: Real  # days_90 over the size
    weekday: Real  # days_90 if it fell on today's weekday, else 0
    season: Real  # 1 at 360 days ago, a half at 25 days more or fewer, and soon nothing


class Line(NamedTuple):
    quantity: Real
    paid: Real  # for one unit; 0 when unknown
    is_first: bool  # whether they had never bought the item
    gap: int  # days since they last did; 0 if never
    follows: bool  # whether that was in their basket before this one
    trend: Record  # the item's trend.FEATURES
    appeal: Record  # its customer.APPEAL


class Past(NamedTuple):
    """All of their baskets, which a share is taken of."""

    today: int
    baskets: int
    days_90: float  # Basket.days_90, summed
    weekday: float  # Basket.weekday, summed
    lines: float  # Basket.days_90, summed over their lines
    spent: float  # the same, times each line's amount
    has_last_year: bool  # as in ShopDay


@compiled
def seen_from(today: int, day: int, back: int, size: int) -> Basket:
    ago = np.float32(max(today - day, 0.5))
    days_90 = halved(ago / 90)
    return Basket(
        day=day,
        ago=ago,
        back=back,
        size=size,
        days_7=halved(ago / 7),
        days_30=halved(ago / 30),
        days_90=days_90,
        baskets_70=halved((back - 1) * -np.log2(0.7)),
        baskets_95=halved((back - 1) * -np.log2(0.95)),
        small=days_90 / np.float32(size),
        weekday=days_90 * (ago >= 1 and int(ago) % 7 == 0),
        season=halved(((ago - 360) / 25) ** 2),
    )


@compiled
def halved(times: Real) -> Real:
    return np.exp2(np.float32(-min(times, 60)))  # any smaller, and floats turn slow
