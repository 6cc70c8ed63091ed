"""The process that joins or starts Ray and does one job. Only `launch` may run it."""

import os
import socket
import sys

import ray

from int2ba.cluster.jobs import Job, Planning
from int2ba.cluster.planning import plan
from int2ba.cluster.training import train

OBJECT_MEMORY = 150 << 20  # bytes for each worker; only a few shards of plans pass through it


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


def main(job: Job) -> None:
    unanswered = socket.socket()
    try:
        start(job, unanswered)
        if isinstance(job.work, Planning):
            plan(job.work, job.ray.workers, job.folder)
        else:
            train(job.work, job.ray.workers, job.folder)
    except Exception as error:
        job.fault.write_text((str(error).strip() or repr(error)).splitlines()[-1][:500], "utf-8")
        raise
    finally:
        ray.shutdown()
        unanswered.close()


if __name__ == "__main__":
    main(Job.model_validate_json(sys.argv[1]))
