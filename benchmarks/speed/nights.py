"""Whole nights through the command line, Python and Airflow, and the peers' beside them."""

import subprocess
import sys
from collections.abc import Iterator
from datetime import date, datetime
from pathlib import Path

import int2ba
from benchmarks.servers import INT2BA, Airflow, running
from benchmarks.speed.models import als_recommend
from benchmarks.speed.shop import Shop
from benchmarks.speed.timing import Figures, Row, apart, medians, seconds, shown, times
from int2ba.pipeline.stages import STAGES
from int2ba.store.home import Home


def _timed(command: list[object], folder: Path | None = None) -> Figures:
    def run() -> None:
        done = subprocess.run(list(map(str, command)), cwd=folder, capture_output=True, text=True)
        assert not done.returncode, done.stderr

    return {"wall": seconds(run)}


def _night(shop: Shop, day: date, train: str, checkout: Path | None = None) -> Figures:
    home = shop.scratch / "other" if checkout else shop.home
    flags = [*shop.flags, f"--home={home}", f"--as-of={day}", f"--train={train}"]
    figures = apart(_timed, [*INT2BA, "run", *flags], checkout)
    return figures if checkout else figures | Home(home).require_published().seconds


def _by_python(shop: Shop, day: date) -> Figures:
    return {
        "wall": seconds(
            lambda: int2ba.run(*shop.files, as_of=day, home=shop.home, train="finetune")
        )
    }


def _rows(night: str, ours: Figures, peers: dict[str, Figures]) -> Iterator[Row]:
    yield Row(f"CLI: {night} night", shown(ours["wall"], ours["peak"]))
    yield Row("... by stage, s", ", ".join(f"{name} {ours[name]:.3g}" for name in STAGES[:-1]))
    for name, theirs in peers.items():
        ratio = times(ours["wall"], theirs["wall"])
        yield Row("... beside", "", name, shown(theirs["wall"], theirs["peak"]), ratio)


def _other_version(shop: Shop, day: date, train: str) -> dict[str, Figures]:
    return {shop.other.name: _night(shop, day, train, shop.other)} if shop.other else {}


def first_night(shop: Shop) -> Iterator[Row]:
    day = shop.next_night()
    yield from _rows("first", _night(shop, day, "full"), _other_version(shop, day, "full"))


def later_nights(shop: Shop, with_peers: bool = True) -> Iterator[Row]:
    def in_turn(day: date) -> dict[str, Figures]:
        found = {"ours": _night(shop, day, "finetune")}
        if with_peers:
            script = [sys.executable, shop.script, shop.files[0], day, shop.scratch / "als.duckdb"]
            found |= _other_version(shop, day, "finetune")
            found["The ALS script"] = apart(_timed, script)
            found["recommend"] = apart(als_recommend, shop.home)
        return found

    rounds = [in_turn(shop.next_night()) for _ in range(shop.repeats)]
    peers = {name: medians(found[name] for found in rounds) for name in rounds[0]}
    ours, recommend = peers.pop("ours"), peers.pop("recommend", None)
    yield from _rows("later", ours, peers)
    if recommend:
        own, theirs = ours["plan"], recommend["wall"]
        yield Row(
            "... its plan stage", shown(own), "ALS recommend", shown(theirs), times(own, theirs)
        )


def python_nights(shop: Shop) -> Iterator[Row]:
    night = medians(apart(_by_python, shop, shop.next_night()) for _ in range(shop.repeats))
    yield Row("Python: later night", shown(night["wall"], night["peak"]))


def dag_nights(shop: Shop) -> Iterator[Row]:
    def night(airflow: Airflow) -> Figures:
        run = airflow.trigger("int2ba_nightly", as_of=str(shop.next_night()), train="finetune")
        airflow.finished(run, seconds=7200)
        ended = airflow.call("GET", run)
        assert ended["state"] == "success", f"see {shop.home / 'airflow'}"
        start, end = (datetime.fromisoformat(ended[key]) for key in ("queued_at", "end_date"))
        return {"wall": (end - start).total_seconds()}

    unscheduled = {"INT2BA_AIRFLOW": '{"nightly": ""}'}
    with running(Airflow(shop.home, *shop.flags, **unscheduled)) as airflow:
        wall = medians(night(airflow) for _ in range(shop.repeats))["wall"]
    yield Row("DAG: later night", shown(wall))
