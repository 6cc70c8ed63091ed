"""Whole nights through the command line, Python and Airflow; and ALS refitted beside each."""

import subprocess
from collections.abc import Iterator
from datetime import date, datetime

import int2ba
from benchmarks.servers import INT2BA, Airflow, running
from benchmarks.speed.models import als, our_planning
from benchmarks.speed.timing import Figures, Row, Shop, apart, medians, seconds, shown, times
from int2ba.pipeline.stages import STAGES
from int2ba.store.home import Home


def _by_command(shop: Shop, day: date, train: str) -> Figures:
    command = [*INT2BA, "run", *shop.flags, f"--home={shop.home}", f"--as-of={day}"]
    wall = seconds(
        lambda: subprocess.run([*command, f"--train={train}"], check=True, capture_output=True)
    )
    stages = Home(shop.home).require_published().seconds
    return stages | {"wall": wall, "model": stages["train"] + stages["gate"] + stages["plan"]}


def _by_python(shop: Shop, day: date) -> Figures:
    files = shop.data / "transactions.parquet", shop.data / "items.parquet"
    return {
        "wall": seconds(lambda: int2ba.run(*files, as_of=day, home=shop.home, train="finetune"))
    }


def _rows(night: str, figures: Figures) -> Iterator[Row]:
    yield Row(f"CLI: {night} night", shown(figures["wall"], figures["peak"]))
    yield Row("... by stage, s", ", ".join(f"{name} {figures[name]:.3g}" for name in STAGES[:-1]))


def first_night(shop: Shop) -> Iterator[Row]:
    yield from _rows("first", apart(_by_command, shop, shop.days.pop(0), "full"))


def later_nights(shop: Shop) -> Iterator[Row]:
    rounds = [
        (
            apart(_by_command, shop, shop.days.pop(0), "finetune"),
            apart(als, shop.home),
            apart(our_planning, shop.home),
        )
        for _ in range(shop.repeats)
    ]
    night, theirs, ours = map(medians, zip(*rounds, strict=True))
    yield from _rows("later", night)
    refit = theirs["fit"] + theirs["recommend"]
    yield Row(
        "... its fine-tuning, gate and plan",
        shown(night["model"]),
        "ALS fit and recommend",
        shown(refit, theirs["peak"]),
        times(night["model"], refit),
    )
    yield Row(
        "Planning for all customers",
        shown(ours["plan"], ours["peak"]),
        "ALS recommend",
        shown(theirs["recommend"]),
        times(ours["plan"], theirs["recommend"]),
    )


def python_nights(shop: Shop) -> Iterator[Row]:
    night = medians(apart(_by_python, shop, shop.days.pop(0)) for _ in range(shop.repeats))
    yield Row("Python: later night", shown(night["wall"], night["peak"]))


def dag_nights(shop: Shop) -> Iterator[Row]:
    def night(airflow: Airflow) -> Figures:
        run = airflow.trigger("int2ba_nightly", as_of=str(shop.days.pop(0)), train="finetune")
        airflow.finished(run, seconds=7200)
        ended = airflow.call("GET", run)
        assert ended["state"] == "success", f"see {shop.home / 'airflow'}"
        start, end = (datetime.fromisoformat(ended[key]) for key in ("queued_at", "end_date"))
        return {"wall": (end - start).total_seconds()}

    unscheduled = {"INT2BA_AIRFLOW": '{"nightly": ""}'}
    with running(Airflow(shop.home, *shop.flags, **unscheduled)) as airflow:
        wall = medians(night(airflow) for _ in range(shop.repeats))["wall"]
    yield Row("DAG: later night", shown(wall))
