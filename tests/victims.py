"""Commands killed at a chosen point. They fork from a process that has done the imports."""

import json
import os
import signal
import sys
import threading
from pathlib import Path

import int2ba
from tests.commands import forks

CHANGES = {"os.rename", "os.mkdir", "os.remove", "os.symlink", "os.link", "socket.connect"}


def _stage():
    frame = sys._getframe()
    while frame and frame.f_code.co_name != "perform":
        frame = frame.f_back
    return frame.f_locals["stage"] if frame else "begin"


def _run(options, kill_at, delay, trace, stage, work):
    seen = []

    def watch(event, arguments):
        if event not in CHANGES or stage not in (None, _stage()):
            return
        if event == "socket.connect" or str(options["home"]) in str(arguments):
            seen.append((_stage(), event))
            if len(seen) - 1 == kill_at:
                kill = threading.Timer(delay, os.kill, (os.getpid(), signal.SIGKILL))
                kill.start() if delay else kill.run()

    sys.addaudithook(watch)
    (work or int2ba.run)(**options)
    if trace:
        Path(trace).write_text(json.dumps(seen))


def start(options, kill_at=None, delay=0, trace=None, stage=None, work=None):
    """SIGKILL comes just before the `kill_at`-th change to the home, or `delay` s after.

    With `stage`, only its changes count. `work` takes the options, and is a whole run by default.
    """
    process = forks.Process(target=_run, args=(options, kill_at, delay, trace, stage, work))
    process.start()
    return process


def exit_code(process):
    process.join(200)
    return process.exitcode


def changes(options, scratch, stage=None, work=None):
    """Each (stage, event) of one whole run."""
    assert exit_code(start(options, trace=scratch / "trace.json", stage=stage, work=work)) == 0
    return json.loads((scratch / "trace.json").read_text())
