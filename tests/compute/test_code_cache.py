"""Compiled code, in copies of the package that stand for installs."""

import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest

from int2ba.compute import code_cache
from int2ba.compute.code_cache import PACKAGE, UNUSED_FOR, cache_folder

pytestmark = pytest.mark.slow

PROBE = """
import numba
from int2ba.compute.arrays import compiled
from int2ba.models.constant import NUMBER

@compiled
def number():
    return NUMBER

print(number(), sum(number.stats.cache_hits.values()), repr(numba.config.CACHE_DIR))
"""


@pytest.fixture
def install(tmp_path, monkeypatch):
    package = tmp_path / "int2ba"
    shutil.copytree(PACKAGE, package, ignore=shutil.ignore_patterns("__pycache__"))
    (package / "compute/probe.py").write_text(PROBE)
    (package / "models/constant.py").write_text("NUMBER = 1")
    monkeypatch.setattr(code_cache, "PACKAGE", package)
    for name in ("NUMBA_CACHE_DIR", "XDG_CACHE_HOME"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    return package


@pytest.fixture
def read_only(install):
    for folder in (install, install / "compute"):
        (folder / "__pycache__").touch()  # unlike permissions, this stops root too
    return install


def probe():
    command = [sys.executable, "-Bm", "int2ba.compute.probe"]
    return subprocess.check_output(command, text=True).split()


@pytest.mark.parametrize("chosen", ["", "chosen"])
def test_a_change_in_another_file_is_compiled_in(install, chosen, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", chosen)
    assert probe() == ["1", "0", repr(chosen)]
    assert probe() == ["1", "1", repr(chosen)]
    (install / "models/constant.py").write_text("NUMBER = 2")
    assert probe() == ["2", "0", repr(chosen)]
    assert bool(list(install.rglob("*.nbi"))) != bool(chosen)


def test_with_nowhere_to_write_the_code_runs_without_a_cache(read_only):
    Path("home").touch()
    assert probe() == ["1", "0", "''"]


def test_the_users_cache_serves_only_if_no_one_else_can_write_to_it(read_only, tmp_path):
    assert cache_folder("").is_relative_to(tmp_path / "home/.cache")
    Path("home/.cache").chmod(0o777)
    assert cache_folder("") is None


def test_installs_share_a_cache_and_only_what_lies_unused_is_removed(read_only):
    def folder_of(version):
        (read_only / "models/constant.py").write_text(f"NUMBER = {version}")
        return cache_folder("")

    folders = [folder_of(version) for version in range(3)]
    for folder in folders[:2]:
        os.utime(folder, (0, time.time() - UNUSED_FOR - 60))
    assert folder_of(0) == folders[0]
    folder_of(2)
    assert [folder.exists() for folder in folders] == [True, False, True]
