import pytest
import torch

from int2ba.data.days import day_number
from int2ba.errors import UsageError
from int2ba.training import policy, sampler
from int2ba.training.context import TrainingContext
from int2ba.training.process_group import ProcessGroup
from tests.shops import day

FIRST = day_number(day(0))


@pytest.mark.parametrize(
    ("through", "seen", "asked", "lost", "mode"),
    [
        (90, None, "auto", False, "full"),
        (10, None, "full", False, "none"),  # too few baskets
        (90, None, "none", False, "none"),
        (90, (89, 63), "auto", False, "finetune"),
        (90, (89, 62), "auto", False, "full"),
        (90, (89, 62), "finetune", True, "finetune"),
        (90, (89, 80), "auto", True, "full"),
        (90, (90, 80), "auto", False, "none"),  # no new day
        (90, (90, 80), "full", False, "full"),
    ],
)
def test_when_to_train(history, through, seen, asked, lost, mode):
    live = seen and policy.Seen(FIRST + seen[0], FIRST + seen[1])
    decision = policy.decide(history, FIRST + through, 1000, live, asked, lost)
    assert (decision.mode, bool(decision.why_not)) == (mode, mode == "none")


def test_fine_tuning_needs_weights(history):
    with pytest.raises(UsageError, match="no live model"):
        policy.decide(history, FIRST + 90, 1000, None, "finetune")


def test_no_day_that_the_weights_have_seen_is_held_out(history):
    usual = policy.last_day_to_learn(history, FIRST + 100, None)
    assert usual < FIRST + 98
    assert policy.last_day_to_learn(history, FIRST + 100, policy.Seen(usual + 2, 0)) == usual + 2


def test_samples_and_batches_grow_together_as_far_as_the_shop_allows(history, monkeypatch):
    monkeypatch.setattr(sampler, "FULL_SAMPLE", 1000)
    contexts = (TrainingContext(history, FIRST + 99, group=ProcessGroup(0, n)) for n in (1, 2, 50))
    samplers = [sampler.Sampler(context, torch.device("cpu")) for context in contexts]
    assert [len(one.recent(500)) for one in samplers] == [500, 1000, 1500]
    assert [one.batch_size(100) * one.context.group.size for one in samplers] == [100, 200, 300]
