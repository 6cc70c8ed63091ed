"""Nights on a Ray of two nodes, each in a network namespace, against the same in one process.

    sudo python -m benchmarks.cluster

The namespaces are joined to each other and to nothing else. In the second night, one node is killed
while it plans. It needs Linux and iproute2.
"""

import argparse
import os
import secrets
import shutil
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb
import psutil

from benchmarks.servers import INT2BA
from benchmarks.synthetic import write_shop
from benchmarks.tables import print_table
from int2ba.store.home import Home

NODES = {f"int2ba-{os.getpid()}-{n}": f"192.0.2.{n}" for n in (1, 2)}
HEAD, OTHER = NODES
ADDRESS = f"{NODES[HEAD]}:6379"
RAY = Path(sys.executable).with_name("ray")
TABLES = ("next_baskets", "due", "customers", "items")


def ip(*words: object) -> str:
    return subprocess.check_output(["ip", *map(str, words)], text=True)


def processes(node: str) -> Iterator[psutil.Process]:
    for pid in ip("netns", "pids", node).split():
        with suppress(psutil.NoSuchProcess):
            yield psutil.Process(int(pid))


def kill(node: str) -> None:
    for process in processes(node):
        with suppress(psutil.NoSuchProcess):
            process.kill()


def is_busy(node: str) -> bool:
    for process in processes(node):
        with suppress(psutil.Error):
            if "ray::do_shard" in " ".join(process.cmdline()):
                return True
    return False


@contextmanager
def cluster(scratch: Path) -> Iterator[None]:
    (scratch / "ray_bootstrap_config.yaml").write_text("{}")  # or Ray asks where it is running
    os.environ |= {
        "HOME": str(scratch),
        "RAY_USAGE_STATS_ENABLED": "0",
        "RAY_AUTH_MODE": "token",
        "RAY_AUTH_TOKEN": secrets.token_hex(32),
        "no_proxy": "*",
    }
    roles = ["--head", "--include-dashboard=false", f"--temp-dir={scratch}"], ["--address", ADDRESS]
    try:
        for node in NODES:
            ip("netns", "add", node)
        ip("-n", HEAD, "link", "add", "wire", "type", "veth", "peer", "wire", "netns", OTHER)
        for node, address in NODES.items():
            ip("-n", node, "address", "add", f"{address}/24", "dev", "wire")
            for device in ("lo", "wire"):
                ip("-n", node, "link", "set", device, "up")
            ip("-n", node, "route", "add", "default", "dev", "wire")  # shows Ray its own address
        for (node, address), role in zip(NODES.items(), roles, strict=True):
            size = "--num-cpus=1", f"--object-store-memory={500 << 20}"
            ip("netns", "exec", node, RAY, "start", *role, *size, f"--node-ip-address={address}")
        yield
    finally:
        for node in NODES:
            kill(node)
            ip("netns", "delete", node)


def night(folder: Path, home: Path, *flags: str) -> list[str]:
    source = [f"--{name}={folder / name}.parquet" for name in ("transactions", "items")]
    return [*INT2BA, "run", *source, f"--home={home}", "--device=cpu", *flags]


def contents(home: Path) -> list[object]:
    with duckdb.connect(Home(home).results, read_only=True) as db:
        return [db.sql(f"select count(*), sum(hash(t)) from {t} t").fetchall() for t in TABLES]


def on_cluster(folder: Path, lose: bool) -> list[object]:
    home = shutil.copytree(folder / "home", folder / f"home-{lose}", symlinks=True)
    setting = {"INT2BA_RAY__WORKERS": "2", "INT2BA_RAY__ADDRESS": ADDRESS}
    command = ["ip", "netns", "exec", HEAD, *night(folder, home, "--train=none")]
    busy: dict[str | None, set[str]] = defaultdict(set)
    started = time.perf_counter()
    with subprocess.Popen(command, env=os.environ | setting, stdout=subprocess.DEVNULL) as job:
        while job.poll() is None:
            time.sleep(0.05)
            stage = Home(home).runs()[-1].stage
            busy[stage] |= set(filter(is_busy, NODES))
            if lose and OTHER in busy["plan"]:
                kill(OTHER)
    return [
        "One node killed" if lose else "Two nodes",
        f"{time.perf_counter() - started:.0f}",
        ", ".join(f"{stage} {len(nodes)}" for stage, nodes in busy.items() if nodes),
        job.returncode == 0 and contents(home) == contents(folder / "home"),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--customers", type=int, default=100_000)
    with TemporaryDirectory() as scratch:
        write_shop(parser.parse_args().customers, folder := Path(scratch))
        for flags in ([], ["--train=none"]):
            subprocess.run(night(folder, folder / "home", *flags), check=True)
        with cluster(folder):
            rows = [on_cluster(folder, lose) for lose in (False, True)]
    print_table(["Night", "Seconds", "Nodes seen at work", "Same tables as one process"], rows)
    sys.exit(not all(row[-1] for row in rows))


if __name__ == "__main__":
    main()
