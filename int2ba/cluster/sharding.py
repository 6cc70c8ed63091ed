"""Runs a stage's shards as Ray tasks. Only the driver writes, so a task that dies or is tried again
leaves nothing behind."""

import uuid
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import ray

from int2ba.cluster.jobs import Grouping, Job, Planning, Sharded, needs_gpu, noting_faults
from int2ba.compute.blocks import Spread
from int2ba.compute.storage import unload_mapped
from int2ba.errors import ClusterError
from int2ba.store.home import Home, RunFolder

RETRIES = 3  # of a shard whose worker or machine is lost
AHEAD = 4  # shards for each worker that may be done before an earlier one is

Worker = Callable[[Any], Any]
Leader = Callable[[Path, Spread], None]

_workers: dict[str, Worker] = {}  # this process's, for the latest job


def _roles(work: Sharded) -> tuple[Callable[[], Worker], Leader]:
    """The same code as in one process, imported late since each kind needs other libraries."""
    if isinstance(work, Grouping):
        from int2ba.database import connect
        from int2ba.ingest.history import Grouper, group_baskets
        from int2ba.ingest.kept.file import attach

        attach(db := connect(work.database, read_only=True), work.lines, read_only=True)
        db.execute("set threads = 1")
        return partial(Grouper, db), partial(group_baskets, db)
    home = Home(work.home)
    if isinstance(work, Planning):
        from int2ba.operations.batch import BlockPlanner, plan_everyone
        from int2ba.store.release import Release

        release = Release(home, work.run, work.device, outlook=work.outlook)
        return (
            partial(BlockPlanner, release),
            lambda plans, spread: plan_everyone(release, RunFolder(plans.parent), spread),
        )
    from int2ba.store.plan_tables import RowMaker, begin_results

    folder = home.folder(run := home.run(work.run_id))
    return partial(RowMaker, folder), lambda file, spread: begin_results(file, folder, run, spread)


def do_shard(key: str, work: Sharded, target: Path, shard: Any) -> Any:
    with noting_faults(target):
        if key not in _workers:
            _workers.clear()
            _workers[key] = _roles(work)[0]()
        unload_mapped()
        return _workers[key](shard)


def carry_out(job: Job, work: Sharded) -> None:
    # With a GPU, Ray would otherwise start a new process for each task.
    task = ray.remote(max_retries=RETRIES, max_calls=0, num_gpus=int(needs_gpu(work)))(do_shard)
    start, workers = partial(task.remote, uuid.uuid4().hex, work, job.target), job.ray.workers

    def spread(shards: Iterable[Any]) -> Iterator[Any]:
        waiting = deque(shards)
        running: list[Any] = []
        started: deque[Any] = deque()
        while waiting or started:
            while waiting and len(running) < workers and len(started) < AHEAD * workers:
                started.append(start(waiting.popleft()))
                running.append(started[-1])
            done, running = ray.wait(running, timeout=job.patience)
            if not done:
                raise ClusterError(
                    f"No worker has finished a shard for {job.patience / 60:.0f} minutes."
                )
            while started and started[0] not in running:
                yield ray.get(started.popleft())

    _roles(work)[1](job.target, spread)
