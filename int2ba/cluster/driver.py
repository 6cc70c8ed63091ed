"""The process that joins or starts Ray and does one job. Only `launch` may run it."""

import os
import pickle
import socket
import sys
from pathlib import Path

import ray

from int2ba.cluster.jobs import Job, Sharded, needs_gpu, noting_faults
from int2ba.cluster.sharding import carry_out
from int2ba.errors import ClusterError, Int2BaError
from int2ba.garbage import collect_seldom

OBJECT_MEMORY = 300 << 20  # bytes for each worker; only a few shards pass through it at once


def start(job: Job, unanswered: socket.socket) -> None:
    if job.ray.address:
        ray.init(job.ray.address)
    else:
        # Ray Train sends the token to the dashboard's port even with no dashboard. Anyone could
        # listen there, so it is given a port that we hold and never open.
        unanswered.bind(("127.0.0.1", 0))
        os.environ["RAY_API_SERVER_ADDRESS"] = f"http://127.0.0.1:{unanswered.getsockname()[1]}"
        ray.init(
            address="local",
            num_cpus=job.ray.workers,
            include_dashboard=False,
            object_store_memory=OBJECT_MEMORY * job.ray.workers,
            _node_ip_address="127.0.0.1",
            _temp_dir=str(job.scratch),
        )


def wait_for_room(job: Job) -> None:
    """Ray itself would wait for ever, and the run would keep later nights out of the home.

    Shards go on with the workers that there are. Training needs its whole group.
    """
    workers = 1 if isinstance(job.work, Sharded) else job.ray.workers
    each = {"CPU": 1.0} | ({"GPU": 1.0} if needs_gpu(job.work) else {})
    room = ray.util.placement_group([each] * workers)
    found = room.wait(job.patience)
    ray.util.remove_placement_group(room)
    if not found:
        who = f"{workers} workers, each" if workers > 1 else "a worker"
        raise ClusterError(
            f"Ray has had no room for {who} with one {' and one '.join(each)}, for "
            f"{job.patience / 60:.0f} minutes.{' Lower ray.workers.' * (workers > 1)}"
        )


def main(job: Job) -> None:
    with noting_faults(job.target), socket.socket() as unanswered:
        try:
            start(job, unanswered)
            wait_for_room(job)
            if isinstance(job.work, Sharded):
                carry_out(job, job.work)
            else:
                from int2ba.cluster.training import train

                train(job.work, job.ray.workers, job.target)
        except Int2BaError:
            raise
        except Exception as error:
            cause = (str(error).strip() or repr(error)).splitlines()[-1][:500]
            raise ClusterError(
                f"The work on Ray failed. {cause} See ray.log in the home."
            ) from error
        finally:
            ray.shutdown()


if __name__ == "__main__":
    collect_seldom()
    main(pickle.loads(Path(sys.argv[1]).read_bytes()))
