from dataclasses import replace

import numpy as np
import pyarrow as pa
import pytest
import torch
from scipy.special import logit

from int2ba.data.baskets import Visits
from int2ba.data.days import day_number
from int2ba.data.lists import ItemLists
from int2ba.data.queries import Queries
from int2ba.models.default.model import Int2Ba
from int2ba.planning.calibration import Calibration
from int2ba.planning.planner import BasketPlanner
from int2ba.training.context import TrainingContext
from tests.shops import day, frame, history_of


@pytest.fixture(scope="module")
def chances():
    """A shop where pasta N goes with sauce N, and nobody takes two milks at once."""
    random = np.random.default_rng(0)
    baskets = []
    for n in range(5000):
        meal, milk, snacks = random.integers(15), random.integers(3), random.integers(30, size=2)
        items = f"pasta{meal} sauce{meal} milk{milk} snack{snacks[0]} snack{snacks[1]}"
        baskets.append((f"c{n % 500}", n // 500 * 6 + n % 6, items))
    purchases = frame(*baskets)
    ids = purchases.item_id.drop_duplicates()
    history = history_of(
        purchases, pa.table({"item_id": ids, "category": ids.str.rstrip("0123456789")})
    )
    model = Int2Ba(torch.device("cpu"))
    model.fit(TrainingContext(history, day_number(day(59))))
    planner = BasketPlanner(history, day_number(day(60)), model, Calibration())

    def given(*cart, guest=False):
        held = ItemLists(
            np.array([0, len(cart)]), history.items.encode(pa.array(cart, pa.string()))
        )
        asked = Queries.of_customers(history.baskets, np.array([0]), day_number(day(60)))
        if guest:
            asked = replace(asked, visits=Visits(*np.array([[-1], [0], [0]])))
        plans = planner.plan(replace(asked, carts=held if cart else None), 50)
        names = history.items.ids.take(plans.item[0]).to_pylist()
        return dict(zip(names, plans.probability[0], strict=True))

    return given


@pytest.mark.parametrize("meal", [3, 11])
def test_pasta_raises_its_sauce(chances, meal):
    with_pasta, without = chances(f"pasta{meal}"), chances()
    assert logit(with_pasta[f"sauce{meal}"]) > logit(without.get(f"sauce{meal}", 0.1)) + np.log(10)
    assert next(iter(with_pasta)) == f"sauce{meal}"


def test_a_guests_cart_counts_too(chances):
    assert [next(iter(chances(f"pasta{n}", guest=True))) for n in (2, 7)] == ["sauce2", "sauce7"]


def test_a_second_milk_is_worth_less(chances):
    assert chances("milk0").get("milk1", 0) < chances()["milk1"] / 3
