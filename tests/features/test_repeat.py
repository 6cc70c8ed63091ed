from math import exp, log, sqrt, tanh

from int2ba.features import repeat
from tests.features.tiny import assert_worked, described, shop_of

# Today is day 30, so days 2 and 9 were today's weekday.
SHOP = shop_of(
    ("a", 0, "bread"),
    ("a", 2, "milk@1"),
    ("a", 9, "bread"),
    ("a", 12, "milk*2@1 bread"),
    ("a", 25, "milk*6@2 bread tea jam@5"),
    ("a", 27, "bread"),
    ("b", 29, "milk@3 ham"),
)
DAY_2, DAY_9, DAY_12, DAY_25 = (0.5 ** (ago / 90) for ago in (28, 21, 18, 5))
ALL_DAYS = 0.5 ** (30 / 90) + DAY_2 + DAY_9 + DAY_12 + DAY_25 + 0.5 ** (3 / 90)
SPREAD = sqrt((log(13 / 10) / 2) ** 2 + 0.5 / 3)
LINES = ALL_DAYS + DAY_12 + 3 * DAY_25
OF_SPEND = (DAY_2 + 2 * DAY_12 + 12 * DAY_25) / (DAY_2 + 2 * DAY_12 + 17 * DAY_25)
MILK = {
    "times": 3,
    "share": 30 * 3 / 6,
    "share_since_first": 10 * 3 / 5,
    "share_on_weekday": 20 * DAY_2 / (DAY_2 + DAY_9 + 1),
    "share_of_small": 100 * (DAY_2 / 1 + DAY_12 / 2 + DAY_25 / 4) / (ALL_DAYS + 0.5),
    "days_7": 0.5 ** (28 / 7) + 0.5 ** (18 / 7) + 0.5 ** (5 / 7),
    "days_30": 0.5 ** (28 / 30) + 0.5 ** (18 / 30) + 0.5 ** (5 / 30),
    "days_90": DAY_2 + DAY_12 + DAY_25,
    "baskets_70": 0.7**4 + 0.7**2 + 0.7,
    "baskets_95": 0.95**4 + 0.95**2 + 0.95,
    "days_since": 5,
    "baskets_since": 2,
    "days_since_first": 28,
    "mean_gap": (10 + 13) / 2,
    "last_gap": 13,
    "due": 5 / 11.5,
    "gap_spread": SPREAD,
    "overdue": exp(1 + tanh(log(5 / sqrt(10 * 13)) / SPREAD / 2)),
    "stocked_up": 3 * 6 / ((1 + 2 + 6) / 3),
    "last_company": 4,
    "last_quantity": 6,
    "share_of_spend": 100 * OF_SPEND,
    "line_worth": 3 * OF_SPEND * LINES / (DAY_2 + DAY_12 + DAY_25),
    "price_over_paid": (3 / 2) ** 2,
}
A_YEAR_ON = {"year_ago": 3 * sum(0.5 ** ((days / 25) ** 2) for days in (0, 10, 23))}
BY_HAND = MILK | A_YEAR_ON


def test_by_hand():
    assert_worked(described(SHOP, "a", 30).loc["milk"], MILK)


def test_last_years_season_counts_once_the_shop_has_all_of_it():
    purchases = [("a", number, "milk") for number in (2, 12, 25)]
    for opened, worked in ((-100, A_YEAR_ON), (0, {"year_ago": 0})):
        shop = shop_of(("b", opened, "tea"), *purchases)
        assert_worked(described(shop, "a", 362).loc["milk"], worked)


def test_one_purchase_without_a_price_has_no_gap_and_no_change_of_price():
    of_gaps = dict.fromkeys(["mean_gap", "last_gap", "due", "gap_spread", "overdue"], 0)
    assert_worked(described(SHOP, "a", 30).loc["tea"], {"price_over_paid": 1, **of_gaps})


def test_an_item_that_they_never_bought_has_zeros():
    assert_worked(described(SHOP, "a", 30).loc["ham"], dict.fromkeys(repeat.FEATURES, 0))
