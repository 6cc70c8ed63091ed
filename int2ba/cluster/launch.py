"""Hands a job to a Ray driver in a process of its own, since Ray is set up by its environment."""

import os
import secrets
import sys
from collections.abc import Mapping
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

import torch

from int2ba.cluster.jobs import Job, Planning, raise_fault
from int2ba.errors import ClusterError, UsageError
from int2ba.models.training_job import Training
from int2ba.processes import Children
from int2ba.settings import Ray

PATIENCE = 30 * 60  # seconds; enough for a cluster to add machines


def on_ray(ray: Ray, work: Training | Planning, folder: Path, log: Path) -> None:
    """Makes `folder`. The workers must see it, and the home, at the same paths as we do."""
    if not find_spec("ray"):
        raise UsageError('ray.workers is set, but Ray is missing. Install the "ray" extra.')
    if work.device == "cuda" and not ray.address and torch.cuda.device_count() < ray.workers:
        raise UsageError(
            f"Each of the {ray.workers} Ray workers needs a GPU, and this machine has "
            f"{torch.cuda.device_count()}. Lower ray.workers, or use --device cpu."
        )
    children = Children()
    with TemporaryDirectory(prefix="r") as scratch:  # short, since it holds sockets
        job = Job(ray=ray, work=work, folder=folder, scratch=Path(scratch), patience=PATIENCE)
        command = [sys.executable, "-m", "int2ba.cluster.driver", job.model_dump_json()]
        try:
            if children.start(command, environment(ray, Path(scratch)), log).wait():
                raise_fault(folder)
                raise ClusterError(f"The work on Ray was stopped. See {log}.")
        finally:
            children.stop()


def environment(ray: Ray, scratch: Path) -> Mapping[str, str]:
    """A Ray that we start stays on loopback, asks for a token, and calls nobody."""
    shared = {"RAY_USAGE_STATS_ENABLED": "0", "PYTHONPATH": os.pathsep.join(_import_path())}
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


def _import_path() -> list[str]:
    """With another HOME and folder, Python would miss a `pip install --user` or a checkout."""
    return [str(Path(place).absolute()) for place in sys.path]
