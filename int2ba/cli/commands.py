"""The commands and their options. Each imports its work late, so that --help is instant."""

import json
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from int2ba.cli import views
from int2ba.errors import Int2BaError
from int2ba.settings import Device, ModelName, TrainMode, load_settings
from int2ba.shipped import SHIPPED
from int2ba.store.home import Home

if TYPE_CHECKING:
    from int2ba.endpoint.client import TorchServe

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
DeviceOption = Annotated[
    Device | None, Option("--device", help="Default: auto, a GPU if there is one")
]
Seed = Annotated[int | None, Option(help="Default: 0")]
Port = Annotated[int | None, Option(help="The port to listen on.")]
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
    device: DeviceOption = None,
    seed: Seed = None,
    scheduled: Annotated[
        bool, Option("--scheduled", help="For cron: fail if the source has gone stale.")
    ] = False,
    allow_shrink: Annotated[
        bool, Option("--allow-shrink", help="Accept a history much smaller than the last one.")
    ] = False,
    deploy: Annotated[bool, Option(help="Update the endpoint, if one is running.")] = True,
) -> None:
    """Run the nightly job: extract, validate, train, gate, plan, publish and deploy."""
    source = {"transactions": transactions, "items": items}
    settings = load_settings(
        config, home=home, source=source, model=model, train=train, device=device, seed=seed
    )
    from int2ba.job import Order, run_job

    run_job(settings, Order(as_of.date() if as_of else None, scheduled, allow_shrink, deploy))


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


@app.command()
def evaluate(
    transactions: Transactions = None,
    items: Items = None,
    config: Config = None,
    models: Annotated[
        list[str] | None,
        Option("--models", "--model", help="Names, with commas. Default: int2ba and the baselines"),
    ] = None,
    against: Annotated[str, Option(help="The model that gains are measured from.")] = "buy-again",
    start: Annotated[
        datetime | None, Option(formats=["%Y-%m-%d"], help="Default: so as to end with the data")
    ] = None,
    nights: Annotated[int, Option(min=1, max=3650)] = 14,
    as_json: Annotated[bool, Option("--json", help="Print JSON instead of tables.")] = False,
    device: DeviceOption = None,
    seed: Seed = None,
) -> None:
    """Compare models on your own data, by replaying past nights."""
    source = {"transactions": transactions, "items": items}
    settings = load_settings(config, source=source, device=device, seed=seed)
    from int2ba.stages.evaluate import USUAL_MODELS, evaluate

    names = ",".join(models or USUAL_MODELS).replace(",", " ").split()
    comparison = evaluate(settings, names, against, start.date() if start else None, nights)
    if as_json:
        print(json.dumps(comparison, indent=1))
    else:
        views.show_comparison(comparison)


@app.command()
def rollback(home: HomeOption = None, config: Config = None) -> None:
    """Restore the previous model, results and endpoint, and put training on hold."""
    settings = load_settings(config, home=home)
    from int2ba.stages import deploy, rollback

    rollback.rollback(settings)
    deploy.deploy(settings)


@app.command()
def deploy(home: HomeOption = None, config: Config = None) -> None:
    """Bring a running endpoint to the live plans, after a run that did not."""
    from int2ba.stages import deploy

    settings = load_settings(config, home=home)
    Home(settings.home).require_published()
    deploy.deploy(settings)


@app.command()
def serve(home: HomeOption = None, config: Config = None, port: Port = None) -> None:
    """Run the endpoint (TorchServe) in the foreground, on PORT to PORT+4. Default: 8080"""
    settings = load_settings(config, home=home, serving={"port": port})
    from int2ba.endpoint.server import serve

    serve(settings)


@app.command()
def renew_key(home: HomeOption = None, config: Config = None) -> None:
    """Replace the running endpoint's inference key. The old one stops working at once."""
    server = _endpoint(home, config)
    server.renew("inference")
    views.say(f"The new key is in {server.folder / 'key_file.json'}.")


@app.command()
def airflow(
    transactions: Transactions = None,
    items: Items = None,
    home: HomeOption = None,
    config: Config = None,
    port: Port = None,
) -> None:
    """Run a local Airflow with Int2Ba's DAGs in the foreground. Default port: 8090"""
    from int2ba.cli.airflow import run_airflow

    source = {"transactions": transactions, "items": items}
    run_airflow(load_settings(config, home=home, source=source, airflow={"port": port}), config)


@app.command()
def ping(home: HomeOption = None, config: Config = None) -> None:
    """Ask the running endpoint for a real plan. For health checks: exits 1 if none comes."""
    server = _endpoint(home, config)
    if server.default() is None:
        views.say("The endpoint is running, and waits for the first run.")
    else:
        views.say(f"The endpoint answers for {server.predict({'user_id': 'ping'})['as_of']}.")


@app.command()
def dags_folder() -> None:
    """Print the folder with the DAGs, for linking into an existing Airflow."""
    print(SHIPPED / "dags")


def _endpoint(home: Path | None, config: Path | None) -> "TorchServe":
    from int2ba.endpoint.client import TorchServe

    place = Home(load_settings(config, home=home).home)
    if not place.is_served():
        raise Int2BaError(f"No endpoint is running for {place.root}. Start it with `int2ba serve`.")
    return TorchServe(place.serving)
