"""These need none of the job's libraries. `python -m benchmarks.gpu` runs them."""

from copy import deepcopy

import numpy as np
import pytest
import torch

from benchmarks.synthetic import synthetic_history
from int2ba.compute.devices import choose_device
from int2ba.data.targets import Targets
from int2ba.evaluation.replay import replay
from int2ba.models.default.head import Examples, Head, chance_loss, ranking_loss, train_head
from int2ba.models.interface import Learner
from int2ba.models.manifest import Manifest
from int2ba.models.registry import BUILT_IN, model_class
from int2ba.models.versions import load_learner, save_version
from int2ba.training.context import TrainingContext
from int2ba.training.loop import train_loop
from int2ba.training.sampler import Sampler

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="no GPU")
LEARNERS = [name for name in BUILT_IN if issubclass(model_class(name), Learner)]
CPU, GPU = torch.device("cpu"), torch.device("cuda")


@pytest.fixture(scope="module")
def known():
    return synthetic_history(customers=2000, items=1000)


def judged(model, known):
    last = int(known.baskets.day.max())
    return replay(model, known, Targets.of_days(known.baskets, last - 13, last))


def trained(name, device, known):
    model = model_class(name)(device)
    model.fit(TrainingContext(known, int(known.baskets.day.max()) - 14))
    return model


def test_auto_takes_the_gpu():
    assert choose_device("auto").type == "cuda"


@pytest.mark.parametrize("name", LEARNERS)
def test_the_gpu_agrees_with_the_cpu(name, known, tmp_path):
    model = trained(name, GPU, known)
    save_version(model, Manifest(name, "", "", None, 0), tmp_path / "version")
    on_gpu, on_cpu = judged(model, known), judged(load_learner(tmp_path / "version", CPU), known)
    np.testing.assert_allclose(on_gpu.ranked.score, on_cpu.ranked.score, atol=0.1)  # bfloat16
    assert on_gpu.ndcg_at_10().mean() == pytest.approx(on_cpu.ndcg_at_10().mean(), rel=0.01)

    trained_on_cpu = judged(trained(name, CPU, known), known)
    assert on_gpu.ndcg_at_10().mean() == pytest.approx(trained_on_cpu.ndcg_at_10().mean(), rel=0.05)


@pytest.mark.parametrize("loss", [ranking_loss, chance_loss])
def test_replayed_steps_learn_what_launched_ones_do(loss, known):
    """Examples that stay on the host are not replayed. Batches differ in baskets and in rows."""
    random = np.random.default_rng(0)
    start = np.append(0, random.integers(1, 30, 1001).cumsum())
    features = torch.from_numpy(random.normal(size=(start[-1], 6))).half()
    bought = (features[:, 0] * features[:, 1] > 1).numpy()
    stands_for = np.where(bought, 1, 4).astype(np.float32)
    on_host = Examples(start, random.integers(1, 9, 1001), features, bought, stands_for)
    on_device, untrained, scores = Examples.joined([on_host], GPU), Head(6).to(GPU), []
    assert on_device.features.is_cuda
    for examples in (on_host, on_device):
        head = deepcopy(untrained)
        train_head(head, examples, Sampler(TrainingContext(known, 0), GPU), 10, 0.01, loss)
        scores.append(head(on_device.features).detach())
    learned = (scores[0] - untrained(on_device.features).detach()).abs().mean()
    assert (scores[0] - scores[1]).abs().mean() < 0.02 * learned


def test_a_batch_that_cannot_fit_goes_in_pieces():
    net, sizes = torch.nn.Linear(1, 1).to(GPU), []
    for_each_row = torch.cuda.mem_get_info()[1] // 40

    def loss(batch):
        torch.empty(len(batch) * for_each_row, dtype=torch.uint8, device=GPU)
        sizes.append(len(batch))
        return net(torch.from_numpy(batch).to(GPU).float()[:, None]).square().mean()

    train_loop(net, loss, [np.arange(64)], [0.1])
    torch.cuda.empty_cache()
    assert sum(sizes) == 64 and max(sizes) <= 32
