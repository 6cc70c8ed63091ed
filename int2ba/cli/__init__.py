"""The `int2ba` command."""

import logging
import sys

import duckdb

from int2ba.cli.commands import app
from int2ba.errors import Int2BaError
from int2ba.terminal import StderrLog, printable, stderr


def main() -> None:
    log = logging.getLogger("int2ba")
    log.addHandler(StderrLog())
    log.setLevel(logging.INFO)
    log.propagate = False
    try:
        app(prog_name="int2ba")
    except (Int2BaError, OSError, duckdb.IOException, duckdb.TransactionException) as error:
        stderr.print(f"Error: {printable(str(error))}", style="red")
        sys.exit(error.status if isinstance(error, Int2BaError) else 1)
