"""Runs servers as children of a foreground command, so that they stop when it does."""

import ctypes
import os
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

from int2ba.errors import Int2BaError
from int2ba.signals import heeded

GRACE = 20  # seconds
PR_SET_PDEATHSIG = 1


def require_free(host: str, ports: Iterable[int]) -> None:
    for port in ports:
        try:
            socket.create_server((host, port)).close()
        except OSError as error:
            raise Int2BaError(
                f"Cannot listen on {host}:{port} ({error.strerror}). Choose another --port."
            ) from None


class Children:
    def __init__(self) -> None:
        self._running: dict[Path, subprocess.Popen[bytes]] = {}

    def start(
        self, command: Sequence[str], environment: Mapping[str, str], log: Path
    ) -> subprocess.Popen[bytes]:
        """The child works in its log's folder."""
        with log.open("wb") as output:
            self._running[log] = subprocess.Popen(
                command,
                cwd=log.parent,
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=subprocess.STDOUT,
                start_new_session=True,
                preexec_fn=stop_with_parent,
            )
        return self._running[log]

    def check(self) -> None:
        for log, child in self._running.items():
            if child.poll() is not None:
                raise Int2BaError(f"A server stopped with status {child.returncode}. See {log}.")

    def watch(self) -> None:
        while True:
            self.check()
            time.sleep(0.5)

    def stop(self) -> None:
        for child in self._running.values():
            child.terminate()
        for child in self._running.values():
            with suppress(subprocess.TimeoutExpired):
                child.wait(GRACE)
            # By session, since Airflow gives each task a process group of its own.
            for pid in psutil.pids():
                with suppress(ProcessLookupError):
                    if os.getsid(pid) == child.pid:
                        os.kill(pid, signal.SIGKILL)
            child.wait()


@contextmanager
def supervised() -> Iterator[Children]:
    """Ctrl-C, SIGTERM and SIGHUP leave the block quietly, after the children have stopped."""
    children = Children()
    for number in heeded():
        signal.signal(number, signal.default_int_handler)
    try:
        with suppress(KeyboardInterrupt):
            yield children
    finally:
        children.stop()


def stop_with_parent() -> None:
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGTERM)


def import_path() -> str:
    """With another HOME and folder, a child would miss a `pip install --user` or a checkout."""
    return os.pathsep.join(str(Path(place).absolute()) for place in sys.path)
