from functools import partial

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from int2ba.data.days import day_number
from int2ba.data.targets import Targets
from int2ba.evaluation.replay import replay
from int2ba.models.baselines.counting import Trend
from int2ba.models.default.examples import examples_of
from int2ba.models.default.head import Examples
from int2ba.models.interface import CPU
from int2ba.models.versions import load_learner
from int2ba.training.context import TrainingContext
from int2ba.training.sampler import Sampler
from tests.shops import day, frame, history_of

FIRST = day_number(day(0))


@pytest.fixture(scope="module")
def small():
    return history_of(
        frame(
            ("a", 0, "milk"),
            ("a", 5, "milk tea"),
            ("a", 8, "jam tea"),
            ("a", 12, "rice"),
            ("b", 1, "jam"),
        )
    )


def named(history, lists):
    words = history.items.ids.take(lists.item).to_pylist()
    return [
        " ".join(words[low:high]) for low, high in zip(lists.start, lists.start[1:], strict=False)
    ]


def known(targets):
    return (targets.queries.visits.end - targets.queries.visits.first).tolist()


def test_a_visit_is_asked_about_the_night_before(small):
    targets = Targets.of_days(small.baskets, FIRST, FIRST + 8)
    assert named(small, targets.bought) == ["milk tea", "jam tea"]
    assert (known(targets), (targets.day - FIRST).tolist()) == ([1, 2], [5, 8])
    assert named(small, targets.bought.keep(targets.repeats())) == ["milk", "tea"]
    jam, tea = small.items.find("jam"), small.items.find("tea")
    assert targets.hits(np.array([[jam, tea, -1]] * 2)).tolist() == [[0, 1, 0], [1, 1, 0]]


def test_an_older_plan_knows_less_and_has_the_same_answer(small):
    older = Targets.of_days(small.baskets, FIRST, FIRST + 8).asked_earlier(3)
    assert (known(older), named(small, older.bought)) == ([1, 1], ["milk tea", "jam tea"])


def test_a_week_holds_each_item_once_and_may_hold_none(small):
    week = Targets.within(small.baskets, np.array([1, 0]), FIRST + 5, days=7)
    assert (known(week), named(small, week.bought)) == ([1, 1], ["", "jam milk tea"])
    assert week.hits(np.zeros((2, 1), np.int32)).tolist() == [[False], [True]]


@given(st.lists(st.integers(0, 99), min_size=1), st.floats(0, 0.99))
def test_a_cart_is_part_of_its_basket_and_never_all_of_it(history, rows, share):
    whole = Targets.of_visits(history.baskets, np.array(rows))
    parts = [whole.take([n]).with_carts(share, np.random.default_rng(n)) for n in range(len(rows))]
    cut = Targets.joined(parts)
    for all_of_it, cart, rest in zip(
        *(named(history, lists) for lists in (whole.bought, cut.queries.carts, cut.bought)),
        strict=True,
    ):
        assert sorted(f"{cart} {rest}".split()) == all_of_it.split()
        assert rest and bool(cart) == (" " in all_of_it)


def test_calibration_and_training_take_a_week_as_they_take_a_visit(history, first_night):
    week = Targets.within(history.baskets, np.arange(len(history.customers)), FIRST + 90, days=7)
    judged = replay(Trend(), history, week)
    assert judged.probability(judged.calibration()).sum() == pytest.approx(judged.hit.sum(), 0.02)

    model = load_learner(first_night / "models/int2ba-000001", CPU)
    sampler = Sampler(TrainingContext(history, FIRST + 96), model.device)
    examples = Examples.joined(*examples_of(sampler, partial(model.builder, history), week))
    assert judged.hit.sum() < examples.bought.sum() <= week.sizes.sum()
