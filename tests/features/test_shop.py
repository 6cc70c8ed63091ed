import numpy as np

from int2ba.features.shop import shop_day
from int2ba.models.default.candidates import WIDE, candidates
from tests.features.tiny import ids, on, shop_of, visit_of

# Today is day 2. Cream first sells today, and butter never has.
SHOP = shop_of(
    ("a", 0, "milk tea cheese"),
    ("b", 1, "milk tea"),
    ("c", 1, "milk"),
    ("a", 2, "cream"),
    category={"dairy": "milk cheese cream butter"},
)
ALL_BUT_MILK = np.array(SHOP.items.ids.to_pylist()) != "milk"


def test_what_has_sold_is_offered_unless_the_caller_says():
    shop = shop_day(SHOP, on(2))
    assert ids(SHOP, np.flatnonzero(shop.offered)) == ["cheese", "milk", "tea"]
    assert ids(SHOP, shop.in_demand) == ["milk", "tea", "cheese"]
    assert ids(SHOP, shop.leader) == ["tea", "milk", "cheese"]  # those of no category come first


def test_a_barred_item_keeps_its_demand_and_an_unsold_one_can_be_offered():
    shop = shop_day(SHOP, on(2), ALL_BUT_MILK)
    assert ids(SHOP, np.flatnonzero(shop.offered)) == ["butter", "cheese", "cream", "tea"]
    assert shop.demand[SHOP.items.find("milk")] == 4000 * (1 + 1 + 1 + 1 / 4)
    assert ids(SHOP, shop.in_demand) == ids(SHOP, shop.leader) == ["tea", "cheese"]


def test_their_own_items_are_candidates_if_offered_whatever_the_demand():
    shop, with_todays = shop_day(SHOP, on(2), ALL_BUT_MILK), visit_of(SHOP, "a", 3)
    chosen = candidates(SHOP.baskets, with_todays, shop, np.zeros((1, 0), np.int32), WIDE)
    assert sorted(ids(SHOP, chosen.item)) == ["cheese", "cream", "tea"]
