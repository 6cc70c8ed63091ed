from math import exp

import numpy as np
import pandas as pd

from int2ba.data.queries import Queries
from int2ba.features.layout import FEATURES
from int2ba.features.shop import shop_day
from int2ba.models.default.feature_builder import FeatureBuilder
from int2ba.models.default.retrieval import IntentionState, _lift
from tests.features.tiny import assert_worked, described, listed, on, shop_of

SHOP = shop_of(("a", 0, "milk tea"))
VECTORS = np.array([[3, 3], [0.5, 0.25]], np.float32)  # milk, tea
STATE, USUAL = np.array([[1, 2]], np.float32), np.array([0.3], np.float32)
BY_HAND = {"lift": exp(1 * 0.5 + 2 * 0.25 - 0.3), "unrated": 1}


def test_lift_by_hand():
    state = IntentionState(STATE, USUAL, np.zeros((1, 0), np.int32))
    found = {"lift": _lift(state, listed(SHOP, "tea"), VECTORS)}
    assert_worked(found, {"lift": BY_HAND["lift"]})


def test_without_the_network_every_item_is_unrated():
    builder = FeatureBuilder(SHOP, shop_day(SHOP, on(1)), FEATURES, None)
    _, logs = builder.build(Queries.of_customers(SHOP.baskets, np.array([0]), on(1)))
    assert_worked(pd.DataFrame(logs.expm1().numpy(), columns=FEATURES), BY_HAND | {"lift": 1})


def test_the_pass_leaves_them_to_the_model():
    assert_worked(described(SHOP, "a", 1), dict.fromkeys(BY_HAND, 0))
