from math import sqrt

import numpy as np

from int2ba.features.association import FEATURES, Associations, day_of_fit
from int2ba.features.bags import Bags
from tests.features.tiny import assert_worked, listed, on, shop_of

# Today is day 10. Three customers took the red bag and the blue, and one only the red.
SHOP = shop_of(
    *((f"both{n}", 9, "red blue") for n in range(3)),
    ("one", 9, "red"),
    ("late", 10, "red green"),  # not known yet
)
FADED = 90 / 91
BOTH, ONE = 3 * FADED**2 / sqrt(2 * FADED**2 + 1), FADED**2 / sqrt(FADED**2 + 1)
RED_TO_BLUE = BOTH / (BOTH + ONE + 20)  # a ridge regression on one item
BY_HAND = {
    "associated": 30 * RED_TO_BLUE,
    "associated_lift": 3 * RED_TO_BLUE / (1.1 * 3 / 7 + 0.001),
    "neighbours": 30 * (BOTH / sqrt((BOTH + 2) * (BOTH + ONE + 2))) ** 3,
}


def test_by_hand():
    out, bag = np.zeros((3, len(FEATURES)), np.float32), Bags.of_carts(listed(SHOP, "red green"))
    Associations.of(SHOP, on(10)).describe(bag, listed(SHOP, "blue red green"), out)
    assert_worked(dict(zip(FEATURES, out[0], strict=True)), BY_HAND)
    assert not out[1:].any()  # an item does not speak for itself


def test_tonight_gets_a_fresh_fit_and_past_days_share_one_a_week():
    assert day_of_fit(SHOP, on(11)) == on(11)
    ages = sorted(on(number) - day_of_fit(SHOP, on(number)) for number in range(4, 11))
    assert ages == list(range(7))
