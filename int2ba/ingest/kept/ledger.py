"""What is known of the files behind the kept lines."""

from collections.abc import Mapping, Sequence
from datetime import date
from typing import Any

from pydantic import BaseModel

Row = dict[str, Any]


class KeptFile(BaseModel):
    number: int  # as its lines have it
    stamp: str  # changes when the file does
    kind: str  # of its table
    rows: int = 0
    # Only for a query that can ask for recent days.
    read_in_full: date | None = None
    last_day: date | None = None


class Findings(BaseModel):
    """What reading one table measured, and decided from that. None of it names a customer."""

    reach: int = 0  # how many of the first rows were measured
    of_first_rows: dict[str, Row] = {}
    of_every_file: dict[str, list[Row]] = {}
    verdicts: dict[str, str] = {}


class KeptTable(BaseModel):
    names: Sequence[str]
    types: Sequence[str]
    zones: Mapping[str, str]
    findings: Findings


class Ledger(BaseModel):
    way: str = ""  # a digest of the code and the settings that read the files
    run_id: str = ""  # that last read them
    forgotten: str = ""  # a digest of those who are left out
    endings: list[str] = []  # by which they were recognised
    files: dict[str, KeptFile] = {}  # by path, the oldest first
    tables: dict[str, KeptTable] = {}  # by kind
    next_file: int = 0
    next_row: int = 0
    # So many came with the last full read. They are in the order of the customers' ids.
    sorted_rows: int = 0
    sorted_customers: int = 0
