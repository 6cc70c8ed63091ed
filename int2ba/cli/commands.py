"""The commands and their options. Each imports its work late, so that --help is instant."""

from datetime import datetime
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from int2ba.cli import views
from int2ba.settings import Device, ModelName, TrainMode, load_settings
from int2ba.store.home import Home

app = typer.Typer(
    help="Plans each customer's next basket.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

HomeOption = Annotated[
    Path | None, Option("--home", help="The folder with all state. Default: ./int2ba-home")
]
Config = Annotated[Path | None, Option(help="The settings file. Default: ./int2ba.toml")]
Transactions = Annotated[Path | None, Option(help="Purchases: a file, or a glob in quotes.")]
Items = Annotated[Path | None, Option(help="Names and categories of the items.")]
AsOf = Annotated[
    datetime | None,
    Option(formats=["%Y-%m-%d"], help="The day to plan for. Only earlier purchases are read."),
]


@app.command()
def run(
    transactions: Transactions = None,
    items: Items = None,
    as_of: AsOf = None,
    home: HomeOption = None,
    config: Config = None,
    model: Annotated[
        ModelName | None, Option(help="Use this model even if trend beats it.")
    ] = None,
    train: Annotated[TrainMode | None, Option(help="Default: auto")] = None,
    device: Annotated[Device | None, Option(help="Default: auto, a GPU if there is one")] = None,
    seed: Annotated[int | None, Option(help="Default: 0")] = None,
    scheduled: Annotated[
        bool, Option("--scheduled", help="For cron: fail if the source has gone stale.")
    ] = False,
    allow_shrink: Annotated[
        bool, Option("--allow-shrink", help="Accept a history much smaller than the last one.")
    ] = False,
) -> None:
    """Run the nightly job: extract, validate, train, gate, plan and publish."""
    source = {"transactions": transactions, "items": items}
    settings = load_settings(
        config, home=home, source=source, model=model, train=train, device=device, seed=seed
    )
    from int2ba.job import Order, run_job

    run_job(settings, Order(as_of.date() if as_of else None, scheduled, allow_shrink))


@app.command()
def demo(
    home: Annotated[Path, Option(help="Where the demo keeps its state.")] = Path("int2ba-demo"),
) -> None:
    """Run the whole job on a year of real grocery purchases, and show a plan."""
    from int2ba.cli.demo import run_demo

    run_demo(home)


@app.command()
def show(
    user: Annotated[str, Argument(help="The customer's id.")],
    home: HomeOption = None,
    config: Config = None,
) -> None:
    """Show one customer's planned basket."""
    views.show_plan(Home(load_settings(config, home=home).home), user)


@app.command()
def status(home: HomeOption = None, config: Config = None) -> None:
    """Show what is published and how the last runs went. Exits 1 if the last one failed."""
    if not views.show_status(Home(load_settings(config, home=home).home)):
        raise typer.Exit(1)
