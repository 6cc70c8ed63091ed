"""The control group: customers whom campaigns leave alone, so that their effect can be measured.

A salted hash gives each id a place from 0 to 1, and the group is those below the share. Nothing is
kept of any customer. It follows the runs' records, so a rollback does not change it.
"""

import hashlib
import secrets
from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from int2ba.compute.arrays import Flags, Floats
from int2ba.data.spellings import loosely
from int2ba.store.records import Run, required
from int2ba.store.stage_results import Control


class Spell(NamedTuple):
    """Days in a row with a control group."""

    salt: str
    shares: dict[date, float]  # each from that day on
    end: date  # the first day after it, or else the day of the latest plans


def places(salt: str, ids: pa.Array) -> Floats:
    """An id keeps its place if it loses its leading zeros or changes its case."""
    texts = loosely(ids).to_pylist()
    digests = b"".join(hashlib.sha256(f"{salt}{text}".encode()).digest()[:4] for text in texts)
    return np.frombuffer(digests, ">u4") / 2**32


def in_control(control: Control | None, ids: pa.Array) -> Flags:
    return places(control.salt, ids) < control.share if control else np.zeros(len(ids), np.bool_)


def current(runs: Sequence[Run]) -> Control | None:
    return next((of(run) for run in _ever_published(runs)[-1:]), None)


def with_share(runs: Sequence[Run], share: float) -> Control | None:
    """For the next run. A home keeps its salt, so a larger group holds all of a smaller one."""
    salts = (control.salt for control in map(of, runs) if control)
    return Control(salt=next(salts, secrets.token_hex(16)), share=share) if share else None


def spells(runs: Sequence[Run]) -> list[Spell]:
    """Oldest first. Of several runs for one day, the last counts."""
    by_day: dict[date, Control | None] = {}
    for run in _ever_published(runs):
        day = required(run.as_of)
        # Plans for a later day than this run's were undone before their day came.
        while by_day and next(reversed(by_day)) >= day:
            by_day.popitem()
        by_day[day] = of(run)
    found: list[Spell] = []
    is_on = False
    for day, control in by_day.items():
        if control and not is_on:
            found.append(Spell(control.salt, {}, day))
        if control:
            found[-1].shares[day] = control.share
        if control or is_on:
            found[-1] = found[-1]._replace(end=day)
        is_on = control is not None
    return found


def _ever_published(runs: Sequence[Run]) -> list[Run]:
    return [run for run in runs if run.status in ("published", "rolled back")]


def of(run: Run) -> Control | None:
    """The group that it was published with."""
    return run.published.control if run.published else None
