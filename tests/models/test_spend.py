import numpy as np
import pytest

from int2ba.features.spending import lapses
from int2ba.models.next_visit import NextVisits
from int2ba.models.spend import expected
from tests.features.tiny import on, shop_of


def visits_of(shop, number):
    return NextVisits(shop.baskets, shop.sales.open_days(on(number)))


def test_spend_is_their_visits_times_their_amount_and_nothing_once_they_have_gone():
    shop = shop_of(
        *((f"a{n:03}", d, "milk*2@5") for n in range(140) for d in range(n % 7, 200, 7)),
        *((f"b{n:03}", d, "ham@100") for n in range(140) for d in range(n % 14, 200, 14)),
        *((f"c{n:03}", d, "ham@100") for n in range(140) for d in range(0, 10 + n // 2, 3)),
    )
    visits, spend = (some.reshape(3, -1).mean(axis=1) for some in expected(visits_of(shop, 200)))
    assert visits[:2] == pytest.approx([4, 2], rel=0.1)
    assert spend[:2] == pytest.approx([40, 200], rel=0.1) and spend[2] < 20


def test_a_test_order_of_everything_is_not_expected_again():
    usual = [(user, d, "milk@10") for user in "ab" for d in range(0, 300, 3)]
    everything = ("a", 298, " ".join(f"i{n}@10" for n in range(1000)))
    first, second = expected(visits_of(shop_of(*usual, everything), 300)).spend
    assert first == pytest.approx(second, rel=0.1)


def test_without_amounts_there_are_visits_and_no_spend():
    found = expected(visits_of(shop_of(*(("a", d, "milk") for d in range(0, 30, 2))), 30))
    assert found.visits[0] > 5 and np.isnan(found.spend[0])


def test_lapsing_goes_by_each_customers_own_rhythm():
    days = {
        "daily, away for 3 days": range(400, 498),
        "weekly, away for 30": range(400, 471, 7),
        "monthly, away for 50": range(150, 451, 30),
        "in bursts, away for 60": [200, 201, 202, 320, 321, 322, 438, 439, 440],
        "twice": [300, 307],
        "weekly, gone for over a year": range(0, 100, 7),
        "every day": range(500),
    }
    shop = shop_of(*((user, d, "milk@10") for user, own in days.items() for d in own))
    lapsing, usual = lapses(shop.baskets, visits_of(shop, 500).clock, shop.baskets.amounts())
    assert shop.customers.ids.filter(lapsing).to_pylist() == ["weekly, away for 30"]
    assert usual[lapsing] == pytest.approx([40]) and np.isnan(usual[shop.customers.find("twice")])


def test_a_closure_makes_nobody_lapse():
    open_days = [*range(100), *range(160, 163)]
    shop = shop_of(*((f"c{n}", d, "milk") for n in range(140) for d in open_days if d % 7 == n % 7))
    assert not lapses(shop.baskets, visits_of(shop, 163).clock, shop.baskets.amounts())[0].any()


def test_later_days_are_not_seen(history):
    baskets, kept = history.baskets, history.baskets.day < on(60)
    customers = np.flatnonzero(kept[baskets.start[:-1]])
    kept[baskets.start[:-1]] = True
    models = [visits_of(shop, 60) for shop in (history, history.only(kept))]
    first, second = ([m.outlook(customers)[0], *expected(m, 0, customers)] for m in models)
    np.testing.assert_array_equal(first, second)
