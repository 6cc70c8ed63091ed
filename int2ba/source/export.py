"""One table of a shop's data, and what opening one takes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import duckdb

from int2ba.database import Connection
from int2ba.settings import Column
from int2ba.source.columns import Layout, resemblance


@dataclass(frozen=True)
class Export:
    name: str
    header: list[str]
    rows: duckdb.DuckDBPyRelation
    counts_quickly: bool = True  # text is limited by its size instead
    zones: Mapping[str, str] = field(default_factory=dict)  # that the file gives its columns


@dataclass(frozen=True)
class Opening:
    db: Connection
    scratch: Path  # a private folder that is deleted afterwards
    layout: Layout
    columns: Mapping[Column, str]  # the user's own mapping
    encoding: str | None = None
    table: str | None = None  # the user's choice of sheet or table

    def resemblance(self, header: Sequence[str]) -> int:
        return resemblance(header, self.layout, self.columns)
