"""The published models' parts against plain transcriptions of the papers' equations."""

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch import cat, sigmoid, tanh

from int2ba.data.days import day_number
from int2ba.data.lists import ItemLists
from int2ba.data.queries import Queries
from int2ba.models.baselines.tifu import TifuKnn
from int2ba.models.intentions import CoupledIntentionUnit
from int2ba.models.papers import anam, intention2basket
from int2ba.models.papers.beam import beam_search, plan_baskets
from int2ba.models.papers.sequence import listed
from tests.shops import day, frame, history_of

# Two visits: one with baskets {1, 2}, {3} and {2, 4, 5}, and one with only {5, 1}.
CONTEXTS = [[[1, 2], [3], [2, 4, 5]], [[5, 1]]]
BAGS = ItemLists(np.array([0, 2, 3, 6, 6, 6, 8]), np.array([1, 2, 3, 2, 4, 5, 5, 1]))
REAL = np.array([[True, True, True], [False, False, True]])


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)
    with torch.no_grad():
        yield


def coupled_step(unit, states, actions):
    """Intention2Basket, eqs. 3 to 9, one intention at a time."""
    from_r, from_z, from_o = unit.from_action.weight.chunk(3)
    b_r, b_z, b_o = unit.from_action.bias.chunk(3)
    w_r, w_z = (
        cat(pair, 1) for pair in zip(unit.from_state.weight.chunk(2), (from_r, from_z), strict=True)
    )
    w_o = cat([unit.candidate.weight, from_o], 1)
    beta = torch.stack([unit.attention.weight[0] @ h for h in states]).softmax(0)
    following = []
    for k, (h, a) in enumerate(zip(states, actions, strict=True)):
        r, z = sigmoid(w_r @ cat([h, a]) + b_r), sigmoid(w_z @ cat([h, a]) + b_z)
        compound = sum((beta[n] * states[n] for n in range(len(states)) if n != k), 0 * h)
        gamma = sigmoid(
            unit.influence_of_others.weight @ compound + unit.influence_of_action.weight @ a
        )
        candidate = tanh(w_o @ cat([r * h, gamma * compound, a]) + b_o)
        following.append(z * h + (1 - z) * candidate)
    return following


@pytest.mark.parametrize("intentions", [1, 3])
def test_intention2basket(intentions):
    net = intention2basket.Network(5, intentions, coupled=True)
    items = net.tokens * 3

    def action(basket, k):  # eqs. 1 and 2
        alpha = {i: (net.recognizer.filter.weight @ items[i] / 0.01).softmax(0) for i in basket}
        return sum(alpha[i][k] * items[i] for i in basket)

    for ours, context in zip(net(net.actions(items, BAGS), REAL), CONTEXTS, strict=True):
        states = [torch.zeros(100)] * intentions
        for basket in context:
            states = coupled_step(net.unit, states, [action(basket, k) for k in range(intentions)])
        torch.testing.assert_close(ours, cat(states))  # eq. 10
        utility = cat([action([2, 3], k) for k in range(intentions)]) @ cat(states)  # eq. 12
        torch.testing.assert_close((net.recognizer.split(items[[2, 3]]) @ ours).sum(), utility)


def test_an_uncoupled_unit_is_a_gru():
    unit, h, a = (
        CoupledIntentionUnit(4, 4, coupled=False),
        torch.randn(2, 3, 4),
        torch.randn(2, 3, 4),
    )
    from_r, from_z, from_o = unit.from_action(a).chunk(3, dim=-1)
    u_r, u_z = unit.from_state.weight.chunk(2)
    r, z = sigmoid(from_r + h @ u_r.T), sigmoid(from_z + h @ u_z.T)
    expected = z * h + (1 - z) * tanh(from_o + (r * h) @ unit.candidate.weight.T)
    torch.testing.assert_close(unit(unit.prepare(a), h), expected)


@pytest.mark.parametrize("name", ["anam", "nam", "dream"])
def test_anam(name):
    net = anam.Network(9, attentive=name != "dream")
    rows = torch.tensor([[1, 6], [1, 6], [2, 6], [3, 7], [4, 7], [5, 0]])[:, : 1 + (name == "anam")]
    users = torch.tensor([8, 9] if name != "dream" else [0, 0])

    def vector(n):  # eqs. 1 to 5
        item, *category = rows[n].tolist()
        v = net.tokens[item] * (1 + net.attention_tokens[item] if name != "dream" else 1)
        for c in filter(None, category):
            v = v * ((1 + net.tokens[c]) * (1 + net.attention_tokens[c]))
        return v

    for ours, context, user in zip(net(rows, BAGS, REAL, users), CONTEXTS, users, strict=True):
        states, _ = net.lstm(torch.stack([sum(map(vector, basket)) for basket in context]))
        torch.testing.assert_close(ours, states[-1] * (1 + net.tokens[user] if user else 1))


def test_anams_loss():
    logits, y = torch.randn(2, 6), torch.tensor([[1.0, 0, 0, 1, 0, 0], [0, 0, 1, 0, 0, 0]])
    p = logits.exp() / logits.exp().sum(dim=1, keepdim=True)  # eq. 7
    expected = (-500 * y * p.log() - (1 - y) * (1 - p).log()).sum() / 2  # eq. 8
    torch.testing.assert_close(anam.weighted_cross_entropy(logits, *y.nonzero().T), expected)


def literal_search(utility, pool, size):
    def best(baskets):
        return sorted(baskets, key=lambda basket: -sum(float(utility[i]) for i in basket))[:size]

    beams = best({frozenset([item]) for item in range(len(utility))})
    for _ in range(size - 1):
        beams = best({beam | {item} for beam in beams for item in pool if item not in beam})
    return beams[0]


@given(st.integers(0, 10_000), st.integers(1, 6), st.integers(6, 30))
def test_the_planner_equals_the_literal_beam_search(seed, size, reach):
    random = np.random.default_rng(seed)
    utility, pool = random.normal(size=30).astype(np.float32), random.permutation(30)[:reach]
    expected = literal_search(utility, pool.tolist(), size)
    assert set(plan_baskets(utility[None], np.tile(pool, 2)[None], size)[0]) == expected
    assert set(beam_search(utility, np.argsort(-utility)[:size], pool)) == expected


def test_the_searched_basket_ranks_above_better_items_that_it_could_not_reach():
    scores = listed(torch.tensor([[5.0, 4, 3, 2]]), np.arange(4), first=np.array([[0, 3]]))
    assert scores.item[:2].tolist() == [0, 3]


def test_tifu_knn():
    history = history_of(
        frame(
            ("a", 0, "x"),
            ("a", 1, "y"),
            ("a", 2, "x"),
            ("a", 3, "x z"),
            ("b", 0, "x w"),
            ("c", 0, "v"),
        )
    )
    model, visits = TifuKnn(), history.baskets.next_visits(np.array([0]))
    model.groups, model.neighbours = 2, 1
    scores = model.scorer(history, day_number(day(4)), np.ones(5, bool))(
        Queries(history.baskets, visits, np.full(len(visits.first), day_number(day(4))))
    )
    own = {"x": (0.7 * 0.9 + 0.9 + 1) / 4, "y": 0.7 / 4, "z": 1 / 4}
    expected = {"x": 0.7 * own["x"] + 0.3, "w": 0.3, "y": 0.7 * own["y"], "z": 0.7 * own["z"]}
    found = dict(
        zip(history.items.ids.take(scores.item).to_pylist(), np.exp(scores.score), strict=True)
    )
    assert found == pytest.approx(expected, abs=1e-6)
