"""A table of a shop's data, which may lie in many files, and what opening one takes."""

import glob
import os
import re
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from datetime import date
from pathlib import Path
from tempfile import mkstemp
from uuid import uuid4

import duckdb
import pyarrow as pa

from int2ba.database import Connection, literal
from int2ba.ingest.columns.header import Header
from int2ba.ingest.columns.names import Schema
from int2ba.ingest.kept.recall import Recall
from int2ba.settings import Column


@dataclass(frozen=True)
class Part:
    """A file, or one sheet of a workbook."""

    file: Path
    name: str
    sheet: int | None = None
    title: str | None = None  # of the sheet


@dataclass(frozen=True)
class Table:
    """Parts with the same columns, which DuckDB reads in one scan, the oldest first."""

    parts: Sequence[Part]
    names: Sequence[str]
    rows: duckdb.DuckDBPyRelation = field(repr=False)  # each row's part, then the named columns
    types: Sequence[str]
    as_sql: str  # how a user's own query would read it
    zones: Mapping[str, str] = field(default_factory=dict)  # that the file gives its columns
    decimal: str | None = None  # the mark that its format fixes
    counts_quickly: bool = True  # text is limited by its size instead
    copies: Sequence[Path] = ()  # what DuckDB reads of each part, if not the file itself
    has_orders: bool = False  # joined to it from other files
    kind: str = ""  # what a file must have to join it; empty if no file can be opened by itself
    recall: Recall = field(default_factory=Recall, repr=False)

    def __post_init__(self) -> None:
        if len(self.recall.numbers) != len(self.parts):
            object.__setattr__(self, "recall", Recall(range(len(self.parts))))

    @property
    def name(self) -> str:
        more = len(self.parts) - 1
        return self.parts[-1].name + (f" and {more:,} more" if more else "")

    @property
    def size(self) -> int:
        return sum(part.file.stat().st_size for part in self.parts)

    def cell(self, place: int) -> str:
        """Columns go by position, so that no name from a file enters a query."""
        return f"#{place + 2}"

    def of_each_part(self, values: Sequence[object]) -> str:
        """An expression that gives each row the value for its part."""
        listed = ", ".join("null" if value is None else literal(value) for value in values)
        return f"([{listed}]::varchar[])[#1 + 1]"

    def with_column(self, name: str, expression: str) -> Table:
        return replace(
            self,
            names=[*self.names, name],
            rows=self.rows.project(f"*, ({expression})::varchar as added{len(self.names)}"),
            types=[*self.types, "VARCHAR"],
        )


@dataclass(frozen=True)
class Opening:
    db: Connection
    scratch: Path  # a private folder that is deleted afterwards
    closing: ExitStack  # what to undo once the tables have been read
    schema: Schema
    chosen: Mapping[Column, str]  # the user's own mapping
    encoding: str | None = None
    table: str | None = None  # the user's choice of sheet or table
    passed_over: dict[str, str] = field(default_factory=dict)  # files and sheets, with the reason
    since: Mapping[Path, date] = field(default_factory=dict)  # what each query is to ask for

    def header(self, names: Sequence[str]) -> Header:
        return Header(names, self.schema, self.chosen)

    def view_of(self, rows: duckdb.DuckDBPyRelation | pa.Table) -> str:
        """A name by which a query can read these rows."""
        name = f"rows_{uuid4().hex}"
        self.db.register(name, rows)
        return name

    def new_file(self) -> Path:
        descriptor, path = mkstemp(dir=self.scratch)
        os.close(descriptor)
        return Path(path)


def path_list(paths: Sequence[Path]) -> str:
    """As DuckDB's readers take them. They would expand a * or [ in a name."""
    return "[" + ", ".join(literal(glob.escape(str(path))) for path in paths) + "]"


def pattern_for(parts: Sequence[Part]) -> str:
    """The parts' files as one literal, for a query that a user is to keep."""
    files = [part.file for part in parts]
    if len(set(files)) == 1:
        return literal(files[0])
    folder = Path(os.path.commonpath(files))
    depth = "**/" if any(file.parent != folder for file in files) else ""
    starts = {re.split(r"[\W\d]", file.name)[0] for file in files}
    return literal(folder / f"{depth}{starts.pop() if len(starts) == 1 else ''}*{files[0].suffix}")
