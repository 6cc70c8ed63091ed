"""Commands that change what is published."""

from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from int2ba.cli.options import (
    AsOf,
    Config,
    DeviceOption,
    HomeOption,
    Items,
    Seed,
    Transactions,
)
from int2ba.models.registry import BUILT_IN
from int2ba.settings import TrainMode, accepted
from int2ba.settings.loading import load_settings

app = typer.Typer()

MODEL_HELP = (
    f"Use this model even if trend beats it: {', '.join(BUILT_IN)}, or one from another package."
)


@app.command()
def demo(
    home: Annotated[Path, Option(help="Where the demo keeps its state.")] = Path("int2ba-demo"),
) -> None:
    """Run the whole job on a year of real grocery purchases, and show a plan."""
    from int2ba.cli.demo import run_demo

    run_demo(home)


@app.command()
def run(
    transactions: Transactions = None,
    items: Items = None,
    as_of: AsOf = None,
    home: HomeOption = None,
    config: Config = None,
    model: Annotated[str | None, Option(help=MODEL_HELP)] = None,
    train: Annotated[TrainMode | None, Option(help="Default: auto")] = None,
    device: DeviceOption = None,
    seed: Seed = None,
    scheduled: Annotated[
        bool, Option("--scheduled", help="For cron: fail if the source has gone stale.")
    ] = False,
    allow_shrink: Annotated[
        bool, Option("--allow-shrink", help="The same as --accept shrink.")
    ] = False,
    accept: Annotated[
        list[str] | None,
        Option(help="A change in the data that is real: shrink, growth, ids, prices or stock."),
    ] = None,
    deploy: Annotated[bool, Option(help="Update the endpoint, if one is running.")] = True,
) -> None:
    """Run the nightly job: extract, validate, train, gate, plan, publish and deploy."""
    source = {"transactions": transactions, "items": items}
    settings = load_settings(
        config, home=home, source=source, model=model, train=train, device=device, seed=seed
    )
    from int2ba.pipeline.job import RunRequest, run_job

    request = RunRequest(
        as_of=as_of.date() if as_of else None,
        scheduled=scheduled,
        accept=accepted(accept or [], allow_shrink),
        deploy=deploy,
        asked_training=train,
    )
    run_job(settings, request, is_one_off=True)


@app.command()
def refresh(
    transactions: Transactions = None,
    items: Items = None,
    home: HomeOption = None,
    config: Config = None,
    accept: Annotated[
        list[str] | None, Option(help="stock: most of it has really run out.")
    ] = None,
) -> None:
    """Bring the stock and today's sales so far to the endpoint, without a run."""
    source = {"today": transactions, "items": items}
    settings = load_settings(config, home=home, source=source)
    from int2ba.operations.refresh import refresh

    refresh(settings, accepted(accept or []))


@app.command()
def rollback(
    run: Annotated[
        str | None, Argument(help="The run to undo. Naming it makes a repeat do nothing.")
    ] = None,
    home: HomeOption = None,
    config: Config = None,
) -> None:
    """Restore the previous model, results and endpoint, and put training on hold."""
    settings, asked_at = load_settings(config, home=home), datetime.now(UTC)
    from int2ba.operations import rollback
    from int2ba.pipeline import deploy

    rollback.rollback(settings, rollback.Undo(run, asked_at))
    deploy.deploy(settings)


@app.command()
def forget(
    user: Annotated[str, Argument(help="The customer's id.")],
    home: HomeOption = None,
    config: Config = None,
) -> None:
    """Remove a customer from everything that is kept, and from all later runs."""
    settings = load_settings(config, home=home)
    from int2ba.operations.forget import forget

    forget(settings, user)
