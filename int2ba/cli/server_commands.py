"""Commands for the endpoint and Airflow."""

from pathlib import Path
from typing import TYPE_CHECKING

import typer

from int2ba.cli import views
from int2ba.cli.options import Config, HomeOption, Items, Port, Transactions
from int2ba.errors import Int2BaError
from int2ba.settings.loading import load_settings
from int2ba.shipped import SHIPPED
from int2ba.store.home import Home

if TYPE_CHECKING:
    from int2ba.endpoint.client import TorchServe

app = typer.Typer()


@app.command()
def serve(home: HomeOption = None, config: Config = None, port: Port = None) -> None:
    """Run the endpoint (TorchServe) in the foreground, on PORT to PORT+4. Default: 8080"""
    settings = load_settings(config, home=home, serving={"port": port})
    from int2ba.endpoint.server import serve

    serve(settings)


@app.command()
def deploy(home: HomeOption = None, config: Config = None) -> None:
    """Bring a running endpoint to the live plans, after a run that did not."""
    from int2ba.pipeline import deploy

    settings = load_settings(config, home=home)
    (place := Home(settings.home)).upgrade()
    place.require_published()
    deploy.deploy(settings)


@app.command()
def ping(home: HomeOption = None, config: Config = None) -> None:
    """Ask the running endpoint for a real plan. For health checks: exits 1 if none comes."""
    server = _endpoint(home, config)
    if (version := server.default()) is None:
        views.say("The endpoint is running, and waits for the first run.")
    elif not server.versions()[version]:  # a request would wait for one
        raise Int2BaError(f"No worker is ready. See {server.folder / 'torchserve.log'}.")
    else:
        views.say(f"The endpoint answers for {server.predict({'user_id': 'ping'})['as_of']}.")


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
def dags_folder() -> None:
    """Print the folder with the DAGs, for linking into an existing Airflow."""
    print(SHIPPED / "dags")


def _endpoint(home: Path | None, config: Path | None) -> TorchServe:
    from int2ba.endpoint.client import TorchServe

    place = Home(load_settings(config, home=home).home)
    if not place.is_served():
        raise Int2BaError(f"No endpoint is running for {place.root}. Start it with `int2ba serve`.")
    return TorchServe(place.serving)
