import os
import shutil
from types import SimpleNamespace

import pyarrow.parquet as pq
import pytest
from filelock import FileLock
from hypothesis import Phase, settings

import int2ba
from int2ba.garbage import collect_seldom
from tests.shops import day, history_of, usual_shop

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


@pytest.fixture
def page():
    """A page in a real Chromium."""
    from playwright.sync_api import sync_playwright

    chromium = shutil.which("chromium") or pytest.skip("no chromium on the PATH")
    quiet = ["--disable-background-networking", "--disable-component-update"]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=quiet)
        yield browser.new_page(viewport={"width": 1400, "height": 1000})
