from math import hypot, sqrt

import numpy as np
import pandas as pd
import pytest

from int2ba.features.audience import Audience, audience
from int2ba.features.bags import bags_of
from int2ba.features.likeness import FEATURES, Likeness
from int2ba.features.meanings import DIM
from int2ba.features.shop import shop_day
from tests.features.tiny import assert_worked, ids, listed, meanings_of, on, shop_of, visit_of

# Today is day 200. Only cup and pot have sold lately, equally; mug never has.
SHOP = shop_of(
    ("a", -240, "jug"),  # out of reach
    ("a", 80, "cup"),  # only the latest purchase counts
    ("a", 140, "pot"),
    ("a", 170, "cup"),
    ("a", 200, "pot"),  # not known yet
    name={"Red cup": "cup", "Blue pot": "pot", "RED mug, 2 oz": "mug"},
    brand={"Acme": "cup mug"},
)
CUP, POT = 90 / 120, 90 / 150
BAG = CUP + POT
RED, MUG = (CUP + 0.25) / (BAG / 2 + 0.25), 0.25 / 0.25
USUAL, LATELY = 1 + 2 * CUP / BAG, 1 - 4 * POT / BAG
BY_HAND = {
    "bag": BAG,
    "focus": 5 * hypot(CUP, POT) / BAG,
    "closeness": 4 * (1 + CUP / BAG) ** 4,
    "audience": USUAL + sqrt(USUAL**2 + 0.25),
    "audience_lately": LATELY + sqrt(LATELY**2 + 0.25),
    "same_intention": 10 * CUP / BAG,
    "words": sqrt(RED * MUG),
    "best_word": RED,
    "brand": RED,
}


def mug_for(user):
    shop = shop_day(SHOP, on(200))._replace(demand=np.array([1, 0, 0, 1], np.float32))
    day = Likeness.of(SHOP, shop, meanings_of(SHOP, drinking="cup mug", cooking="pot"))
    usual, lately = np.zeros((2, 1, DIM), np.float32)
    usual[0, :3], lately[0, :3] = (1, 2, 0), (1, 0, -4)
    day = day._replace(audience=Audience(np.zeros(4, np.int32), usual, lately))
    visits = visit_of(SHOP, "a", 200 if user else -240)
    bags = bags_of(SHOP.baskets, visits, on(200), 4, 100)
    out = np.zeros((2, 1 + len(FEATURES)), np.float32)[:, 1:]
    day.describe(bags, day.tastes(bags), listed(SHOP, "pot mug"), out)
    return dict(zip(FEATURES, out[1], strict=True))


def test_by_hand():
    assert_worked(mug_for("a"), BY_HAND)


def test_an_empty_bag_favours_nothing():
    neutral = dict.fromkeys(("words", "best_word", "brand"), 1) | {"closeness": 4}
    assert_worked(mug_for(None), neutral | dict.fromkeys(("bag", "focus", "same_intention"), 0))


def test_a_full_bag_reaches_less_far_back():
    for others, reached in ((1, True), (300, False)):
        shop = shop_of(("a", 0, "old"), ("a", 200, " ".join(f"i{n}" for n in range(others))))
        bags = bags_of(shop.baskets, visit_of(shop, "a", 201), on(201), len(shop.items), 1000)
        assert ("old" in ids(shop, bags.item)) == reached


def test_an_audience_is_whoever_has_bought_the_item_lately():
    """Cat owners used to buy the toy, and now dog owners do. No vector knows of it."""
    shop = shop_of(
        *(
            (f"{pet}{n}", day, f"{pet}food")
            for pet in ("cat", "dog")
            for n in range(200)
            for day in (0, 59)
        ),
        *((f"cat{n}", 20, "toy") for n in range(200)),
        *((f"dog{n}", 58, "toy") for n in range(60)),
        *((f"cat{n}", 60, "toy") for n in range(200)),  # not known yet
    )
    meanings = meanings_of(shop, cats="catfood", dogs="dogfood")
    found = audience(shop, shop_day(shop, on(60)), meanings)
    tastes = meanings.vector[1:]
    usual, lately = (
        pd.DataFrame(lifts[found.row] @ tastes.T, ids(shop, [0, 1, 2]), ["cat", "dog"])
        for lifts in found[1:]
    )
    assert usual.loc["dogfood"].tolist() == pytest.approx([0, 2.6], abs=0.5)
    assert usual.cat.toy < usual.cat.catfood and lately.dog.toy > 2 * lately.cat.toy
