import numpy as np

from int2ba.data.days import day_number
from int2ba.models.next_visit import NextVisits
from tests.shops import day, frame, history_of


def outlook(baskets, days):
    return NextVisits(baskets, days).outlook()


def test_it_learns_rhythms_and_lapses():
    fortnightly = [(f"f{n:03}", d, "milk") for n in range(280) for d in range(n % 14, 200, 14)]
    lapsed = [(f"l{n:03}", d, "milk") for n in range(100) for d in range(0, 20 + n, 3)]
    history = history_of(frame(*fortnightly, *lapsed))
    chance, days = outlook(history.baskets, history.sales.open_days(day_number(day(200))))
    due_in = (np.arange(280) - 200) % 14
    assert chance[:280][due_in < 5].mean() > 0.7 > 0.3 > chance[:280][due_in > 9].mean()
    assert np.abs(days[:280] - due_in).mean() < 2.5
    assert chance[280:].mean() < 0.1


def test_a_tiny_shop_gets_each_customers_own_rate():
    history = history_of(frame(("a", 0, "milk"), *(("b", d, "milk") for d in range(0, 30, 2))))
    chance, days = outlook(history.baskets, history.sales.open_days(day_number(day(30))))
    np.testing.assert_allclose(chance, 1 - (1 - np.array([1, 15]) / 44) ** 7, rtol=1e-4)
    assert days.tolist() == [30, 1]
