from math import sqrt

import numpy as np
import pandas as pd

from int2ba.features.cart import beside_carts
from int2ba.features.layout import CART
from int2ba.features.shop import shop_day
from tests.features.tiny import assert_worked, ids, listed, on, shop_of, visit_of

# Today is day 10, and a's cart holds pasta, pesto and ragu.
SHOP = shop_of(
    ("a", 0, "pasta sauce@2.05"),
    ("a", 5, "pasta sauce@2.05 wine"),
    ("a", 6, "pasta"),
    ("b", 1, "pasta salsa"),
    ("b", 2, "pesto@2 sauce@2.05"),
    ("b", 3, "ragu@5 oil"),
    ("b", 4, "soap"),
    ("b", 10, "pasta sauce@9 soap"),  # not known yet
    category={"sauces": "sauce salsa pesto ragu", "dry": "pasta"},
    department={"grocery": "pasta sauce salsa pesto ragu"},
)
DAY_0, DAY_5, DAY_6 = 1 / sqrt(2 * 3), 1 / sqrt(3 * 3), 1 / sqrt(1 * 3)
WITH_PASTA, WITH_PESTO, SALSA_WITH_PASTA = 2 / (4 + 5), 1 / (1 + 5), 1 / (4 + 5)
BY_HAND = {
    "cart_size": 3,
    "cart_familiar": DAY_0 + DAY_5 + DAY_6,
    "together": 100 * (WITH_PASTA + WITH_PESTO),
    "strongest": 100 * WITH_PASTA,
    "category_together": 100 * (WITH_PASTA + WITH_PESTO + SALSA_WITH_PASTA),
    "own_together": 20 * (DAY_0 + DAY_5) / (DAY_0 + DAY_5 + DAY_6 + 0.5),
    "category_in_cart": 2,
    "department_in_cart": 3,
    "twin_in_cart": 1,
}


def beside_the_cart(chosen, offered=None):
    shop, visits = shop_day(SHOP, on(10), offered), visit_of(SHOP, "a", 10)
    cart = listed(SHOP, "pasta pesto ragu")
    found, matrix = beside_carts(SHOP, SHOP.baskets, visits, shop, listed(SHOP, chosen), cart)
    return pd.DataFrame(matrix, ids(SHOP, found.item), CART)


def test_by_hand():
    assert_worked(beside_the_cart("sauce").loc["sauce"], BY_HAND)


def test_companions_join_the_candidates_and_the_carts_own_items_leave():
    assert sorted(beside_the_cart("pasta wine").index) == ["oil", "salsa", "sauce", "wine"]


def test_a_barred_item_is_no_companion():
    offered = np.array(SHOP.items.ids.to_pylist()) != "salsa"
    assert sorted(beside_the_cart("wine", offered).index) == ["oil", "sauce", "wine"]
