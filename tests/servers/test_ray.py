"""Two local Ray workers, started only by the product."""

import os
import shutil
import subprocess
import time
from contextlib import suppress
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import psutil
import pyarrow.parquet as pq
import pytest
import safetensors.numpy
import torch

import int2ba
from benchmarks.servers import INT2BA
from benchmarks.synthetic import synthetic_shop
from int2ba.cluster import launch
from int2ba.cluster.jobs import Planning
from int2ba.errors import ClusterError, TrainingError
from int2ba.settings import Ray
from int2ba.settings.loading import load_settings
from int2ba.store.home import Home
from tests.shops import day, query

pytestmark = pytest.mark.server

pytest.importorskip("ray")
PLANS = "select * exclude (model_version) from next_baskets union all by name from due order by all"


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    """A home trained in one process, for a shop of several shards."""
    folder = tmp_path_factory.mktemp("ray")
    files = {name: folder / f"{name}.parquet" for name in ("transactions", "items")}
    for table, file in zip(
        synthetic_shop(4000, 600, days=60, visits=3), files.values(), strict=True
    ):
        pq.write_table(table, file)
    run = int2ba.run(**files, as_of=day(60), home=folder / "home", device="cpu").run
    return SimpleNamespace(files=files, home=folder / "home", run=run)


def night_on_ray(large, *flags, kill):
    """Kills the first worker with each title. Returns the addresses that were listened on."""
    shutil.copytree(large.home, "home", symlinks=True)
    source = [part for name, path in large.files.items() for part in (f"--{name}", path)]
    command = [*INT2BA, "run", *source, "--home", "home", "--as-of", str(day(60)), *flags]
    environment = os.environ | {"INT2BA_RAY__WORKERS": "2", "INT2BA_DEVICE": "cpu"}
    run, deadline = subprocess.Popen(command, env=environment), time.monotonic() + 400
    family, addresses, waiting, looked = set(), set(), set(kill), 0
    while run.poll() is None and time.monotonic() < deadline:
        time.sleep(0.05)
        with suppress(psutil.NoSuchProcess):
            for child in psutil.Process(run.pid).children(recursive=True):
                family.add(child)
                title = " ".join(child.cmdline())
                for victim in [name for name in waiting if name in title]:
                    child.kill()
                    waiting.remove(victim)
        pids = {child.pid for child in family}
        if time.monotonic() > looked + 1:
            sockets, looked = psutil.net_connections(), time.monotonic()
            addresses |= {s.laddr.ip for s in sockets if s.pid in pids and s.status == "LISTEN"}
    run.kill()
    assert run.wait() == 0, Path("home/ray.log").read_text()[-3000:]
    assert not waiting, "no such worker was seen"
    _, alive = psutil.wait_procs(family, timeout=20)
    assert [child for child in alive if child.status() != psutil.STATUS_ZOMBIE] == []
    return {address.removeprefix("::ffff:") for address in addresses}


def test_a_group_trains_as_good_a_model_and_plans_as_one_process_though_a_worker_dies(large):
    addresses = night_on_ray(large, "--train", "full", kill=["ray::do_shard"])
    assert addresses == {"127.0.0.1"}
    run = Home(Path("home")).published()
    assert (run.trained.mode, run.chosen.decision) == ("full", "new")
    assert run.chosen.held_out.ndcg_at_10 == pytest.approx(
        large.run.chosen.held_out.ndcg_at_10, rel=0.03
    )
    assert run.chosen.held_out.ndcg_at_10 > run.chosen.held_out.trend_ndcg_at_10

    on_ray = query(Path("home"), PLANS)
    int2ba.run(**large.files, as_of=day(60), home="home", train="none", device="cpu")
    assert query(Path("home"), PLANS) == on_ray


def test_a_workers_error_keeps_its_class(large):
    home = Home(shutil.copytree(large.home, Path("home").absolute(), symlinks=True))
    file = home.model(large.run.chosen.model_version) / "weights.safetensors"
    weights = safetensors.numpy.load(file.read_bytes())
    safetensors.numpy.save_file(weights | {"head.last.bias": np.float32([np.nan])}, file)
    work = Planning(home.root, large.run, home.folder(large.run).outlook, "cpu")
    with pytest.raises(TrainingError, match=r"^The model gave scores that are not finite"):
        launch.on_ray(Ray(workers=1), work, Path("plans").absolute(), home.ray_log)


@pytest.mark.skipif(torch.cuda.is_available(), reason="it needs a Ray without a GPU")
def test_a_cluster_without_room_is_given_up_on(large, tmp_path, monkeypatch):
    monkeypatch.setattr(launch, "PATIENCE", 1)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
    work = Planning(large.home, large.run, Path(), "cuda")
    with pytest.raises(ClusterError, match="no room for a worker with one CPU and one GPU"):
        launch.on_ray(Ray(workers=1), work, tmp_path / "plans", tmp_path / "ray.log")


def test_a_ray_that_we_start_takes_none_of_the_users_ray_settings(tmp_path, monkeypatch):
    monkeypatch.setenv("RAY_AUTH_MODE", "disabled")
    monkeypatch.setenv("RAY_ADDRESS", "127.0.0.1:1")
    environment = launch.environment(Ray(workers=2), tmp_path)
    assert environment["RAY_AUTH_MODE"] == "token" and "RAY_ADDRESS" not in environment
    assert (Path(environment["HOME"]) / "ray_bootstrap_config.yaml").read_text() == "{}"
    with pytest.raises(int2ba.UsageError, match=r"ray\.address"):
        load_settings(ray={"workers": 2, "address": "local"})
