"""Brings the running endpoint to the live run: register, check, switch, and keep the last one."""

import json
import os
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

from filelock import FileLock

from int2ba.atomic import building, remove
from int2ba.endpoint.client import MODEL, TorchServe
from int2ba.errors import EndpointError
from int2ba.settings import Serving
from int2ba.shipped import SHIPPED
from int2ba.store.home import Home, RunFolder
from int2ba.store.kept import require_whole
from int2ba.store.records import Run

HANDLER = SHIPPED / "serving" / "handler.py"
ARCHIVER = "from model_archiver.model_packaging import generate_model_archive as main; main()"
DRAIN = 2.0  # seconds; TorchServe drops requests still queued for a version that it unloads
STARTUP = 60.0  # seconds for a server that has just begun to open its ports
# Seconds. By default TorchServe gives a worker up after five minutes, and requests then hang.
TIMEOUTS = {"responseTimeout": 60, "startupTimeout": 300, "maxRetryTimeoutInSec": 2_000_000}


def archive_name(home: Home, version: str) -> str:
    """It also says when the plans were made: a home from a backup uses a version's name again."""
    made = RunFolder(home.root / "runs" / version).outlook
    return f"{MODEL}-{made.stat().st_mtime_ns if made.exists() else 0:x}-{version}.mar"


def archive(home: Home, version: str, serving: Serving, handler: Path) -> Path:
    """A version names a run. Its archive holds the handler; the data stays in the home folder."""
    target = home.serving / "store" / archive_name(home, version)
    with building(target) as made:
        config = made.with_name("model-config.yaml")
        workers = {"minWorkers": serving.workers, "maxWorkers": serving.workers}
        batches = {"batchSize": serving.batch_size, "maxBatchDelay": serving.batch_delay_ms}
        config.write_text(json.dumps(workers | batches | TIMEOUTS))
        options = {
            "model-name": MODEL,
            "handler": handler,
            "version": version,
            "config-file": config,
            "export-path": made.parent,
        }
        # It deletes and reuses a folder of the model's name in the temporary folder, whoever's it
        # is. So it runs apart, with a temporary folder of its own.
        done = subprocess.run(
            [sys.executable, "-Pc", ARCHIVER, *(f"--{k}={v}" for k, v in options.items())],
            env=os.environ | {"TMPDIR": str(made.parent)},
            capture_output=True,
            text=True,
        )
        if done.returncode:
            raise EndpointError(f"The handler could not be archived: {done.stderr[-300:]}")
        made.with_name(f"{MODEL}.mar").rename(made)
    return target


def update_endpoint(home: Home) -> str | None:
    """Returns the version that now answers, if anything is published. Safe to repeat."""
    with FileLock(home.serving / "deploy.lock"):
        server, started = _reach(home), time.monotonic()
        run = home.published()
        if run is None:
            return None
        require_whole(home, run.id)
        live = home.live()
        version = live.version(run.id)
        serving = Serving.model_validate_json((home.serving / "settings.json").read_bytes())
        foreign = {v for v, name in server.archives().items() if name != archive_name(home, v)}
        if version in foreign:  # the default can be unloaded only last
            for old in sorted(server.versions(), key=lambda v: v == server.default()):
                server.unregister(old)
        previous, registered = server.default(), server.versions()
        try:
            # Registering finishes without us, so a killed deploy may have left a version half made.
            if version != previous and not registered.get(version):
                server.unregister(version)
                server.register(archive(home, version, serving, HANDLER))
            _check(server, home, run, version)
        except EndpointError as error:
            if version != previous:
                with suppress(EndpointError):
                    server.unregister(version)
                    remove(home.serving / "store" / archive_name(home, version))
            still = f" Version {previous} still answers." if previous not in (None, version) else ""
            raise EndpointError(
                f"Version {version} failed at the endpoint.{still} {error} "
                f"See {home.serving / 'torchserve.log'}."
            ) from None
        if version != previous:
            server.set_default(version)
        kept = {version, previous} if version != previous else set(registered)
        for old in registered:
            if old not in kept or old in foreign - {version} or not live.is_current(old):
                if old == previous:  # it was answering until a moment ago
                    started = time.monotonic()
                time.sleep(max(0, started + DRAIN - time.monotonic()))
                server.unregister(old)
        forget_archives(home, keep=set(server.archives().values()))
        return version


def forget_archives(home: Home, keep: set[str]) -> None:
    for path in home.serving.glob("store/*"):
        if path.name not in keep:
            remove(path)


def _reach(home: Home) -> TorchServe:
    deadline = time.monotonic() + STARTUP
    while True:
        try:
            server = TorchServe(home.serving)
            server.default()
            return server
        except EndpointError, FileNotFoundError:
            if time.monotonic() > deadline or not home.is_served():
                raise
            time.sleep(0.2)


def _check(server: TorchServe, home: Home, run: Run, version: str) -> None:
    """TorchServe's ping says "healthy" even when workers are dead, so ask for real plans."""
    from int2ba.data.history import History

    customer = History.load(home.folder(run).history).customers[0]
    for request in ({"user_id": customer}, {"user_id": customer, "k": 21}):
        reply = server.predict(request, version)
        if (
            not isinstance(reply, dict)
            or reply.get("as_of") != str(run.as_of)
            or "items" not in reply
        ):
            raise EndpointError("Its answer to a test request was not a plan for the live day.")
