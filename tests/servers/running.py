"""Starts our own servers on free loopback ports, as a user would."""

import json
import os
import socket
import subprocess
import time
from contextlib import ExitStack, contextmanager, suppress

import psutil
import requests

from tests.shops import INT2BA


def free_ports(count):
    for first in range(21000 + os.getpid() % 100 * 100, 32000, count):
        with suppress(OSError), ExitStack() as held:
            for port in range(first, first + count):
                held.enter_context(socket.create_server(("127.0.0.1", port)))
            return first
    raise AssertionError("no free ports")


def wait_for(condition, seconds=180):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.1)
    return value


class Server:
    def __init__(self, command, home, ready, *arguments, **environment):
        self.home, self.port = home, free_ports(5)
        self.url = f"http://127.0.0.1:{self.port}"
        self.log = home.parent / f"{command}.log"
        with self.log.open("w") as log:
            self.process = subprocess.Popen(
                [*INT2BA, command, "--home", home, "--port", str(self.port), *arguments],
                env=os.environ | environment,
                cwd=home.parent,
                stderr=log,
            )
        wait_for(lambda: ready in self.log.read_text() or self.process.poll() is not None)
        assert self.process.poll() is None, self.log.read_text()

    def family(self):
        return psutil.Process(self.process.pid).children(recursive=True)

    def listening_on(self):
        sockets = [s for child in self.family() for s in child.net_connections()]
        return {s.laddr.ip.removeprefix("::ffff:") for s in sockets if s.status == "LISTEN"}

    def stop(self):
        if self.process.poll() is None:
            self.process.terminate()
            assert self.process.wait(90) == 0


class Endpoint(Server):
    def __init__(self, home, **environment):
        super().__init__("serve", home, "Bearer token", **environment)
        self.key = self.read_key()

    def read_key(self):
        return json.loads((self.home / "serving/key_file.json").read_text())["inference"]["key"]

    def post(self, body, key=None, session=requests):
        headers = {"Authorization": f"Bearer {key or self.key}", "Content-Type": "application/json"}
        data = body if isinstance(body, bytes) else json.dumps(body)
        return session.post(f"{self.url}/predictions/int2ba", data, headers=headers, timeout=20)

    def as_of(self, user="c1"):
        return self.post({"user_id": user}, self.read_key()).json()["as_of"]


@contextmanager
def running(server):
    try:
        yield server
    finally:
        server.stop()
