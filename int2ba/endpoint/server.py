"""Runs TorchServe in the foreground, with keys required, serving the live run."""

import json
import logging
import os
import shutil
import sys
import time
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil
from filelock import FileLock, Timeout

from int2ba.atomic import remove, write_text
from int2ba.endpoint.client import MODEL
from int2ba.endpoint.deployment import HANDLER, archive, forget_archives, update_endpoint
from int2ba.endpoint.request import MAX_BODY_BYTES
from int2ba.errors import Int2BaError
from int2ba.processes import require_free, supervised
from int2ba.settings import Serving, Settings
from int2ba.shipped import SHIPPED
from int2ba.store.home import Home
from int2ba.store.kept import require_whole

log = logging.getLogger(__name__)

MAIN_CLASS = "org.pytorch.serve.ModelServer"


def serve(settings: Settings) -> None:
    home, serving = Home(settings.home), settings.serving
    java, torchserve = _java(), _torchserve()
    home.set_up()
    for run_id in home.live().releases[-1:]:
        require_whole(home, run_id)
    lock = home.serving / "server.lock"
    try:
        only_server = FileLock(lock).acquire(timeout=1)
    except Timeout:
        raise Int2BaError(f"`int2ba serve` is already running for {home.root}.") from None
    # TorchServe puts its workers' sockets in the temporary folder, under fixed names.
    with only_server, TemporaryDirectory(prefix="ts") as scratch, supervised() as children:
        held = lock.stat()
        require_free(serving.host, range(serving.port, serving.port + 5))
        # Java directly, since TorchServe's launcher passes on neither signals nor failure.
        command = [
            java,
            "-Xmx512m",
            f"-Dmodel_server_home={torchserve.parent}",
            f"-Djava.io.tmpdir={scratch}",
            f"-Dlog4j.configurationFile={(SHIPPED / 'serving' / 'log4j2.xml').as_uri()}",
            *("-cp", str(torchserve / "frontend" / "*"), MAIN_CLASS),
            *("--python", sys.executable, "-f", _configure(home, serving), "-ncs"),
        ]
        # A TS_ variable could switch authentication off.
        environment = {key: value for key, value in os.environ.items() if not key.startswith("TS_")}
        environment |= {
            "INT2BA_HOME": str(home.root),
            "TMPDIR": scratch,
            "CUDA_VISIBLE_DEVICES": "",
        }
        children.start(command, environment, home.serving / "java.log")
        try:
            version = update_endpoint(home)
        finally:
            children.check()
        state = f"Version {version} answers" if version else "The first run's plans will answer"
        log.info(
            f"{state} at http://{serving.host}:{serving.port}/predictions/{MODEL}\n"
            f"Send the inference key from {home.serving / 'key_file.json'} as a Bearer token."
        )
        # With its lock gone, no deploy and no `forget` would know of this server.
        while lock.exists() and os.path.samestat(held, lock.stat()):
            children.check()
            time.sleep(0.2)
        raise Int2BaError(f"{home.root} was moved or replaced. Start `int2ba serve` again.")


def servers_of(home: Home) -> list[psutil.Process]:
    """This machine's TorchServes that were started for the home's path."""
    return [
        process
        for process in psutil.process_iter(["cmdline"])
        if MAIN_CLASS in (process.info["cmdline"] or ())
        and (process.as_dict(["environ"])["environ"] or {}).get("INT2BA_HOME") == str(home.root)
    ]


def _java() -> str:
    java_home = os.environ.get("JAVA_HOME")
    java = shutil.which("java", path=f"{java_home}/bin" if java_home else None)
    if java is None:
        where = f"in JAVA_HOME ({java_home})" if java_home else "on the PATH"
        raise Int2BaError(
            f"TorchServe needs Java 17 or newer, and there is no java {where}. "
            "On Debian or Ubuntu: apt install default-jre-headless"
        )
    return java


def _torchserve() -> Path:
    package = find_spec("ts")
    if not package or not package.origin or not find_spec("model_archiver"):
        raise Int2BaError('TorchServe is not installed. Install the "serve" extra of Int2Ba.')
    return Path(package.origin).parent


def _configure(home: Home, serving: Serving) -> str:
    folder, host, port = home.serving, serving.host, serving.port
    addresses = {"inference": f"http://{host}:{port}", "management": f"http://{host}:{port + 1}"}
    remove(folder / "key_file.json")  # the last server's keys
    write_text(folder / "addresses.json", json.dumps(addresses))
    write_text(folder / "settings.json", serving.model_dump_json())
    (folder / "store").mkdir(exist_ok=True)
    forget_archives(home, keep=set())
    properties = {
        "inference_address": addresses["inference"],
        "management_address": addresses["management"],
        "metrics_address": f"http://127.0.0.1:{port + 2}",
        "enable_metrics_api": "false",  # it asks for no key
        "grpc_inference_address": "127.0.0.1",
        "grpc_management_address": "127.0.0.1",
        "grpc_inference_port": port + 3,
        "grpc_management_port": port + 4,
        "token_expiration_min": serving.key_minutes,
        "model_store": "store",
        "enable_model_api": "true",
        "allowed_urls": "file:///nowhere",  # archives come from the store, by name
        "max_request_size": MAX_BODY_BYTES,
        "decode_input_request": "false",
        "job_queue_size": 1000,
        "number_of_gpu": 0,
        "disable_system_metrics": "true",
        "metrics_mode": "prometheus",
    }
    if run := home.published():
        properties["load_models"] = archive(
            home, home.live().version(run.id), serving, HANDLER
        ).name
    write_text(folder / "config.properties", "".join(f"{k}={v}\n" for k, v in properties.items()))
    return "config.properties"
