"""Training on Ray Train: each worker takes its share of every batch, and gradients are averaged."""

import uuid
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from ray import train as ray_train
from ray.train.backend import Backend
from ray.train.collective import broadcast_from_rank_zero
from ray.train.torch import TorchConfig, TorchTrainer
from torch import distributed

from int2ba.cluster.jobs import noting_faults
from int2ba.models.training_job import Training
from int2ba.models.versions import save_version
from int2ba.training.process_group import ProcessGroup

RESTARTS = 2  # after a worker is lost; training then begins again, and ends with the same weights


class MeetingByFile(TorchConfig):
    """The workers set up their own group: Ray's way opens a port on every interface."""

    @property
    def backend_cls(self) -> type[Backend]:
        return Backend


def _work(config: dict[str, Any]) -> None:
    work, context = config["work"], ray_train.get_context()
    group = ProcessGroup(context.get_world_rank(), context.get_world_size())
    meeting = config["storage"] / broadcast_from_rank_zero(uuid.uuid4().hex)
    backend = "nccl" if work.device == "cuda" else "gloo"
    store = distributed.FileStore(str(meeting), group.size)
    distributed.init_process_group(backend, store=store, rank=group.rank, world_size=group.size)
    with noting_faults(config["folder"]):
        model = work.carry_out(group)
    distributed.destroy_process_group()
    with TemporaryDirectory() as scratch:
        folder = Path(scratch) / "version"
        if group.rank == 0:
            save_version(model, work.manifest, folder)
        ray_train.report({}, None if group.rank else ray_train.Checkpoint.from_directory(folder))


def train(work: Training, workers: int, folder: Path) -> None:
    storage = folder.with_name("ray")
    storage.mkdir()
    result = TorchTrainer(
        _work,
        train_loop_config={"work": work, "storage": storage, "folder": folder},
        torch_config=MeetingByFile(),
        scaling_config=ray_train.ScalingConfig(num_workers=workers, use_gpu=work.device == "cuda"),
        run_config=ray_train.RunConfig(
            storage_path=str(storage), failure_config=ray_train.FailureConfig(RESTARTS)
        ),
    ).fit()
    assert result.checkpoint is not None
    result.checkpoint.to_directory(folder)
