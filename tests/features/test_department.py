import pytest

from int2ba.features import department
from tests.features.tiny import assert_worked, described, shop_of

# Today is day 30.
SHOP = shop_of(
    ("a", 0, "milk ham"),
    ("a", 22, "ham tea"),
    ("a", 27, "tea"),
    department={"fresh": "milk ham", "household": "soap"},
)
BY_HAND = {
    "department_share": 30 * 2 / 3,
    "department_days_30": 0.5 ** (30 / 30) + 0.5 ** (8 / 30),
    "department_days_since": 8,
    "part_of_department": 5 * 0.5 ** (30 / 90) / (2 * 0.5 ** (30 / 90) + 0.5 ** (8 / 90)),
}


def test_by_hand():
    assert_worked(described(SHOP, "a", 30).loc["milk"], BY_HAND)


@pytest.mark.parametrize("item", ["soap", "tea"])
def test_an_untried_department_or_none_has_zeros(item):
    assert_worked(described(SHOP, "a", 30).loc[item], dict.fromkeys(department.FEATURES, 0))
