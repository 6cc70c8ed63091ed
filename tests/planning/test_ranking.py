from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit

from int2ba.compute.arrays import best_first
from int2ba.data.baskets import Baskets
from int2ba.data.lists import ItemLists
from int2ba.data.queries import Queries
from int2ba.data.targets import Targets
from int2ba.errors import TrainingError
from int2ba.evaluation.metrics import ndcg, paired_gain, recall
from int2ba.models.interface import Model, Scores
from int2ba.planning.calibration import Calibration, Traits, basket_f1
from int2ba.planning.plans import NO_ITEM
from int2ba.planning.ranking import Ranked, Ranker, Shelf

ITEMS = 12
some_items = st.lists(st.integers(0, ITEMS - 1), unique=True)


def ranked(scored, values, offered, excluded, k, cart=(), among=None):
    """No rule bars any item but the last."""

    class Fixed(Model):
        def scorer(self, *_):
            return lambda _: Scores(
                np.array([0, len(scored)]), np.int32(scored), np.float32(values)
            )

    items = np.arange(ITEMS, dtype=np.int32)
    stock = Shelf(
        allowed=items < ITEMS - 1,
        offered=np.isin(items, offered),
        best_sellers=np.int32(offered),
        share=np.full(ITEMS, 0.01, np.float32),
        category=np.full_like(items, ITEMS),
        department=np.full_like(items, ITEMS + 1),
        numbers=ITEMS + 2,
        most_per_category=0,
        only=0,
    )
    asked = replace(
        Queries.of_customers(Baskets.from_lines(1, *np.zeros((5, 1), np.int64)), np.array([0]), 0),
        carts=ItemLists.of([cart]),
        among=None if among is None else ItemLists.of([among]),
        excluded=ItemLists.of([excluded]),
    )
    return Ranker(Fixed(), None, 0, stock).rank(asked, k)


@given(st.lists(st.integers(-3, 3)), st.integers(0, 10))
def test_best_first_is_a_stable_sort(values, limit):
    values = np.float32(values)
    assert best_first(values, limit).tolist() == np.argsort(-values, stable=True)[:limit].tolist()


@given(some_items, some_items, some_items, st.integers(1, 15))
def test_lists_are_filtered_then_cut_then_refilled(scored, offered, barred, k):
    result = ranked(scored, -np.arange(len(scored)), offered, barred, k)
    expected = [i for i in dict.fromkeys(scored + offered) if i in offered and i not in barred][:k]
    assert result.item[0].tolist() == expected + [NO_ITEM] * (k - len(expected))
    assert (np.diff(result.score[0, : len(expected)]) <= 0).all()


@given(some_items, some_items, some_items.map(sorted))
def test_given_items_need_not_be_on_offer_but_keep_to_the_rules(scored, cart, among):
    result = ranked(scored, -np.arange(len(scored)), [], [], ITEMS, cart, among)
    wanted = set(among) - {*cart, ITEMS - 1}
    expected = [i for i in dict.fromkeys(scored + among) if i in wanted]
    assert result.item[0].tolist() == expected + [NO_ITEM] * (ITEMS - len(expected))


def test_a_score_that_is_not_finite_is_never_ranked():
    with pytest.raises(TrainingError, match="not finite"):
        ranked([0, 1], [1, np.nan], [0, 1], [], 2)


def test_metrics_equal_a_sum_by_hand():
    hit, sizes = np.array([[True, False, True], [False, False, False]]), np.array([4, 1])
    assert recall(hit, sizes, 3).tolist() == [0.5, 0]
    assert ndcg(hit, sizes, 3) == pytest.approx([1.5 / (1.5 + 1 / np.log2(3)), 0])
    assert basket_f1(hit, sizes, np.array([2, 1])) == pytest.approx([2 / 6, 0])


def test_repeating_a_customers_baskets_does_not_shrink_the_error():
    gains = np.random.default_rng(0).normal(size=50)
    once = paired_gain(gains, 0 * gains, np.arange(50))
    often = paired_gain(gains.repeat(9), 0 * gains.repeat(9), np.arange(50).repeat(9))
    assert often == pytest.approx(once)
    assert once[1] == pytest.approx(gains.std(ddof=1) / np.sqrt(50))


def test_calibration_finds_the_true_chances_and_keeps_the_order():
    random = np.random.default_rng(0)
    score = -np.sort(-random.normal(0, 2, (4000, 20)).astype(np.float32))
    sizes = random.integers(1, 4, 4000)  # of each customer's one earlier basket
    owner = np.arange(4000).repeat(sizes)
    baskets = Baskets.from_lines(4000, owner, 0 * owner, np.arange(len(owner)), owner, owner)
    queries = Queries.of_customers(baskets, np.arange(4000), 1)
    truth = expit(0.5 * score - 3 + np.log(sizes)[:, None])
    lists = Ranked(np.tile(np.arange(20, dtype=np.int32), (4000, 1)), score)
    bought = ItemLists.of([np.flatnonzero(row) for row in random.random(score.shape) < truth])
    found = Calibration.fit(lists, Targets(queries, bought)).probability(lists, Traits.of(queries))
    assert np.abs(found - truth).mean() < 0.005
    assert (np.diff(found, axis=1) <= 0).all()


def test_the_planned_basket_ends_where_the_chances_fall_away():
    chances = np.array([[0.9, 0.8, 0.7, 0.02, 0.01], [0.9, 0.02, 0.01, 0.01, 0.01]])
    customer = Traits(np.ones(2), np.log([4, 4]), *np.zeros((3, 2)))
    assert Calibration().basket_size(chances, customer).tolist() == [3, 1]
