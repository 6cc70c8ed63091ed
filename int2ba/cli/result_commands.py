"""Commands that read what is published, and tell of it."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from int2ba.cli import views
from int2ba.cli.options import Config, HomeOption
from int2ba.settings.loading import load_settings
from int2ba.store.home import Home

app = typer.Typer()


@app.command()
def show(
    user: Annotated[str, Argument(help="The customer's id.")],
    home: HomeOption = None,
    config: Config = None,
) -> None:
    """Show one customer's planned basket."""
    views.show_plan(Home.for_reading(load_settings(config, home=home).home), user)


@app.command()
def status(
    home: HomeOption = None,
    config: Config = None,
    as_json: Annotated[bool, Option("--json", help="For a monitor or a script.")] = False,
) -> None:
    """Show what is published and how the last runs went. Exits 1 if anything is amiss."""
    from int2ba.cli.status import show_status

    if not show_status(Home.for_reading(load_settings(config, home=home).home), as_json):
        raise typer.Exit(1)


@app.command()
def report(
    home: HomeOption = None,
    config: Config = None,
    output: Annotated[Path | None, Option(help="Default: report.html in the home folder")] = None,
) -> None:
    """Write one HTML page on how the plans are doing. Each run writes it too."""
    place = Home(load_settings(config, home=home).home)
    if output and (output.suffix.lower() not in (".html", ".htm") or output.is_dir()):
        raise typer.BadParameter("--output must be a file that ends in .html")
    place.upgrade()
    if not place.runs():
        place.require_published()
    from int2ba.report.page import write_report

    with place.locked(wait=60):
        write_report(place, output or place.report)
    views.say(str(output or place.report))


@app.command()
def alert(config: Config = None) -> None:
    """Send a trial alert to each address in alerts.to."""
    from int2ba.operations.alerts import send_trial

    send_trial(load_settings(config).alerts)
