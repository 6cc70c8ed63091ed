"""Where rows go, and with which of the shop's own columns."""

import logging
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from itertools import count, takewhile
from pathlib import Path

import pyarrow as pa

from int2ba.atomic import building
from int2ba.database import Connection, connect, identifier, step
from int2ba.errors import UsageError
from int2ba.ingest.contacts import Contacts, read_contacts
from int2ba.operations.export import files, mail_tools
from int2ba.scratch import scratch_folder

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Delivery:
    file: Path
    overwrite: bool = False
    tool: str | None = None
    contacts: Path | None = None
    columns: Sequence[str] | None = None  # of the contacts; all by default, and none for a tool

    def __post_init__(self) -> None:
        kinds = (".csv",) if self.tool else (".csv", ".parquet")
        if self.tool and self.tool not in mail_tools.TOOLS:
            raise UsageError(
                f'Cannot export for "{self.tool}": only {", ".join(mail_tools.TOOLS)}.'
            )
        if self.file.suffix.lower() not in kinds:
            raise UsageError(f"{self.file} must end in {' or '.join(kinds)}.")
        if self.columns and not self.contacts:
            raise UsageError("--columns names columns of the file in --contacts.")
        if self.contacts and self.contacts.resolve() == self.file.resolve():
            raise UsageError(f"{self.file} is the file of contacts. Choose another name.")
        for file in (self.file, *self._later_parts(2)):
            if file.is_dir() or (file.exists() and not self.overwrite):
                raise UsageError(
                    f"{file} exists. Choose another name, or add --overwrite to replace a file."
                )

    def send(self, rows: pa.RecordBatchReader, customers: pa.Array, label: str) -> list[Path]:
        """`customers` are all of the shop's. -> The files, which appear only once all are whole."""
        written: list[Path] = []
        with (
            scratch_folder() as scratch,
            connect(spill=scratch / "export") as db,
            ExitStack() as made,
        ):

            def begin(number: int) -> Path:
                written.append(self._part(number))
                return made.enter_context(building(written[-1].absolute()))

            db.register("known_customers", pa.table({"user_id": customers}))
            contacts = self._read_contacts(db, scratch)
            own = mail_tools.addressed(db, self.tool, contacts) if self.tool else []
            step(db, "export/streaming")
            # Given the reader itself, DuckDB would have Arrow read ahead without limit.
            db.from_arrow(rows.__arrow_c_stream__()).create_view("exported")
            if self.tool:
                laid_out = mail_tools.for_tool(db, self.tool, own, f"int2ba_{label}")
                mail_tools.write_parts(laid_out, self.tool, map(begin, count(1)))
            else:
                files.write(db.sql(_beside(rows.schema.names, contacts)), begin(1))
        for stale in self._later_parts(len(written) + 1):
            stale.unlink()
        return written

    def _read_contacts(self, db: Connection, scratch: Path) -> Contacts | None:
        if not self.contacts:
            return None
        wanted = self.columns or ([] if self.tool else None)
        contacts = read_contacts(db, self.contacts.expanduser().absolute(), wanted, scratch)
        if contacts.ambiguous:
            log.warning(
                f"{contacts.ambiguous:,} customers have several rows in {self.contacts} that "
                "differ, so none of those is used."
            )
        return contacts

    def _part(self, number: int) -> Path:
        return self.file.with_stem(f"{self.file.stem}.part{number}") if number > 1 else self.file

    def _later_parts(self, first: int) -> list[Path]:
        """Of an earlier export for a tool under this name."""
        return list(takewhile(Path.exists, map(self._part, count(first)))) if self.tool else []


def _beside(ours: list[str], contacts: Contacts | None) -> str:
    if not contacts:
        return "from exported"
    cells = ["exported.*"]
    for title, column in contacts.columns.items():
        cells.append(f"{column} as {identifier('contact_' * (title.lower() in ours) + title)}")
    return f"select {', '.join(cells)} from exported left join contacts using (user_id)"
