import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit

from int2ba.compute.arrays import best_first
from int2ba.data.baskets import Baskets
from int2ba.data.lists import ItemLists
from int2ba.errors import TrainingError
from int2ba.evaluation.metrics import ndcg, paired_gain, recall
from int2ba.models.interface import Scores
from int2ba.planning.calibration import Calibration, basket_f1
from int2ba.planning.plans import NO_ITEM
from int2ba.planning.ranking import Ranked, Shelf, rank

ITEMS = 12
some_items = st.lists(st.integers(0, ITEMS - 1), unique=True)


def ranked(scored, values, eligible, barred, k):
    allowed = np.isin(np.arange(ITEMS), eligible)
    groups = np.tile(np.int32([ITEMS, ITEMS + 1]), (ITEMS, 1))
    nobody = Baskets.from_lines(1, *np.zeros((5, 0), np.int64))
    return rank(
        Scores(np.array([0, len(scored)]), np.int32(scored), np.float32(values)),
        Shelf(allowed, np.int32(eligible), np.full(ITEMS, -5, np.float32), groups, ITEMS + 2, 0, 0),
        nobody,
        nobody.next_visits(np.array([0])),
        ItemLists(np.array([0, len(barred)]), np.int32(barred)),
        k,
    )


@given(st.lists(st.integers(-3, 3)), st.integers(0, 10))
def test_best_first_is_a_stable_sort(values, limit):
    values = np.float32(values)
    assert best_first(values, limit).tolist() == np.argsort(-values, stable=True)[:limit].tolist()


@given(some_items, some_items, some_items, st.integers(1, 15))
def test_lists_are_filtered_then_cut_then_refilled(scored, eligible, barred, k):
    result = ranked(scored, -np.arange(len(scored)), eligible, barred, k)
    expected = [i for i in dict.fromkeys(scored + eligible) if i in eligible and i not in barred][
        :k
    ]
    assert result.item[0].tolist() == expected + [NO_ITEM] * (k - len(expected))
    assert (np.diff(result.score[0, : len(expected)]) <= 0).all()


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
    customer = np.column_stack([np.ones(4000), random.random(4000), np.zeros((4000, 2))])
    truth = expit(0.5 * score - 3 + customer[:, 1:2])
    hit = random.random(score.shape) < truth
    lists = Ranked(np.zeros(score.shape, np.int32), score)
    found = Calibration.fit(lists, customer, hit, hit.sum(axis=1) + 1).probability(lists, customer)
    assert np.abs(found - truth).mean() < 0.005
    assert (np.diff(found, axis=1) <= 0).all()


def test_the_planned_basket_ends_where_the_chances_fall_away():
    chances = np.array([[0.9, 0.8, 0.7, 0.02, 0.01], [0.9, 0.02, 0.01, 0.01, 0.01]])
    customer = np.array([[1, np.log(4), 0, 0]] * 2)
    assert Calibration().basket_size(chances, customer).tolist() == [3, 1]
