"""Runs `int2ba` in a process of its own."""

import multiprocessing
import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.servers import INT2BA

forks = multiprocessing.get_context("forkserver")
forks.set_forkserver_preload(["tests.warm", "tests.commands", "tests.victims"])


def _main(arguments, environment, outputs):
    from int2ba import cli, terminal

    os.environ.clear()
    os.environ.update(environment)
    for descriptor, path in enumerate(outputs, 1):
        os.dup2(os.open(path, os.O_WRONLY | os.O_CREAT), descriptor)
    terminal.stdout.width = 1000  # as for a pipe, whatever the forking process wrote to
    sys.argv[1:] = arguments
    cli.main()


def cli(*arguments):
    """Forked from one that has done the imports."""
    words = list(map(str, arguments))
    with TemporaryDirectory() as folder:
        outputs = [Path(folder, name) for name in ("stdout", "stderr")]
        process = forks.Process(target=_main, args=(words, dict(os.environ), outputs))
        process.start()
        process.join(300)
        process.kill()
        return subprocess.CompletedProcess(words, process.exitcode, *map(Path.read_text, outputs))


def cold_cli(*arguments, **options):
    """In a new interpreter, as a user starts it."""
    command = [*INT2BA, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=300, **options)
