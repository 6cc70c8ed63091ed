from tests.features.tiny import assert_worked, described, shop_of

# Today is day 10. Milk was in one of the last two days' three baskets, and in two of all five.
SHOP = shop_of(
    ("a", 1, "milk"),
    ("a", 4, "tea"),
    ("b", 8, "tea"),
    ("b", 9, "milk"),
    ("c", 9, "tea"),
    ("late", 10, "milk"),
)
FROM_SHOP = (1 / 3 + 2 / 5) / 3
FROM_HABIT = 0.5 ** (9 / 90) / (0.5 ** (9 / 90) + 0.5 ** (6 / 90) + 4)
MILK = dict.fromkeys(("guess", "paced_guess"), 10_000 * (FROM_SHOP + FROM_HABIT))
RUSH = {"least": 10_000 * 8 * (20 - 2 * 2 - 3) / (20 + 10) / 2**0.5}
BY_HAND = MILK | RUSH


def test_by_hand():
    assert_worked(described(SHOP, "a", 10).loc["milk"], MILK)


def test_a_surge_sets_a_floor():
    days = [
        (f"c{n}", on, "jam milk" if on < 9 else "jam tea") for n in range(20) for on in range(10)
    ]
    assert_worked(described(shop_of(*days), "c1", 10).loc["tea"], RUSH)


def test_a_stranger_gets_the_shops_part():
    assert_worked(described(SHOP, "late", 10).loc["milk"], {"guess": 10_000 * FROM_SHOP})


def test_a_habit_counts_for_less_once_its_item_stops_selling():
    days = [
        (f"c{n}", number, "milk" if number < 9 else "tea")
        for n in range(40)
        for number in range(10)
    ]
    milk = described(shop_of(*days), "c1", 10).loc["milk"]
    pace = (0 + 36**0.5 + 3) / (36 + 3)  # nine baskets in ten promised 36 of yesterday's 40
    assert_worked(milk, {"pace": pace, "paced_guess": pace * milk.guess})
