from int2ba.features import exposure
from tests.features.tiny import assert_worked, described, shop_of

# Today is day 30. Days 8 and 10 share a period, and so do days 26 and 27.
SHOP = shop_of(
    ("a", 10, "milk tea"),
    ("b", 8, "milk bread ham"),
    ("a", 27, "bread jam tea"),
    ("b", 26, "milk"),
    ("b", 29, "launched"),
)
EARLY, LATE = 2 / (5 + 1), 1 / (4 + 1)  # milk's share of the lines
DAY_10, DAY_27 = 0.5 ** (20 / 90), 0.5 ** (3 / 90)
EXPECTED = 2 * DAY_10 * EARLY + 3 * DAY_27 * LATE
BY_HAND = {
    "expected": 20 * EXPECTED,
    "over_expected": (DAY_10 + 0.1) / (EXPECTED + 0.1),
    "expected_since": 10 * 3 * LATE,
    "share_when_bought": 20_000 * EARLY,
}


def test_by_hand():
    assert_worked(described(SHOP, "a", 30).loc["milk"], BY_HAND)


def test_an_item_that_came_after_their_last_visit_was_not_passed_over():
    found = described(SHOP, "a", 30).over_expected
    assert found.launched == 1 > found.ham


def test_a_customer_without_a_basket_has_zeros():
    assert_worked(described(SHOP, "a", 10), dict.fromkeys(exposure.FEATURES, 0))
