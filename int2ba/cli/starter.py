"""Writes a commented settings file for one export."""

import json
import os
import re
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory

from jinja2 import Environment, PackageLoader, StrictUndefined

from int2ba.atomic import write_text
from int2ba.database import connect
from int2ba.errors import DataError, UsageError
from int2ba.settings import Column, Settings, Source
from int2ba.source.columns import TRANSACTIONS, candidates
from int2ba.source.export import Opening
from int2ba.source.files import find_files, open_file
from int2ba.source.reader import read_source


def write_starter(transactions: Path, items: Path | None, file: Path) -> str | None:
    """Returns the question that the user must answer in the file before a run, if there is one."""
    if file.exists():
        raise UsageError(f"{file} exists. Edit it, or name another file with --config.")
    source = Source(transactions=transactions, items=items)
    newest = find_files(transactions.expanduser())[-1]
    header: list[str] = []
    question = None
    with TemporaryDirectory() as folder:
        try:
            with connect() as db:
                header = next(open_file(newest, Opening(db, Path(folder), TRANSACTIONS, {}))).header
            with connect() as db:
                read_source(db, Settings(source=source), Path(folder))
        except DataError as error:
            question = str(error)
    fits: Mapping[Column, list[int]] = candidates(header, TRANSACTIONS, {})
    templates = Environment(
        loader=PackageLoader(__package__, "."), undefined=StrictUndefined, trim_blocks=True
    )
    templates.filters["toml"] = _toml
    text = templates.get_template("starter.toml.jinja").render(
        transactions=os.path.relpath(transactions.expanduser(), file.parent),
        items=items and os.path.relpath(items.expanduser(), file.parent),
        header=header,
        columns={column: [header[n] for n in places] for column, places in fits.items()},
        required=TRANSACTIONS.required,
        question=re.split(r"[\x00-\x1f\x7f]+", question) if question else [],
    )
    write_text(file.absolute(), text)
    return question


def _toml(text: str) -> str:
    return json.dumps(text, ensure_ascii=False).replace("\x7f", "\\u007f")
