"""What is measured on a night, and what a measure says."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from types import MappingProxyType
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from int2ba.data.history import History
from int2ba.data.open_days import OpenDays
from int2ba.planning.bars import NONE, Bars
from int2ba.planning.lists import NamedList
from int2ba.settings import Change


class Measure(NamedTuple):
    value: float
    sentence: str = ""  # what changed, with both counts
    change: Change | None = None  # the word by which a user accepts it


@dataclass(frozen=True)
class Night:
    """What one run saw."""

    history: History
    days: OpenDays
    bars: Bars
    lists: Mapping[str, NamedList] = field(default_factory=dict)


class Feed(NamedTuple):
    now: Night
    then: Night | None = None  # the published run
    # The last day of trade when each kind of change was accepted. Earlier days set no standard.
    accepted: Mapping[Change, int] = MappingProxyType({})
    scheduled_for: int | None = None  # the shop's today, if nobody is watching
    stores: pa.Table | None = None  # store, day and baskets, by store and day
    # Left out tonight on purpose, so no loss.
    ignored_items: pa.Array = NONE
    stand_ins: pa.Array = NONE
    unlisted_items: pa.Array = NONE  # had a category or department then, and have neither now


def at_most(count: float) -> float:
    """The highest rate that could give so few by chance, at four standard deviations."""
    return float((np.sqrt(count + 1) + 2) ** 2)


def at_least(count: float) -> float:
    return float(max(np.sqrt(count) - 2, 0) ** 2)
