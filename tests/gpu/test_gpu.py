"""These need only torch, numpy, numba, scipy, pyarrow, safetensors and pytest.

Without the rest installed, run: python -m pytest --confcutdir tests/gpu tests/gpu
"""

import numpy as np
import pytest
import torch

from benchmarks.synthetic import synthetic_shop
from int2ba.core.devices import choose_device
from int2ba.core.history import History
from int2ba.core.replay import replay
from int2ba.models.learning import Lesson
from int2ba.models.registry import LEARNERS, Manifest, load_learner, save_model

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="no GPU")
CPU, GPU = torch.device("cpu"), torch.device("cuda")


@pytest.fixture(scope="module")
def known():
    transactions, items = synthetic_shop(customers=2000, items=1000)
    lines = transactions.rename_columns({"purchased_at": "day"})
    return History.from_tables(lines.group_by(["user_id", "day", "item_id"]).aggregate([]), items)


def judged(model, known):
    last = int(known.baskets.day.max())
    return replay(model, known, known.baskets.returning(last - 13, last))


def trained(name, device, known):
    model = LEARNERS[name](device)
    model.fit(Lesson(known, int(known.baskets.day.max()) - 14))
    return model


def test_auto_takes_the_gpu():
    assert choose_device("auto").type == "cuda"


@pytest.mark.parametrize("name", LEARNERS)
def test_the_gpu_agrees_with_the_cpu(name, known, tmp_path):
    model = trained(name, GPU, known)
    save_model(model, Manifest(name, "", "", None, 0), tmp_path / "version")
    on_gpu, on_cpu = judged(model, known), judged(load_learner(tmp_path / "version", CPU), known)
    np.testing.assert_allclose(on_gpu.ranked.score, on_cpu.ranked.score, atol=0.02)
    assert (on_gpu.ranked.item == on_cpu.ranked.item).mean() > 0.98

    trained_on_cpu = judged(trained(name, CPU, known), known)
    assert on_gpu.ndcg_at_10().mean() == pytest.approx(trained_on_cpu.ndcg_at_10().mean(), rel=0.05)
