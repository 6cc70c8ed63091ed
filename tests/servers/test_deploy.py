"""Deploys and rollbacks against a real TorchServe."""

import shutil
import signal
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest
import requests

import int2ba
from benchmarks.servers import Endpoint, running, wait_for
from int2ba.cli import job_commands
from int2ba.endpoint import deployment
from int2ba.endpoint.client import TorchServe
from int2ba.settings import Serving
from int2ba.store.home import Home
from tests import victims
from tests.commands import cli
from tests.shops import day

pytestmark = pytest.mark.server


def night(shop, home, number, **options):
    return int2ba.run(**shop.files, as_of=day(number), home=home, **options).run


def test_archiving_leaves_the_temporary_folder_alone(home, tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    (theirs := tmp_path / "int2ba" / "precious").mkdir(parents=True)
    made = deployment.archive(Home(home), "000001", Serving(), deployment.HANDLER)
    assert theirs.exists() and list(made.parent.iterdir()) == [made]


def test_no_request_fails_during_three_deploys_and_a_rollback(home, shop):
    done, deadline = threading.Event(), time.monotonic() + 400

    def client(body):
        seen = Counter()
        with requests.Session() as session:
            while not done.wait(0.02) and time.monotonic() < deadline:
                reply = endpoint.post(body, session=session)  # always with the first key
                seen[reply.status_code, reply.json().get("as_of")] += 1
        return seen

    bodies = [{"user_id": "c1"}, {"user_id": "c2", "cart": ["i1"]}, {"user_id": "new"}] * 2
    with running(Endpoint(home)) as endpoint, ThreadPoolExecutor(len(bodies)) as pool:
        clients = [pool.submit(client, body) for body in bodies]
        try:
            for number in range(91, 94):
                night(shop, home, number, train="auto" if number % 3 == 0 else "none")
                assert endpoint.as_of() == str(day(number))
            assert TorchServe(home / "serving").versions() == {"000003": True, "000004": True}
            assert cli("rollback", "--home", home).returncode == 0
            assert endpoint.as_of() == str(day(92))
        finally:
            done.set()
        seen = sum((client.result() for client in clients), Counter())
    assert set(seen) == {(200, str(day(number))) for number in range(90, 94)}
    assert seen.total() > 300


def test_broken_and_killed_deploys_leave_a_version_serving(home, shop, tmp_path, monkeypatch):
    with running(Endpoint(home)) as endpoint:
        (tmp_path / "handler.py").write_text("raise ImportError('broken')")
        with monkeypatch.context() as patch:
            patch.setattr(deployment, "HANDLER", tmp_path / "handler.py")
            with pytest.raises(int2ba.Int2BaError, match="Version 000001 still answers"):
                night(shop, home, 91)
        assert endpoint.as_of() == str(day(90))
        assert TorchServe(home / "serving").versions() == {"000001": True}
        assert cli("status", "--home", home).returncode == 1

        # The log says why a worker did not start.
        manifest = home / "models" / Home(home).published().chosen.model_version / "manifest.json"
        sound = manifest.read_text()
        manifest.write_text(sound.replace('"model": "int2ba"', '"model": "gone"'))
        assert cli("deploy", "--home", home).returncode == 1
        assert 'no model "gone"' in (home / "serving/torchserve.log").read_text()
        manifest.write_text(sound)

        # The endpoint's run outlives the kept releases.
        for number in (92, 93):
            night(shop, home, number, deploy=False, train="none")
        assert (home / "runs/000001").exists()
        for _ in range(2):
            assert cli("deploy", "--home", home).returncode == 0
        assert endpoint.as_of() == str(day(93))

        options = {**shop.files, "home": home, "train": "none", "as_of": day(94)}
        changes = victims.changes(options, tmp_path, "deploy")
        archived = max(
            n for n, change in enumerate(changes[:-4]) if change == ["deploy", "os.rename"]
        )
        for number, delay in ((95, 0), (96, 0.5)):  # before registering, and in the midst of it
            victim = victims.start(
                options | {"as_of": day(number)}, archived, delay, stage="deploy"
            )
            assert victims.exit_code(victim) == -signal.SIGKILL
            assert endpoint.as_of() == str(day(number - 1))
            assert cli("deploy", "--home", home).returncode == 0
            assert endpoint.as_of() == str(day(number))

        # A rollback that is killed between the table and the endpoint.
        copy = shutil.copytree(home, tmp_path / "copy", symlinks=True)
        changes = victims.changes({"home": copy}, tmp_path, work=job_commands.rollback)
        point = changes.index(["begin", "os.symlink"]) + 2
        victim = victims.start({"home": home}, point, work=job_commands.rollback)
        assert victims.exit_code(victim) == -signal.SIGKILL
        status = cli("status", "--home", home)
        assert status.returncode == 1 and "not the published run" in status.stdout
        assert f"on {day(95)}" in status.stdout and endpoint.as_of() == str(day(96))
        assert cli("rollback", "--home", home).returncode == 0
        assert endpoint.as_of() == str(day(95)) and cli("status", "--home", home).returncode == 0


def test_a_restart_serves_the_live_version_and_expired_keys_are_renewed(tmp_path, shop):
    home = tmp_path / "home"
    with running(Endpoint(home, INT2BA_SERVING__KEY_MINUTES="0.1")) as endpoint:
        wait_for(lambda: "InvalidKey" in endpoint.post({"user_id": "c1"}).text)
        night(shop, home, 90, model="trend")
        assert cli("renew-key", "--home", home).returncode == 0
        assert endpoint.as_of() == str(day(90))

        family = endpoint.family()
        endpoint.process.kill()
        endpoint.process.wait()
        wait_for(
            lambda: all(not p.is_running() or p.status() == psutil.STATUS_ZOMBIE for p in family)
        )
    night(shop, home, 91, model="trend")
    with running(Endpoint(home)) as endpoint:
        assert endpoint.as_of() == str(day(91))
