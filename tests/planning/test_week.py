"""What is due, and an item's audience."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from int2ba.data.bought import bought_before, usual_quantities
from int2ba.data.lists import ItemLists
from int2ba.data.queries import Queries
from int2ba.evaluation.week import week_calibration
from int2ba.models.baselines.counting import Trend
from int2ba.models.default.model import Int2Ba
from int2ba.models.next_visit import NextVisits
from int2ba.planning import audience
from int2ba.planning.calibration import Calibration
from int2ba.planning.planner import WeekPlanner
from int2ba.planning.plans import Plans
from int2ba.planning.rules import NEW, Rules
from int2ba.training.context import TrainingContext
from tests.features.tiny import ids, listed, on, shop_of


def counting(shop, number):
    return WeekPlanner(shop, on(number), Trend(), Calibration(), np.ones(len(shop.customers)) / 2)


def test_once_or_long_given_up_is_not_due():
    shop = shop_of(
        *(("a", d, "weekly") for d in range(400, 500, 7)),
        *(("a", d, "dropped") for d in range(300, 400, 7)),
        *(("a", d, "quarterly") for d in (220, 310, 400)),
        ("a", 499, "once"),
        *(("b", d, "weekly dropped quarterly once") for d in range(500)),
    )
    [plans] = counting(shop, 500).plan_customers(np.array([0]))
    assert set(ids(shop, plans.item[plans.item >= 0])) == {"weekly", "quarterly"}


def test_what_has_left_the_shelf_is_not_due():
    lines = ((f"c{n}", d, "milk" + " withdrawn" * (d < 26)) for n in range(20) for d in range(30))
    shop = shop_of(*lines)
    for number, items in ((26, {"milk", "withdrawn"}), (30, {"milk"})):
        [plans] = counting(shop, number).plan_customers(np.array([0]))
        assert set(ids(shop, plans.item[plans.item >= 0])) == items


@given(st.lists(st.tuples(*(st.integers(0, n) for n in (2, 20, 3, 8))), min_size=1, max_size=40))
def test_own_items_and_usual_quantities_are_what_a_plain_count_gives(rows):
    lines = {(f"c{c}", d, f"i{i}"): q + 1 for c, d, i, q in rows}
    shop = shop_of(*((c, d, f"{i}*{q}") for (c, d, i), q in lines.items()))
    visits = shop.baskets.next_visits(np.arange(len(shop.customers)))
    own = bought_before(shop.baskets, visits, len(shop.items), 1)
    usual = usual_quantities(shop.baskets, own.lists.row, own.lists.item)
    pairs = sorted({(c, i) for c, _, i in lines})
    assert len(usual) == len(pairs)
    for n, pair in enumerate(pairs):
        days = sorted(d for c, d, i in lines if (c, i) == pair)
        latest = sorted(lines[pair[0], d, pair[1]] for d in days[-5:])
        assert [own.times[n], own.first_day[n], own.last_day[n], usual[n]] == [
            *(len(days), on(days[0]), on(days[-1]), latest[(len(latest) - 1) // 2])
        ]


@pytest.fixture(scope="module")
def pets():
    """Everyone comes weekly, for a cat or a dog, and takes litter or a bone every third week."""
    random, baskets = np.random.default_rng(0), []
    for n in range(420):
        pet = ("cat", "dog")[n % 2]
        for week in range(25):
            items = [f"{pet}food{random.integers(6)}", f"snack{random.integers(20)}"]
            items += [f"{pet}refill"] * (week % 3 == n % 3)
            items += [f"{pet}toy{week // 2}"] * (random.random() < 0.1)
            baskets.append((f"c{n:03}", 7 * week + n % 7, " ".join(items)))
    kinds = [f"{pet}{kind}" for pet in ("cat", "dog") for kind in ("food", "toy")]
    groups = {kind: " ".join(f"{kind}{n}" for n in (*range(13), 99)) for kind in kinds}
    shop, model = shop_of(*baskets, category=groups), Int2Ba()
    model.fit(TrainingContext(shop, on(167)))
    visits = NextVisits(shop.baskets, shop.sales.open_days(on(168)))
    calibration, chance = week_calibration(model, shop, on(168), visits), visits.outlook()[0]
    return lambda **rules: WeekPlanner(
        shop, on(168), model, calibration, chance, replace(Rules.none(shop), **rules)
    )


def test_the_week_in_which_an_item_runs_out_is_learned(pets):
    planner = pets()
    plans = Plans.joined(planner.plan_customers(np.arange(420)))
    refills = np.isin(plans.item, listed(planner.history, "catrefill dogrefill").item)
    chance, runs_out = (plans.probability * refills).sum(axis=1), np.arange(420) % 3 == 24 % 3
    assert chance[runs_out].mean() > 0.7 and chance[~runs_out].mean() < 0.15


@pytest.mark.parametrize("item", ["cattoy11", "cattoy99"], ids=["sold", "never sold"])
def test_an_audience_has_the_taste_for_it(pets, item):
    planner = pets(only=NEW)
    found = audience.likeliest_buyers(
        planner, np.arange(420), listed(planner.history, item).item, 80
    )
    assert len(found.customer) == 80 and (found.customer % 2 == 0).mean() > 0.9
    reasons = audience.rows_of(planner, found)["reason"].to_pylist()
    assert all(reason.startswith("new to them") for reason in reasons)


@pytest.mark.parametrize("top", [1, 7, 1000])
def test_the_best_of_each_block_are_the_best_of_all(history, top, monkeypatch):
    monkeypatch.setattr(audience, "MOST_AT_ONCE", 16)
    planner, everyone, items = counting(history, 100), np.arange(400), np.array([0, 5, 200])
    found = audience.likeliest_buyers(planner, everyone, items, top)
    asked = Queries.of_customers(history.baskets, everyone, on(100))
    ranked, chance = planner.chances(replace(asked, among=ItemLists.repeated(items, 400)), 3)
    for item in items:
        best = np.argsort(-chance[ranked.item == item], stable=True)[:top]
        assert found.customer[found.item == item].tolist() == best.tolist()
