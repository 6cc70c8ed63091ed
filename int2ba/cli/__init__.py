"""The `int2ba` command. Each subcommand imports its work late, so that --help is instant."""

import logging
import os
import sys
from importlib.metadata import version
from pathlib import Path
from typing import Annotated

import duckdb
import typer

from int2ba.cli import (
    campaign_commands,
    job_commands,
    result_commands,
    server_commands,
    source_commands,
)
from int2ba.errors import Int2BaError
from int2ba.garbage import collect_seldom
from int2ba.signals import Stopped, unwinding_on_signals
from int2ba.terminal import StderrLog, outlive_readers, printable, stderr

app = typer.Typer(
    help="Plans each customer's next basket.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for group in (job_commands, source_commands, result_commands, campaign_commands, server_commands):
    app.add_typer(group.app)


def _show_version(asked: bool) -> None:
    if asked:
        print(version("int2ba"))
        raise typer.Exit


@app.callback()
def _options(
    _: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    pass


def _allow_for_no_home() -> None:
    """As for a service's account, or a container's user that the system has no entry for."""
    try:
        Path.home()
    except RuntimeError:  # which would end the import of Great Expectations
        os.environ["HOME"] = "/nonexistent"
    # It would warn on every run, and then do well with a temporary folder.
    logging.getLogger("matplotlib").setLevel(logging.ERROR)


def main() -> None:
    collect_seldom()
    outlive_readers()
    log = logging.getLogger("int2ba")
    log.addHandler(StderrLog())
    log.setLevel(logging.INFO)
    log.propagate = False
    _allow_for_no_home()
    try:
        with unwinding_on_signals():
            app(prog_name="int2ba")
    except Stopped as stop:
        stderr.print(str(stop))
        sys.exit(stop.status)
    except (Int2BaError, OSError, duckdb.Error) as error:
        stderr.print(f"Error: {printable(str(error))}", style="red")
        sys.exit(error.status if isinstance(error, Int2BaError) else 1)
