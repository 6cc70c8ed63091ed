"""Training and planning when the device runs out of memory, or a group shares the work."""

import copy

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch import nn

from int2ba.data.days import day_number
from int2ba.errors import TrainingError
from int2ba.models.baselines.counting import Trend
from int2ba.planning.calibration import Calibration
from int2ba.planning.planner import BasketPlanner
from int2ba.store.home import Home
from int2ba.store.release import Release
from int2ba.training.loop import train_loop
from int2ba.training.process_group import ProcessGroup
from tests.shops import day

BATCHES = [np.arange(11), np.arange(5, 30), np.arange(3)]


def squared(net, room=100):
    def loss(batch):
        if len(batch) > room:
            raise torch.OutOfMemoryError
        return net(torch.from_numpy(batch)).square().mean()

    return loss


def network(sparse=False):
    torch.manual_seed(0)
    return nn.Sequential(nn.Embedding(30, 4, sparse=sparse), nn.Linear(4, 1))


@pytest.mark.parametrize("room", [100, 4, 1])
def test_the_steps_are_torchs_adamw_however_little_fits(room):
    ours, theirs = network(), network()
    train_loop(ours, squared(ours, room), BATCHES, [0.1] * 3, decay=0.05)
    optimiser = torch.optim.AdamW(theirs.parameters(), 0.1, weight_decay=0.05)
    for batch in BATCHES:
        optimiser.zero_grad()
        squared(theirs)(batch).backward()
        optimiser.step()
    torch.testing.assert_close(ours.state_dict(), theirs.state_dict())


def test_a_sparse_table_moves_only_in_the_batchs_rows():
    sparse, dense = network(sparse=True), network()
    train_loop(dense, squared(dense), BATCHES[:1], [0.1])
    first = copy.deepcopy(dense[0].weight)
    train_loop(sparse, squared(sparse), [BATCHES[0], np.arange(3)], [0.1] * 2)
    torch.testing.assert_close(sparse[0].weight[3:], first[3:])
    assert (sparse[0].weight[:3] != first[:3]).all()


def test_a_device_with_no_room_at_all_is_named():
    net = network()
    with pytest.raises(TrainingError, match="device to cpu"):
        train_loop(net, squared(net, room=0), BATCHES, [0.1] * 3)


def test_planning_in_smaller_pieces_gives_the_same_plans(history):
    class Cramped(Trend):
        def scorer(self, *arguments):
            def score(queries):
                if len(queries) > 30:
                    raise torch.OutOfMemoryError
                return roomy(queries)

            roomy = super().scorer(*arguments)
            return score

    def plans(model):
        planner = BasketPlanner(history, day_number(day(100)), model, Calibration())
        return list(planner.plan_customers(np.arange(7, 300)))

    np.testing.assert_equal(plans(Cramped()), plans(Trend()))


def test_the_plans_do_not_depend_on_the_number_of_cores(first_night):
    home, usual = Home(first_night), torch.get_num_threads()

    def plans(cores):
        torch.set_num_threads(cores)
        return list(
            Release(home, home.published()).planner().plan_customers(np.arange(400).repeat(5))
        )

    try:
        np.testing.assert_equal(plans(3), plans(1))
    finally:
        torch.set_num_threads(usual)


@given(st.integers(0, 40), st.integers(1, 7))
def test_a_groups_shares_are_equally_long_and_cover_everything(count, size):
    shares = [ProcessGroup(rank, size).share(np.arange(count)) for rank in range(size)]
    assert {len(share) for share in shares} == {-(-count // size)}
    assert set(np.concatenate(shares)) == set(range(count))
