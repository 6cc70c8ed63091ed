import pytest

from int2ba.features import category
from tests.features.tiny import assert_worked, described, shop_of

# Today is day 30.
SHOP = shop_of(
    ("a", 0, "milk@1 cream@4"),
    ("a", 10, "milk@1"),
    ("a", 22, "milk@1 butter@2 tea"),
    ("a", 27, "tea"),
    ("b", 29, "cheese@3 ham@5"),
    category={"dairy": "milk cream butter cheese", "meat": "ham"},
)
DAY_0, DAY_10, DAY_22, DAY_27 = (0.5 ** (ago / 90) for ago in (30, 20, 8, 3))
ALL_DAYS = DAY_0 + DAY_10 + DAY_22 + DAY_27
DAIRY = {
    "category_times": 3,
    "category_share": 30 * 3 / 4,
    "category_days_30": 0.5 ** (30 / 30) + 0.5 ** (20 / 30) + 0.5 ** (8 / 30),
    "category_days_since": 8,
    "category_due": 8 / ((10 + 12) / 2),
    "category_baskets_since": 2,
    "category_variety": 3 / 5,
    "category_small": 100 * (DAY_0 / 2 + DAY_10 / 1 + DAY_22 / 3) / (ALL_DAYS + 0.5),
}
BY_HAND = DAIRY | {
    "latest_in_category": 1,
    "part_of_category": 5 * (DAY_0 + DAY_10 + DAY_22) / (2 * DAY_0 + DAY_10 + 2 * DAY_22),
    "price_in_category": 1 / ((1 + 4 + 1 + 1 + 2) / 5),
}


def test_by_hand():
    assert_worked(described(SHOP, "a", 30).loc["milk"], BY_HAND)


def test_an_item_that_is_new_to_them_has_its_categorys_history():
    own = {"latest_in_category": 0, "part_of_category": 0, "price_in_category": 3 / (9 / 5)}
    assert_worked(described(SHOP, "a", 30).loc["cheese"], DAIRY | own)


@pytest.mark.parametrize("item", ["ham", "tea"])
def test_an_untried_category_or_none_has_zeros(item):
    assert_worked(described(SHOP, "a", 30).loc[item], dict.fromkeys(category.FEATURES, 0))
