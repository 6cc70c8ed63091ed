"""Starts our own servers on free loopback ports, as a user would. The tests use these too."""

import json
import os
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

import psutil
import requests

INT2BA = [sys.executable, "-m", "int2ba"]


def free_ports(count: int) -> int:
    for first in range(21000 + os.getpid() % 100 * 100, 32000, count):
        with suppress(OSError), ExitStack() as held:
            for port in range(first, first + count):
                held.enter_context(socket.create_server(("127.0.0.1", port)))
            return first
    raise AssertionError("no free ports")


def wait_for[Found](condition: Callable[[], Found], seconds: float = 180) -> Found:
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.1)
    return value


class Server:
    def __init__(self, command: str, home: Path, ready: str, *arguments: str, **environment: str):
        self.home, self.port = home, free_ports(5)
        self.url = f"http://127.0.0.1:{self.port}"
        self.log = home.parent / f"{command}.log"
        with self.log.open("w") as log:
            self.process = subprocess.Popen(
                [*INT2BA, command, "--home", str(home), "--port", str(self.port), *arguments],
                env=os.environ | environment,
                cwd=home.parent,
                stderr=log,
            )
        wait_for(lambda: ready in self.log.read_text() or self.process.poll() is not None)
        assert self.process.poll() is None, self.log.read_text()

    def family(self) -> list[psutil.Process]:
        return psutil.Process(self.process.pid).children(recursive=True)

    def listening_on(self) -> set[str]:
        sockets = [s for child in self.family() for s in child.net_connections()]
        return {s.laddr.ip.removeprefix("::ffff:") for s in sockets if s.status == "LISTEN"}

    def stop(self) -> None:
        if self.process.poll() is None:
            self.process.terminate()
            assert self.process.wait(90) == 0


class Endpoint(Server):
    def __init__(self, home: Path, **environment: str) -> None:
        super().__init__("serve", home, "Bearer token", **environment)
        self.key = self.read_key()

    def read_key(self) -> str:
        return json.loads((self.home / "serving/key_file.json").read_text())["inference"]["key"]

    def post(self, body: Any, key: str | None = None, session: Any = requests) -> requests.Response:
        headers = {"Authorization": f"Bearer {key or self.key}", "Content-Type": "application/json"}
        data = body if isinstance(body, bytes) else json.dumps(body)
        return session.post(f"{self.url}/predictions/int2ba", data, headers=headers, timeout=20)

    def as_of(self, user: str = "c1") -> str:
        return self.post({"user_id": user}, self.read_key()).json()["as_of"]


class AirflowApi:
    def __init__(self, url: str, password: str) -> None:
        self.url, self.password = url, password
        login = {"username": "admin", "password": password}
        token = requests.post(f"{url}/auth/token", json=login).json()["access_token"]
        self.headers = {"Authorization": f"Bearer {token}"}

    def call(self, method: str, path: str, body: Any = None) -> Any:
        reply = requests.request(
            method, f"{self.url}/api/v2/{path}", json=body, headers=self.headers
        )
        assert reply.ok, reply.text
        return reply.json()

    def trigger(self, dag: str, **form: Any) -> str:
        run = self.call("POST", f"dags/{dag}/dagRuns", {"logical_date": None, "conf": form})
        return f"dags/{dag}/dagRuns/{run['dag_run_id']}"

    def finished(self, run: str, seconds: float = 400) -> dict[str, Any]:
        """Waits for the run, and returns its tasks by name."""
        wait_for(lambda: self.call("GET", run)["state"] in ("success", "failed"), seconds)
        tasks = self.call("GET", f"{run}/taskInstances")["task_instances"]
        return {task["task_id"]: task for task in tasks}


class Airflow(Server, AirflowApi):
    """With the nightly DAG switched on."""

    def __init__(self, home: Path, *arguments: str, **environment: str) -> None:
        Server.__init__(self, "airflow", home, "Sign in", *arguments, **environment)
        passwords = json.loads((home / "airflow/passwords.json").read_text())
        AirflowApi.__init__(self, self.url, passwords["admin"])
        self.call("PATCH", "dags/int2ba_nightly", {"is_paused": False})


@contextmanager
def running[Started: Server](server: Started) -> Iterator[Started]:
    try:
        yield server
    finally:
        server.stop()
