import pytest

from int2ba import database
from int2ba.cli import app


@pytest.fixture(autouse=True)
def one_thread(request, monkeypatch):
    """On a few rows, more threads only wait for each other. The slow tests keep them."""
    if not request.node.get_closest_marker("slow"):
        monkeypatch.setitem(database.CONFIG, "threads", 1)


@pytest.fixture
def command(capfd):
    """Runs a command in this process, and gives what it printed."""

    def run(*arguments):
        app(list(map(str, arguments)), standalone_mode=False)
        return capfd.readouterr().out

    return run
