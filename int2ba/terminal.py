"""Output for a person: results on stdout; progress and the log on stderr."""

import errno
import io
import logging
import os
import re
import sys
from collections.abc import Iterable
from typing import Any

from rich.console import Console
from rich.progress import track

# With markup off, an item called "[red]" stays text.
stdout = Console(markup=False, emoji=False, highlight=False)
if not stdout.is_terminal:
    stdout.width = 1000  # a pipe gets one line a row
stderr = Console(markup=False, emoji=False, highlight=False, soft_wrap=True, stderr=True)


class _Outlet(io.FileIO):
    """Drops what is written once the pipe's reader or the terminal has gone."""

    def __init__(self, descriptor: int) -> None:
        super().__init__(descriptor, "w", closefd=False)
        self._gone = {errno.EPIPE, errno.ECONNRESET, *([errno.EIO] if self.isatty() else [])}

    def write(self, data: Any) -> int:
        try:
            return super().write(data)
        except OSError as error:
            if error.errno not in self._gone:
                raise
        with io.FileIO(os.devnull, "w") as nowhere:  # for C code and child processes too
            os.dup2(nowhere.fileno(), self.fileno())
        return super().write(data)


def outlive_readers() -> None:
    """Lets a command finish when nobody reads its output any more, whichever library prints."""
    # A stream that was closed from the start would pass its number on to the next file opened.
    while (spare := os.open(os.devnull, os.O_RDWR)) <= 2:
        os.set_inheritable(spare, True)
    os.close(spare)
    sys.stdout, sys.stderr = (
        io.TextIOWrapper(
            io.BufferedWriter(_Outlet(descriptor)),
            getattr(old, "encoding", None),
            getattr(old, "errors", None),
            line_buffering=True,
        )
        for descriptor, old in ((1, sys.stdout), (2, sys.stderr))
    )


def printable(text: str) -> str:
    """Text from a shop's files must not be able to send commands to the terminal."""
    return re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", "\ufffd", text)


def progress[Step](
    steps: Iterable[Step], description: str, total: int | None = None
) -> Iterable[Step]:
    if not stderr.is_terminal:
        return steps
    return track(steps, description, total, console=stderr, transient=True)


class StderrLog(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        if record.levelno < logging.WARNING:
            stderr.print(printable(record.getMessage()))
        else:
            stderr.print(f"Warning: {printable(record.getMessage())}", style="yellow")
