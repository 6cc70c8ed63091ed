import numpy as np
import torch

from int2ba.data.queries import Queries
from int2ba.features.intention import COURSE, courses
from int2ba.features.shop import shop_day
from int2ba.models.default.candidates import WIDE
from int2ba.models.default.signals import Signals
from tests.features.tiny import assert_worked, listed, meanings_of, on, shop_of

# Today is day 30.
SHOP = shop_of(
    ("a", 0, "nappies"),
    ("a", 10, "wipes nappies buns"),
    ("a", 20, "wipes"),
    ("a", 24, "buns odd"),
    ("a", 30, "wipes"),  # not known yet
    ("b", 29, "buns"),
)
MEANINGS = meanings_of(SHOP, baby="nappies wipes", grill="buns")
ASKED = Queries.of_customers(SHOP.baskets, np.array([0, 1]), on(30))
BABY = {
    "held": 0.5 ** (30 / 90) + 0.5 ** (20 / 90) + 0.5 ** (10 / 90),
    "missed": 0.5 ** (6 / 90),
    "days_since": 10,
    "due": 10 / (20 / 2),
    "in_demand": 30 * 0.4,
}
BY_HAND = BABY | {"intention_chance": 30 * 0.75}


def test_a_course_by_hand():
    whole, steps, real = courses(
        SHOP.baskets, ASKED.visits, ASKED.day, MEANINGS, np.array([0.4, 0.6])
    )
    assert_worked(dict(zip(COURSE, np.expm1(whole[0, 0]), strict=True)), BABY)
    np.testing.assert_allclose(np.expm1(steps[0, :, 0]), [[2, 3, 20], [1, 1, 10], [0, 2, 6]], 1e-5)
    assert real.tolist() == [[True, True, True], [False, False, True]]
    assert not whole[1, 0, [0, 2, 3]].any()  # b has no baby


def test_an_item_gets_the_chance_of_its_own_intention():
    def chains(seen):
        return torch.tensor([[3.0, 1.0]]).log()

    signals = Signals(SHOP, MEANINGS, chains, shop_day(SHOP, on(30)))
    out = np.zeros((3, len(signals.features)), np.float32)
    signals.read(ASKED.take(slice(1)), WIDE).describe(listed(SHOP, "wipes buns odd"), out)
    found = dict(zip(signals.features, out.T, strict=True))
    assert_worked(found, {"intention_chance": [BY_HAND["intention_chance"], 30 * 0.5, 0]})
