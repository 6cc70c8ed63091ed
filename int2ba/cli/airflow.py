"""Runs a local Airflow with our DAGs: three processes on loopback, with a password of its own."""

import json
import logging
import os
import secrets
import subprocess
import sys
import time
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

from int2ba.atomic import write_text
from int2ba.errors import Int2BaError
from int2ba.pipeline.job import home_for
from int2ba.processes import require_free, supervised
from int2ba.settings import Settings
from int2ba.settings.loading import settings_file
from int2ba.shipped import SHIPPED

log = logging.getLogger(__name__)

KEEP_LOG_DAYS = 30
AIRFLOW = [sys.executable, "-m", "airflow"]
# `airflow standalone` would also open log servers on every network interface.
# Each has its log level. Tasks take the scheduler's; the other two would write megabytes a day.
SERVERS = {
    "api-server": "WARNING",
    "scheduler --skip-serve-logs": "INFO",
    "dag-processor": "WARNING",
}


def run_airflow(settings: Settings, config: Path | None) -> None:
    if not find_spec("airflow"):
        raise Int2BaError('Airflow is not installed. Install the "airflow" extra of Int2Ba.')
    home, url = home_for(settings), f"http://127.0.0.1:{settings.airflow.port}"
    require_free("127.0.0.1", [settings.airflow.port])
    home.set_up()
    folder = home.root / "airflow"
    folder.mkdir(mode=0o700, exist_ok=True)
    environment = _environment(settings, config, folder, url)

    with supervised() as children:
        log.info("Starting Airflow.")
        for command in (["db", "migrate"], ["dags", "reserialize"]):
            done = subprocess.run(
                [*AIRFLOW, *command], env=environment, cwd=folder, capture_output=True
            )
            if done.returncode:
                cause = (done.stdout + done.stderr).decode(errors="replace")[-2000:]
                raise Int2BaError(f"`airflow {' '.join(command)}` failed:\n{cause}")
        for server, level in SERVERS.items():
            command, quiet = server.split(), {"AIRFLOW__LOGGING__LOGGING_LEVEL": level}
            children.start([*AIRFLOW, *command], environment | quiet, folder / f"{command[0]}.log")
        while not _healthy(url):
            children.check()
            time.sleep(0.5)
        log.info(
            f"Airflow is ready at {url}\n"
            f"Sign in as admin, with the password in {folder / 'passwords.json'}\n"
            "Then trigger int2ba_nightly under Dags, and see how it went under Int2Ba."
        )
        children.watch()


def _secret(path: Path, text: str) -> Path:
    """Made once, and here: Airflow would write its own password to the log."""
    if not path.exists():
        write_text(path, text)
        path.chmod(0o600)
    return path


def _environment(settings: Settings, config: Path | None, folder: Path, url: str) -> dict[str, str]:
    passwords = _secret(folder / "passwords.json", json.dumps({"admin": secrets.token_urlsafe(18)}))
    ours: dict[str, object] = {
        "INT2BA_CONFIG": settings_file(config),
        "INT2BA_HOME": settings.home,
        "INT2BA_SOURCE__TRANSACTIONS": settings.source.transactions,
        "INT2BA_SOURCE__ITEMS": settings.source.items,
        "INT2BA_CHECKS__FOLDER": settings.checks.folder,
        "INT2BA_AIRFLOW__KEEP_LOG_DAYS": settings.airflow.keep_log_days or KEEP_LOG_DAYS,
        "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ.get("PATH", "")]),
        "AIRFLOW_HOME": folder,
        "AIRFLOW_CONFIG": folder / "airflow.cfg",
    }
    sections = {
        "API__HOST": "127.0.0.1",
        "API__PORT": settings.airflow.port,
        "API__BASE_URL": url,
        "API_AUTH__JWT_SECRET": _secret(folder / "jwt_secret", secrets.token_hex(64)).read_text(),
        "CORE__EXECUTION_API_SERVER_URL": f"{url}/execution/",
        "CORE__DAGS_FOLDER": SHIPPED / "dags",
        "CORE__LOAD_EXAMPLES": "False",
        "CORE__EXECUTOR": "LocalExecutor",
        "CORE__PARALLELISM": 2,
        "CORE__HOSTNAME_CALLABLE": "socket.gethostname",
        "CORE__SIMPLE_AUTH_MANAGER_ALL_ADMINS": "False",
        "CORE__SIMPLE_AUTH_MANAGER_PASSWORDS_FILE": passwords,
        "LOGGING__DAG_PROCESSOR_LOG_TARGET": "stdout",
        # Or a library's note to Airflow's authors would be logged with each request.
        "LOGGING__NAMESPACE_LEVELS": "py.warnings=ERROR",
        "DATABASE__SQL_ALCHEMY_CONN": f"sqlite:///{folder / 'airflow.db'}",
    }
    ours |= {f"AIRFLOW__{name}": value for name, value in sections.items()}
    # This shell may be set up for another Airflow, with its own DAGs, users and database.
    inherited = {
        name: text for name, text in os.environ.items() if not name.startswith("AIRFLOW__")
    }
    return inherited | {name: str(value) for name, value in ours.items() if value is not None}


def _healthy(url: str) -> bool:
    with (
        suppress(OSError),
        build_opener(ProxyHandler({})).open(f"{url}/api/v2/monitor/health", timeout=5) as reply,
    ):
        health = json.load(reply)
        return all(health[part]["status"] == "healthy" for part in ("scheduler", "dag_processor"))
    return False
