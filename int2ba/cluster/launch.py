"""Hands a job to a Ray driver in a process of its own, since Ray is set up by its environment."""

import os
import pickle
import secrets
import sys
from collections.abc import Mapping
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

from int2ba.cluster.jobs import Job, Work, needs_gpu, raise_fault
from int2ba.errors import ClusterError, UsageError
from int2ba.processes import Children, import_path
from int2ba.settings import Ray

PATIENCE = 30 * 60  # seconds; enough for a cluster to add machines


def on_ray(ray: Ray, work: Work, target: Path, log: Path) -> None:
    """Makes `target`. The workers must see it, and the home, at the same paths as we do."""
    if not find_spec("ray"):
        raise UsageError('ray.workers is set, but Ray is missing. Install the "ray" extra.')
    if needs_gpu(work) and not ray.address:
        _require_gpus(ray.workers)
    children = Children()
    with TemporaryDirectory(prefix="r") as scratch:  # private, and short, since it holds sockets
        job = Path(scratch, "job")
        job.write_bytes(pickle.dumps(Job(ray, work, target, Path(scratch), PATIENCE)))
        command = [sys.executable, "-m", "int2ba.cluster.driver", str(job)]
        try:
            if children.start(command, environment(ray, Path(scratch)), log).wait():
                raise_fault(target)
                raise ClusterError(f"The work on Ray was stopped. See {log}.")
        finally:
            children.stop()


def _require_gpus(workers: int) -> None:
    import torch

    if torch.cuda.device_count() < workers:
        raise UsageError(
            f"Each of the {workers} Ray workers needs a GPU, and this machine has "
            f"{torch.cuda.device_count()}. Lower ray.workers, or use --device cpu."
        )


def environment(ray: Ray, scratch: Path) -> Mapping[str, str]:
    """A Ray that we start stays on loopback, asks for a token, and calls nobody."""
    shared = {"RAY_USAGE_STATS_ENABLED": "0", "PYTHONPATH": import_path()}
    if ray.address:
        return os.environ | shared
    # Without this file, Ray asks the cloud providers' metadata addresses where it is running.
    (scratch / "ray_bootstrap_config.yaml").write_text("{}")
    inherited = {name: text for name, text in os.environ.items() if not name.startswith("RAY_")}
    private = {
        "HOME": str(scratch),
        "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # or Linux, too, takes the outward address
        "RAY_AUTH_MODE": "token",
        "RAY_AUTH_TOKEN": secrets.token_hex(32),
        "no_proxy": "*",  # a proxy must not be handed the token
        "GLOO_SOCKET_IFNAME": "lo",
        "NCCL_SOCKET_IFNAME": "lo",
    }
    return inherited | shared | private
