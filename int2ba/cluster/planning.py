"""Planning on Ray Data: workers map the history, and each plans shards of the customers."""

from pathlib import Path
from typing import Any

import numpy as np
import ray.data

from int2ba.cluster.jobs import Planning, noting_faults
from int2ba.compute.blocks import blocks
from int2ba.planning.plans import Plans
from int2ba.store.home import Home, RunFolder
from int2ba.store.plans import BLOCKS_IN_A_PART, save_plans
from int2ba.store.release import Release

SHARDS_FOR_EACH_WORKER = 4  # at least, so that a lost one costs little


def _release(work: Planning) -> Release:
    home = Home(work.home)
    return Release(home, home.run(work.run_id), work.device)


class ShardPlanner:
    def __init__(self, work: Planning, name: str | None, folder: Path) -> None:
        self._planner, self._folder = _release(work).planner(name), folder

    def __call__(self, shard: dict[str, Any]) -> dict[str, Any]:
        customers = np.arange(shard["first"][0], shard["end"][0])
        with noting_faults(self._folder):
            return Plans.joined(self._planner.plan_customers(customers))._asdict()


def plan(work: Planning, workers: int, folder: Path) -> None:
    """Only the driver writes, so a worker that dies or is tried again leaves nothing behind."""
    release = _release(work)
    customers = len(release.history.customers)
    block = release.model.block(customers)
    # A shard is whole blocks, so every sum is formed as in one process and the plans are equal.
    wanted = -(-customers // (block * workers * SHARDS_FOR_EACH_WORKER))
    size = block * min(wanted, BLOCKS_IN_A_PART)
    shards = [{"first": rows.start, "end": rows.stop} for rows in blocks(customers, size)]

    context = ray.data.DataContext.get_current()
    context.execution_options.preserve_order = True
    context.enable_progress_bars = False
    for name in release.basket_lists():
        planned = ray.data.from_items(shards, override_num_blocks=len(shards)).map_batches(
            ShardPlanner,
            batch_size=1,
            compute=ray.data.ActorPoolStrategy(size=min(workers, len(shards))),
            fn_constructor_args=(work, name, folder),
            num_cpus=1,
            num_gpus=int(work.device == "cuda"),
        )
        parts = (Plans(**part) for part in planned.iter_batches(batch_size=None))
        save_plans(RunFolder(folder.parent).plans_of(name), parts, blocks_in_a_part=1)
