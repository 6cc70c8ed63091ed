"""What can be checked of the Compose file without a Docker engine."""

import json
import os
import shutil
import subprocess

import pytest

from int2ba.shipped import SHIPPED
from tests.programs import lacking


@pytest.fixture
def compose(tmp_path):
    plugins = "/usr/libexec/docker/cli-plugins"
    program = shutil.which("docker-compose", path=f"{os.environ['PATH']}:{plugins}")
    program = program or lacking("Docker Compose")
    shutil.copytree(SHIPPED / "docker", "docker", ignore=shutil.ignore_patterns(".env"))
    files = ["-f", "docker/compose.yaml", "-f", "docker/compose.cuda.yaml"]
    command = [program, *files, "config", "--format", "json"]
    return lambda: subprocess.run(command, capture_output=True, text=True)


def test_there_are_no_default_secrets(compose):
    assert "run docker/make-env.sh first" in compose().stderr


def test_services_are_checked_and_reachable_from_this_machine_only(compose, tmp_path):
    (tmp_path / "int2ba.toml").touch()
    subprocess.run(["sh", "docker/make-env.sh", ".", "state"], check=True)
    assert (tmp_path / "docker/.env").stat().st_mode & 0o077 == 0
    services = json.loads(compose().stdout)["services"]
    ports = [(p["host_ip"], p["target"]) for s in services.values() for p in s.get("ports", [])]
    assert sorted(ports) == [("127.0.0.1", 8080), ("127.0.0.1", 8090)]
    assert [name for name, s in services.items() if "healthcheck" not in s] == ["migrate"]
    built = [s["image"] for s in services.values() if "build" in s]
    assert sorted(built) == ["int2ba", "int2ba:cuda"]
    assert services["scheduler"]["build"]["args"] == {"TORCH": "cuda"}
