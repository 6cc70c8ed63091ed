"""Turns a signal to stop into an exception, so that a command cleans up before it ends."""

import os
import signal
import sys
import threading
import time
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from types import FrameType

import duckdb

PATIENCE = 30  # seconds; more than a server or a Ray driver is given to stop

_received: list[int] = []


class Stopped(BaseException):
    """Not an Exception, so that no library takes it for a fault and carries on."""

    def __init__(self, number: int) -> None:
        super().__init__(f"Stopped by {signal.Signals(number).name}.")
        self.status = 128 + number


def heeded() -> list[signal.Signals]:
    """The signals to stop, less any that is ignored, as SIGHUP is under nohup."""
    stops = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
    return [number for number in stops if signal.getsignal(number) is not signal.SIG_IGN]


@contextmanager
def unwinding_on_signals() -> Iterator[None]:
    """For the whole of a process's work, on its main thread."""
    reading, writing = os.pipe()
    os.set_blocking(writing, False)
    signal.set_wakeup_fd(writing)
    threading.Thread(target=_insist, args=(reading,), daemon=True).start()
    report = sys.unraisablehook
    sys.unraisablehook = lambda lost: None if lost.exc_type is Stopped else report(lost)
    try:
        for number in heeded():
            signal.signal(number, _stop)
        with naming_the_stop():
            yield
    finally:
        for number in heeded():  # what libraries clean up at exit must not be cut short either
            signal.signal(number, signal.SIG_IGN if _received else signal.SIG_DFL)


@contextmanager
def naming_the_stop() -> Iterator[None]:
    """DuckDB and Arrow raise errors of their own in place of `Stopped`. This puts it back."""
    try:
        yield
    except Exception:
        if _received:
            raise Stopped(_received[0]) from None
        raise


def _stop(number: int, frame: FrameType | None) -> None:
    unwinding = bool(_received) and sys.exception() is not None
    _received.append(number)
    if not unwinding:  # a second signal must not cut the cleaning short
        _interrupt_queries(frame)
        raise Stopped(_received[0])


def _interrupt_queries(frame: FrameType | None) -> None:
    """DuckDB's other threads would go on with a query, and closing would wait for them."""
    for caller, _ in traceback.walk_stack(frame):
        for value in list(caller.f_locals.values()):
            if type(value) is duckdb.DuckDBPyConnection:
                with suppress(duckdb.ConnectionException):  # it is closed
                    value.interrupt()


def _insist(wakeups: int) -> None:
    """Python drops an exception in a finalizer, and runs no handler while C code waits."""
    while signal.getsignal(number := os.read(wakeups, 1)[0]) is not _stop:
        pass
    for _ in range(PATIENCE):
        time.sleep(1)
        os.kill(os.getpid(), number)
    with suppress(OSError):
        os.write(2, f"{Stopped(number)}\n".encode())
    os._exit(Stopped(number).status)
