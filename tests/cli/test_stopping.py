"""Commands whose reader goes away, that are told to stop, or that are killed."""

import os
import pty
import signal
import subprocess
import sys
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import psutil
import pytest

from benchmarks.servers import INT2BA, wait_for
from int2ba.scratch import PREFIX, scratch_folder, sweep
from int2ba.store.home import Home
from tests.shops import day

pytestmark = pytest.mark.slow

ENDLESS = """copy (select 1) to 'begun.csv';
select count(*) from range(1_000_000_000_000_000) where hash(range) = 1"""


@pytest.fixture
def temporary(tmp_path, monkeypatch):
    folder = tmp_path / "tmp"
    folder.mkdir()
    monkeypatch.setenv("TMPDIR", str(folder))
    monkeypatch.setattr("tempfile.tempdir", str(folder))
    return folder


@contextmanager
def started(*command):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    heed_hang_ups = partial(signal.signal, signal.SIGHUP, signal.SIG_DFL)  # even under nohup
    with subprocess.Popen(command, text=True, preexec_fn=heed_hang_ups, **pipes) as process:
        try:
            yield process
        finally:
            process.kill()


def unread(*arguments, both=True):
    reading, writing = os.pipe()
    os.close(reading)
    with os.fdopen(writing, "w") as output:
        errors = output if both else subprocess.PIPE
        return subprocess.run([*INT2BA, *map(str, arguments)], stdout=output, stderr=errors)


def test_a_run_a_rollback_and_a_forget_finish_though_nobody_reads(shop, home):
    run = ["run", *shop.flags, "--as-of", day(91), "--train", "none"]
    assert unread(*run, "--home", home).returncode == 0
    assert Home(home).runs()[-1].status == "published"
    assert unread("rollback", "--home", home).returncode == 0
    closed = ["sh", "-c", '"$@" >&- 2>&-', "sh", *INT2BA, "forget", "c1", "--home", home]
    assert subprocess.run(closed).returncode == 0
    assert unread("show", "c1", "--home", home).returncode != 0


@pytest.mark.parametrize("command", ["status", "dags-folder", "--help"])
def test_a_command_that_only_prints_ends_quietly(command, first_night, monkeypatch):
    monkeypatch.setenv("INT2BA_HOME", str(first_night))
    done = unread(command, both=False)
    assert (done.returncode, done.stderr) == (0, b"")


def test_output_outlives_its_terminal_but_a_full_disk_is_an_error():
    code = "from int2ba.terminal import *; outlive_readers(); print(1, file=sys.stderr); "
    code += "sys.stdin.read(); print(2)"
    window, terminal = pty.openpty()
    pipes = {"stdin": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", code], stdout=terminal, **pipes) as process:
        process.stderr.readline()
        os.close(window)
        os.close(terminal)
    assert process.returncode == 0
    if Path("/dev/full").exists():
        with Path("/dev/full").open("w") as full:
            assert subprocess.run([*INT2BA, "dags-folder"], stdout=full).returncode


@pytest.mark.parametrize(
    ("wrapper", "command", "signals"),
    [
        ([], "check", [signal.SIGTERM]),
        ([], "evaluate", [signal.SIGHUP]),
        (["nohup"], "check", [signal.SIGHUP, signal.SIGTERM]),
    ],
)
def test_a_signal_amid_a_query_leaves_no_copy(wrapper, command, signals, temporary):
    Path("orders.sql").write_text(ENDLESS)
    with started(*wrapper, *INT2BA, command, "--transactions", "orders.sql") as process:
        wait_for(Path("begun.csv").exists)
        used = psutil.Process(process.pid).cpu_times
        begun = used().user
        wait_for(lambda: used().user > begun + 0.2)
        assert list(temporary.rglob("*.duckdb"))
        for number in signals:
            process.send_signal(number)
        _, said = process.communicate(timeout=60)
    assert (process.returncode, said) == (128 + number, f"Stopped by {number.name}.\n")
    assert not list(temporary.rglob("*.duckdb"))


STOPPING = """
import ctypes, os, signal, time
from int2ba import signals
signals.PATIENCE = 2
def stop(*_):
    os.kill(os.getpid(), signal.SIGTERM)
    time.sleep(0.1)
try:
    with signals.unwinding_on_signals():
        try:
            {}
        finally:
            stop()
            print("cleaned")
except signals.Stopped as stopped:
    raise SystemExit(stopped.status)
"""
IN_A_FINALIZER = "type('Lossy', (), {'__del__': stop})(); time.sleep(600)"
IN_C = "ctypes.CDLL(None).system(b'kill $PPID; read line')"


@pytest.mark.parametrize(
    ("work", "said"),
    [("stop()", "cleaned\n"), (IN_A_FINALIZER, "cleaned\n"), (IN_C, "Stopped by SIGTERM.\n")],
)
def test_a_stop_is_not_lost_and_a_second_does_not_cut_the_cleaning_short(work, said):
    with started(sys.executable, "-c", STOPPING.format(work)) as process:
        assert process.wait(60) == 143
        assert "".join(process.communicate()) == said


def test_a_scratch_folder_is_private_and_lasts_as_long_as_its_process(temporary):
    code = "from int2ba.scratch import *\nwith scratch_folder() as f: print(f, flush=True); input()"
    with started(sys.executable, "-c", code) as process, scratch_folder() as ours:
        theirs = Path(process.stdout.readline().strip())
        assert not list(ours.iterdir()) and ours.stat().st_mode & 0o777 == 0o700
        sweep()
        assert theirs.exists() and ours.exists()
        process.kill()
        process.wait()
        with scratch_folder():
            assert ours.exists() and not theirs.exists()
    assert not list(temporary.iterdir())


def test_a_sweep_leaves_other_folders_alone(temporary):
    (temporary / "int2ba-home").mkdir()
    (temporary / f"{PREFIX}link").symlink_to("int2ba-home")
    (temporary / f"{PREFIX}never-locked").mkdir()
    sweep()
    assert {path.name for path in temporary.rglob("*")} == {"int2ba-home", f"{PREFIX}link"}
