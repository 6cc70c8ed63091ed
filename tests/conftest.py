import os
import shutil
import subprocess
import tempfile
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import patch

import pyarrow.parquet as pq
import pytest
from filelock import FileLock
from hypothesis import Phase, settings

import int2ba
from benchmarks.servers import free_ports
from int2ba.garbage import collect_seldom
from tests.ingest.shop_databases import VALUES
from tests.programs import lacking
from tests.shops import CAMPAIGN, day, history_of, usual_shop

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    max_examples=40,
    database=None,
    phases=[Phase.generate],
)
settings.load_profile("seeded")
collect_seldom()


def pytest_collection_modifyitems(items):
    """The files that take longest go first, so that no worker is left alone with one at the end."""
    with_servers = {item.path for item in items if item.get_closest_marker("server")}
    items.sort(key=lambda item: item.path not in with_servers)


@pytest.fixture(autouse=True)
def own_settings(tmp_path, monkeypatch):
    """No test sees the developer's settings, or leaves files in the checkout."""
    for name in list(os.environ):
        if name.startswith("INT2BA_"):
            monkeypatch.delenv(name)
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def shop(tmp_path_factory):
    folder = tmp_path_factory.mktemp("shop")
    transactions, items = usual_shop()
    files = {name: folder / f"{name}.parquet" for name in ("transactions", "items")}
    pq.write_table(transactions, files["transactions"])
    pq.write_table(items, files["items"])
    flags = [part for name, path in files.items() for part in (f"--{name}", path)]
    return SimpleNamespace(
        **files, files=files, flags=flags, frame=transactions.to_pandas(), catalogue=items
    )


@pytest.fixture(scope="session")
def history(shop):
    return history_of(shop.frame, shop.catalogue)


@pytest.fixture(scope="session")
def first_night(shop, tmp_path_factory):
    """A home with a trained model, published for day 90. Use `home` to change it."""
    base = tmp_path_factory.getbasetemp()
    # One for all workers, so that they do not each compile the same code.
    folder = (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "first-night"
    with FileLock(folder.with_suffix(".lock")):
        if not (folder / "results.duckdb").exists():
            int2ba.run(**shop.files, as_of=day(90), home=folder, device="cpu")
    return folder


@pytest.fixture
def home(first_night, tmp_path):
    return shutil.copytree(first_night, tmp_path / "home", symlinks=True)


@pytest.fixture(scope="session")
def campaign_night(first_night, shop):
    """That home, planned again for day 90 with two lists and a control group."""
    folder = first_night.with_name("campaign-night")
    with FileLock(folder.with_suffix(".lock")):
        if not folder.exists():
            shutil.copytree(first_night, folder, symlinks=True)
            with patch("secrets.token_hex", return_value="the same group in every test run"):
                int2ba.run(**shop.files, as_of=day(90), home=folder, train="none", **CAMPAIGN)
    return folder


@pytest.fixture
def campaign(campaign_night, tmp_path):
    return shutil.copytree(campaign_night, tmp_path / "campaign", symlinks=True)


@pytest.fixture(scope="session")
def postgres():
    found = shutil.which("initdb") or next(Path("/usr/lib/postgresql").glob("*/bin/initdb"), None)
    programs = Path(found or lacking("PostgreSQL")).resolve().parent
    port, password = free_ports(1), "pa55'word"
    user = "postgres" if os.geteuid() == 0 else None  # it refuses to run as root
    with tempfile.TemporaryDirectory() as folder:

        def run(program, *arguments):
            subprocess.run(
                [programs / program, *arguments],
                user=user,
                cwd=folder,
                check=True,
                stdout=subprocess.DEVNULL,
            )

        if user:
            shutil.chown(folder, user)
        Path(folder, "password").write_text(password)
        run(
            "initdb",
            "-D",
            "data",
            "-U",
            "shop",
            "-E",
            "UTF8",
            "--pwfile",
            "password",
            "--auth-host",
            "scram-sha-256",
        )
        run("pg_ctl", "-D", "data", "-w", "-o", f"-h 127.0.0.1 -p {port} -k {folder}", "start")
        try:
            table = f"create table lines as select * from ({VALUES}) t(customer, day, sku, qty)"
            run("psql", "-h", folder, "-p", str(port), "-U", "shop", "postgres", "-c", table)
            yield f"shop:pa55%27word@127.0.0.1:{port}/postgres"
        finally:
            run("pg_ctl", "-D", "data", "-w", "-m", "immediate", "stop")


@pytest.fixture
def page():
    """A page in a real Chromium."""
    from playwright.sync_api import sync_playwright

    chromium = shutil.which("chromium") or lacking("Chromium")
    quiet = ["--disable-background-networking", "--disable-component-update"]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=quiet)
        yield browser.new_page(viewport={"width": 1400, "height": 1000})
