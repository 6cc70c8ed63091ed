"""What we chose where the papers are silent, and how their protocols ask."""

import numpy as np
import pytest
import torch

from benchmarks.papers import among_sampled, swapped
from benchmarks.peers import fitted
from int2ba.data.days import day_number
from int2ba.data.targets import Targets
from int2ba.evaluation.replay import replay
from int2ba.models.papers import sequence
from int2ba.models.papers.contrast import CONTRASTS, Contrasts
from int2ba.models.papers.intention2basket import SETTINGS, Intention2Basket
from int2ba.models.tokens import item_tokens
from int2ba.training.context import TrainingContext
from tests.shops import day, frame, history_of

THROUGH = day_number(day(7))


@pytest.fixture(scope="module")
def history():
    """Each basket has two of five best sellers, and three of its customer's four favourites.

    Favourites are drawn at random, so no group of customers shares them.
    """
    random = np.random.default_rng(0)

    def basket(favourites):
        items = [*random.choice(5, 2, replace=False), *random.choice(favourites, 3, replace=False)]
        return " ".join(f"i{item}" for item in items)

    favourites = [5 + random.choice(150, 4, replace=False) for _ in range(150)]
    return history_of(
        frame(*((f"c{n}", d, basket(own)) for n, own in enumerate(favourites) for d in range(10)))
    )


@pytest.fixture(scope="module")
def targets(history):
    return Targets.of_days(history.baskets, THROUGH + 1, THROUGH + 2)


@pytest.mark.parametrize("name", ["int2ba-paper", "anam"])
def test_it_learns_each_customers_own_favourites(name, history, targets, monkeypatch):
    def ndcg(model, asked):
        return replay(model, history, asked).ndcg_at_10().mean()

    monkeypatch.setattr(sequence, "FEWEST_STEPS", 0)  # only its usual epochs
    model, best_sellers = (fitted(some, history, THROUGH) for some in (name, "popular"))
    assert ndcg(model, targets) > 1.25 * ndcg(best_sellers, targets)
    assert ndcg(model, targets) > 1.5 * ndcg(model, swapped(targets))


@pytest.mark.parametrize(("stated", "window"), [(True, 6), (False, 4)])
def test_stored_weights_keep_their_window(history, targets, tmp_path, stated, window):
    """Release 0.2.0 had a window of four, and did not write it down."""
    model, loaded = Intention2Basket(), Intention2Basket()
    model.window = window
    model.grow(item_tokens(history, THROUGH, model.kinds, 1), TrainingContext(history, THROUGH))
    model.save(tmp_path)
    if not stated:
        (tmp_path / SETTINGS).unlink()
    loaded.load(tmp_path)
    np.testing.assert_equal(*(replay(some, history, targets).ranked for some in (model, loaded)))


def test_contrasts_follow_each_visits_own_softmax_whatever_sold():
    beliefs = torch.tensor([[0.7, 0.2, 0.1], [0.3, 0.3, 0.4], [0.1, 0.1, 0.8]])
    sizes, steps = np.array([30, 0, 10]), 50
    contrasts = Contrasts(np.repeat([0, 1], [2, 40]), 3, np.random.default_rng(0))
    utility = beliefs.log().requires_grad_()
    for _ in range(steps):
        pool = contrasts.pool()
        contrasts.utilities(pool, utility[:, pool.item], sizes).sum().backward()
    # A basket's utility is a sum, so the gradient counts how often each item was drawn.
    drawn = utility.grad.numpy() / (steps * CONTRASTS)
    np.testing.assert_allclose(drawn.sum(axis=1), sizes, rtol=1e-5)
    np.testing.assert_allclose(drawn, beliefs.numpy() * sizes[:, None], rtol=0.1)


@pytest.mark.parametrize("negatives", [20, 1000])
def test_sampled_negatives_join_all_that_was_bought(history, targets, negatives):
    among = among_sampled(targets, np.arange(len(history.items)), negatives).queries.among
    lists = among.item.reshape(len(targets), min(5 + negatives, len(history.items)))
    assert (np.diff(lists) > 0).all() and len(np.unique(lists)) == len(history.items)
    assert (targets.hits(lists).sum(axis=1) == targets.sizes).all()


def test_a_swapped_history_is_anothers_and_ends_before_the_day(history, targets):
    asked = swapped(targets).queries
    assert (asked.visits.customer != targets.customer).all()
    assert (history.baskets.day[asked.visits.end - 1] == targets.day - 1).all()
