from math import log

from int2ba.features import trend
from tests.features.tiny import assert_worked, described, shop_of

# Today is day 40. The last 1, 2, 3, 7, 14, 28 and 40 days had 3, 7, 9, 14, 22, 37 and 50 baskets.
SHOP = shop_of(
    *(("b", number, "bread") for number in range(40)),
    ("a", 2, "tea@2 jam"),
    ("a", 19, "tea@2"),
    ("c", 29, "tea*3@2 jam"),
    ("a", 33, "tea@2"),
    ("c", 37, "tea@2"),
    ("a", 38, "tea@2"),
    ("d", 38, "tea@2 bread"),
    ("e", 38, "tea@2"),
    ("c", 39, "tea@1"),
    ("f", 39, "tea@1"),
    category={"pantry": "tea jam honey", "bakery": "bread"},
)
TEA_DEMAND = 4000 * (2 / 3 + 7 / 14 + 9 / 37 + 10 / 50 / 4)
JAM_DEMAND = 4000 * (1 / 37 + 2 / 50 / 4)
TEA = {
    "share_1": 4000 * 2 / 3,
    "share_2": 4000 * 5 / 7,
    "share_3": 4000 * 6 / 9,
    "share_7": 4000 * 7 / 14,
    "share_14": 4000 * 8 / 22,
    "share_28": 4000 * 9 / 37,
    "share_ever": 4000 * 10 / 50,
    "share_weekday": 4000 * 2 / 6,  # days 12, 19, 26 and 33
    "small_baskets_2": 5 * 4000 * (4 + 1 / 2) / 7,
    "small_baskets_ever": 10 * (7 + 3 / 2 + 0.3) / (10 + 3),
    "rebuy_rate_3": 10 * (3 + 0.2) / (6 + 1),
    "rebuy_rate_ever": 10 * (5 + 0.2) / (10 + 2),
    "rebuy_gap": (17 * 14 * 5 * 8 * 2 * 30) ** (1 / 6),  # a's gaps, c's, and an imagined one
    "usual_quantity": (9 * log(1 + 1) + log(1 + 3)) / 10,
    "age": 40 - 2,
    "price": 2 ** (8 / 10),
    "price_last": (1 / 2 ** (8 / 10)) ** 4,
    "price_3": (2 ** (4 / 6) / 2 ** (8 / 10)) ** 4,
    "rise_1": (4000 * 2 / 3 + 4) / (4000 * 7 / 14 + 4),
    "rise_3": (4000 * 6 / 9 + 2) / (4000 * 10 / 50 + 2),
    "pace": 1,  # test_guess.py has one that fell
    "streak": 2,  # it sold only once on day 37
    "peak": 4000 * 3 / 4,
    "share_of_category": 10 * TEA_DEMAND / (TEA_DEMAND + JAM_DEMAND),
    "category_rise": (4000 * 6 / 9 + 1) / (4000 * (9 + 1) / 37 + 1),
}
RUSH = {"surge": 4000 * (20 - 2 * 2 - 3) / (20 + 10)}  # a tenth of all baskets promised 2 of 20
JAM = {"days_unsold": 39 - 29, "price_last": 1, "price_3": 1}
BY_HAND = JAM | TEA | RUSH


def test_by_hand():
    rows = described(SHOP, "a", 40)
    assert_worked(rows.loc["tea"], TEA)
    assert_worked(rows.loc["jam"], JAM)


def test_an_item_that_never_sold_has_only_its_categorys_rise():
    expected = dict.fromkeys(trend.FEATURES, 0) | {"category_rise": TEA["category_rise"], "pace": 1}
    assert_worked(described(SHOP, "a", 40).loc["honey"], expected)


def test_a_surge_by_hand():
    days = [(f"c{n}", on, "milk" if on < 9 else "tea") for n in range(20) for on in range(10)]
    assert_worked(described(shop_of(*days), "c1", 10).loc["tea"], RUSH)


def test_a_thin_last_day_does_not_set_the_trend():
    usual = [(f"c{n}", number, "milk") for n in range(20) for number in range(10)]
    rows = described(shop_of(*usual, ("c0", 10, "odd")), "c1", 11)
    assert rows.share_1.to_dict() == {"milk": 4000, "odd": 0}


def test_a_closure_ages_an_item_but_is_no_time_unsold():
    days = [*range(10), *range(15, 20)]
    usual = [(f"c{n}", number, "milk") for n in range(20) for number in days]
    tea = described(shop_of(*usual, ("a", 9, "tea")), "a", 20).loc["tea"]
    assert_worked(tea, {"age": 11, "days_unsold": 5, "share_7": 4000 / (7 * 20 + 1)})
