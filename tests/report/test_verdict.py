import numpy as np
import pytest

from int2ba.report.grouping import told_apart
from int2ba.report.verdict import of_published
from int2ba.store.stage_results import Accuracy
from tests.shops import day


def days(shares, baskets=500, again=0.2):
    unused = dict.fromkeys(("ndcg_at_10", "basket_f1", "buy_again_ndcg_at_10"), 0)
    fixed = {"model_version": "", "baskets": baskets, "buy_again_recall_at_10": again, **unused}
    return [
        Accuracy(day=day(n), as_of=day(n), recall_at_10=share, **fixed)
        for n, share in enumerate(shares)
    ]


@pytest.mark.parametrize(
    ("weeks", "baskets", "headline"),
    [
        ([0.4, 0.4, 0.4], 500, "are working"),
        ([0.4, 0.4, 0.3], 500, "has fallen"),
        ([0.4, 0.4, 0.35], 500, "are working"),
        ([0.3, 0.6, 0.3], 500, "are working"),  # the end of a campaign
        ([0.4, 0.3], 500, "are working"),  # one week is no standard
        ([0.4, 0.4, 0.31], 15, "are working"),
        ([0.205], 500, "about as good"),
        ([0.15], 500, "worse than"),
        ([0.15], 15, "about as good"),
    ],
)
def test_headlines(weeks, baskets, headline):
    found = of_published(days(np.repeat(weeks, 7), baskets))
    assert headline in found.headline
    assert found.is_poor == (headline in ("has fallen", "worse than"))


def test_chance_alone_seldom_warns():
    random = np.random.default_rng(0)
    shops = random.binomial(20, 0.3, (300, 35)) / 20
    assert sum(of_published(days(shares, 20)).is_poor for shares in shops) <= 3


def test_few_baskets_are_not_judged():
    assert of_published([]) is None and of_published(days([0.5] * 7, baskets=14)) is None


def test_items_of_one_name_are_told_apart():
    pairs = [("1", "Milk"), ("2", "MILK "), ("3", "Tea"), ("3", "Tea"), ("4", None), ("5", None)]
    names = told_apart({"item_id": item, "item_name": name} for item, name in pairs)
    assert names == {"1": "Milk (1)", "2": "MILK (2)", "3": "Tea", "4": "4", "5": "5"}
