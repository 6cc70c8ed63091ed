"""The GPU tests, then the default model's training and planning on the CPU and on the GPU.

    python -m benchmarks.gpu

It needs only torch, numpy, numba, scipy, pandas, pyarrow, safetensors and pytest.
"""

import argparse
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import torch

from benchmarks.synthetic import synthetic_history
from benchmarks.tables import print_table
from int2ba.data.history import History
from int2ba.data.targets import Targets
from int2ba.evaluation.replay import replay
from int2ba.models.default.model import Int2Ba
from int2ba.planning.calibration import Calibration
from int2ba.planning.planner import BasketPlanner
from int2ba.training.context import TrainingContext

TESTS = Path(__file__).parents[1] / "tests" / "gpu"
JUDGED_DAYS = 3


def measure(history: History, device: torch.device) -> list[object]:
    last, everyone = int(history.baskets.day.max()), np.arange(len(history.customers))
    model, started = Int2Ba(device), time.perf_counter()
    model.fit(TrainingContext(history, last - JUDGED_DAYS))  # its last check waits for the device
    training, planning = time.perf_counter() - started, []
    for _ in range(3):
        started = time.perf_counter()
        for _ in BasketPlanner(history, last + 1, model, Calibration()).plan_customers(everyone):
            pass
        planning.append(time.perf_counter() - started)
    judged = replay(model, history, Targets.of_days(history.baskets, last - JUDGED_DAYS + 1, last))
    on_gpu = device.type == "cuda"
    return [
        torch.cuda.get_device_name() if on_gpu else f"CPU, {torch.get_num_threads()} threads",
        f"{training:.1f}",
        f"{len(everyone) / np.median(planning):,.0f}",
        float(judged.ndcg_at_10().mean()),
        f"{torch.cuda.max_memory_allocated() / 1e9:.1f}" if on_gpu else "",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--customers", type=int, default=200_000)
    customers = parser.parse_args().customers
    tests = subprocess.run([sys.executable, "-m", "pytest", "-q", "--confcutdir", TESTS, TESTS])
    devices = [torch.device("cpu"), *[torch.device("cuda")] * torch.cuda.is_available()]
    for device in devices:  # so that compiling is not timed
        measure(synthetic_history(500, 300), device)
    history = synthetic_history(customers, max(customers // 10, 300))
    header = ["Device", "Training s", "Customers planned a second", "NDCG@10", "GPU peak GB"]
    print_table(header, (measure(history, device) for device in devices))
    if len(devices) == 1:
        sys.exit("PyTorch finds no GPU, so nothing was tested or measured on one.")
    sys.exit(tests.returncode)


if __name__ == "__main__":
    main()
