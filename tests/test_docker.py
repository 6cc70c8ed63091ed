"""What can be checked of the Compose file without a Docker engine."""

import json
import shutil
import subprocess

import pytest

from int2ba.shipped import SHIPPED


@pytest.fixture
def compose(tmp_path):
    program = shutil.which("docker-compose") or pytest.skip("no docker-compose on the PATH")
    shutil.copytree(SHIPPED / "docker", "docker", ignore=shutil.ignore_patterns(".env"))
    files = ["-f", "docker/compose.yaml", "-f", "docker/compose.cuda.yaml"]
    command = [program, *files, "config", "--format", "json"]
    return lambda: subprocess.run(command, capture_output=True, text=True)


def test_there_are_no_default_secrets(compose):
    assert "run docker/make-env.sh first" in compose().stderr


def test_services_are_checked_and_reachable_from_this_machine_only(compose, tmp_path):
    (tmp_path / "int2ba.toml").touch()
    subprocess.run(["sh", "docker/make-env.sh", "."], check=True)
    assert (tmp_path / "docker/.env").stat().st_mode & 0o077 == 0
    services = json.loads(compose().stdout)["services"]
    ports = [(p["host_ip"], p["target"]) for s in services.values() for p in s.get("ports", [])]
    assert sorted(ports) == [("127.0.0.1", 8080), ("127.0.0.1", 8090)]
    assert [name for name, s in services.items() if "healthcheck" not in s] == ["migrate"]
    assert services["scheduler"]["build"]["args"] == {"TORCH": "cuda"}
