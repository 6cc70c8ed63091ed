from math import sqrt

from int2ba.features import customer
from tests.features.tiny import assert_worked, described, shop_of

# Today is day 30.
SHOP = shop_of(
    ("a", 3, "milk@4 tea@9 jam@1"),
    ("a", 16, "milk@4 tea@9"),
    ("a", 25, "milk@4 tea@9"),
    ("b", 3, "milk@4"),
    ("b", 29, "milk@4"),
)
DAY_3, DAY_16, DAY_25 = 0.5 ** (27 / 90), 0.5 ** (14 / 90), 0.5 ** (5 / 90)
MILK, TEA, JAM = 4000 * 5 / 5, 4000 * 3 / 5, 4000 * 1 / 5  # share_ever
BY_HAND = {
    "baskets": 3,
    "recent_baskets": 0.5 ** (27 / 30) + 0.5 ** (14 / 30) + 0.5 ** (5 / 30),
    "mean_size": 7 / 3,
    "last_size": 2,
    "small_visits": 10 * (DAY_3 / 3 + DAY_16 / 2 + DAY_25 / 2) / (DAY_3 + DAY_16 + DAY_25),
    "days_away": 5,
    "visit_gap": (13 + 9) / 2,
    "weekday_visits": 7 * DAY_16 / (DAY_3 + DAY_16 + DAY_25 + 1),
    "repeat_rate": 10 * 4 / 7,
    "follow_rate": 30 * (2 * DAY_16 + 2 * DAY_25 + 0.1) / (3 * DAY_3 + 2 * DAY_16 + 2 * DAY_25 + 2),
    "repeat_gap": (2 * DAY_16 * 13 + 2 * DAY_25 * 9 + 40) / (2 * DAY_16 + 2 * DAY_25 + 1),
    "taste_for_popular": (3 * sqrt(MILK) + 3 * sqrt(TEA) + sqrt(JAM)) / 7,
    # Milk and tea were in every basket on some day, and jam in half.
    "taste_for_promoted": (3 * 4001 / (MILK + 5) + 3 * 4001 / (TEA + 5) + 2001 / (JAM + 5)) / 7,
    "taste_for_dear": (3 * sqrt(4) + 3 * sqrt(9) + sqrt(1)) / 7,
}


def test_by_hand_on_every_row():
    assert_worked(described(SHOP, "a", 30), BY_HAND)


def test_a_customer_without_a_basket_has_zeros():
    assert_worked(described(SHOP, "a", 3), dict.fromkeys(customer.FEATURES, 0))
