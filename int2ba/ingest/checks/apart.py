"""Runs the suites in a process of their own, which loads Great Expectations during the extract."""

import multiprocessing
import os
import pickle
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from subprocess import PIPE, Popen

from int2ba.errors import Int2BaError
from int2ba.garbage import collect_seldom
from int2ba.ingest.checks.suites import Outcome, Runner, Suites, load, run_suites
from int2ba.processes import import_path, stop_with_parent


@contextmanager
def runner_apart(meanwhile: Callable[[], object]) -> Iterator[Runner]:
    """It runs once, and this process does `meanwhile` until the outcomes are back."""
    command = [sys.executable, "-P", "-m", __name__]
    environment = os.environ | {"PYTHONPATH": import_path(), "OPENBLAS_NUM_THREADS": "1"}
    with Popen(command, stdin=PIPE, stdout=PIPE, env=environment, start_new_session=True) as child:

        def run(suites: Suites) -> list[Outcome]:
            assert child.stdin and child.stdout
            with suppress(BrokenPipeError), child.stdin:
                pickle.dump(suites, child.stdin)
            meanwhile()
            reply = child.stdout.read()
            if status := child.wait():
                raise Int2BaError(f"Great Expectations stopped with status {status}.")
            if isinstance(found := pickle.loads(reply), Exception):
                raise found
            return list(found)

        try:
            yield run
        finally:
            child.kill()


def _serve() -> None:
    stop_with_parent()
    collect_seldom()
    multiprocessing.set_start_method("fork")  # or a library's lock would outlive the quick exit
    with os.fdopen(os.dup(1), "wb") as reply, suppress(EOFError):  # the run may have ended
        os.dup2(2, 1)  # whatever a library prints
        load()
        suites = pickle.load(sys.stdin.buffer)
        try:
            pickle.dump(run_suites(suites), reply)
        except (Int2BaError, OSError) as error:
            pickle.dump(error, reply)
    os._exit(0)  # unloading takes longer than the checks


if __name__ == "__main__":
    _serve()
