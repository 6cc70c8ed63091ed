"""Writes a commented settings file for one export."""

import os
import re
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from int2ba.atomic import write_text
from int2ba.database import connect, step
from int2ba.errors import DataError, UsageError
from int2ba.ingest.columns.header import Header
from int2ba.ingest.columns.names import TRANSACTIONS
from int2ba.ingest.formats.files import find_files
from int2ba.ingest.intake import take_in
from int2ba.ingest.lines import BY_VALUES
from int2ba.ingest.quoting import is_header
from int2ba.ingest.sensitive import Sensitive, sensitive_groups
from int2ba.scratch import scratch_folder
from int2ba.settings import Column, Settings, Source, as_toml
from int2ba.store.forgotten import Forgotten

# Written down, these stay the same from night to night, whatever the values come to suggest.
WRITTEN: tuple[Column, ...] = (
    *TRANSACTIONS.required,
    "quantity",
    "amount",
    "price",
    "order_id",
    "name",
    "category",
    "department",
    "brand",
)


def write_starter(
    transactions: Path, items: Path | None, file: Path
) -> tuple[str | None, list[Sensitive]]:
    """-> Any question that the user must answer in the file, and what its mail list leaves out."""
    if file.exists():
        raise UsageError(f"{file} exists. Edit it, or name another file with --config.")
    settings = Settings(source=Source(transactions=transactions, items=items))
    find_files(transactions.expanduser())  # a wrong path is an error, not a question
    question, sensitive = None, []
    headers: list[Header] = []
    with scratch_folder() as folder:
        try:
            with connect(spill=folder / "init") as db:
                readings = take_in(db, settings, Forgotten(), folder, headers=headers).transactions
                step(db, "extract/sold_labels")
                sensitive = sensitive_groups(db)
            headers = [reading.staged.header for reading in readings]
            columns = {c: list({reading.columns.get(c) for reading in readings}) for c in WRITTEN}
            rivals: dict[Column, list[str]] = {}
        except DataError as error:
            question = str(error)
            named = {c: _best(headers, c) for c in WRITTEN}
            # Values have not been heard on these, so the user must choose.
            rivals = {c: names for c, names in named.items() if c in BY_VALUES or len(names) > 1}
            columns = {
                c: list(names)
                for c, names in named.items()
                if c not in rivals and len(headers) == 1
            }
    templates = Environment(
        loader=PackageLoader(__package__, "."), undefined=StrictUndefined, trim_blocks=True
    )
    templates.filters["toml"] = as_toml
    text = templates.get_template("starter.toml.jinja").render(
        transactions=os.path.relpath(transactions.expanduser(), file.parent),
        items=items and os.path.relpath(items.expanduser(), file.parent),
        header=dict.fromkeys(
            name for h in headers if is_header(h.names, h.resemblance()) for name in h.names
        ),
        columns=WRITTEN,
        found={
            column: names[0] for column, names in columns.items() if len(names) == 1 and names[0]
        },
        rivals=rivals,
        sensitive=sensitive,
        required=TRANSACTIONS.required,
        question=re.split(r"[\x00-\x1f\x7f]+", question) if question else [],
    )
    write_text(file.absolute(), text)
    return question, sensitive


def _best(headers: list[Header], column: Column) -> list[str]:
    ranks = None if column in BY_VALUES else 1
    names = (h.names[n] for h in headers for rank in h.places(column)[:ranks] for n in rank)
    return list(dict.fromkeys(names))
