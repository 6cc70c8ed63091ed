"""Output for a person: results on stdout; progress and the log on stderr."""

import logging
import re
from collections.abc import Iterable
from typing import TypeVar

from rich.console import Console
from rich.progress import track

Step = TypeVar("Step")

# With markup off, an item called "[red]" stays text.
stdout = Console(markup=False, emoji=False, highlight=False)
if not stdout.is_terminal:
    stdout.width = 1000  # a pipe gets one line a row
stderr = Console(markup=False, emoji=False, highlight=False, soft_wrap=True, stderr=True)


def printable(text: str) -> str:
    """Text from a shop's files must not be able to send commands to the terminal."""
    return re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", "\ufffd", text)


def progress(steps: Iterable[Step], description: str, total: int | None = None) -> Iterable[Step]:
    if not stderr.is_terminal:
        return steps
    return track(steps, description, total, console=stderr, transient=True)


class StderrLog(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        if record.levelno < logging.WARNING:
            stderr.print(printable(record.getMessage()))
        else:
            stderr.print(f"Warning: {printable(record.getMessage())}", style="yellow")
