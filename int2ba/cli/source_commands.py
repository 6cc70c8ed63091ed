"""Commands that look at a shop's data and publish nothing."""

import json
from collections import Counter
from datetime import datetime
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from int2ba.cli import views
from int2ba.cli.options import (
    AsOf,
    Config,
    DeviceOption,
    HomeOption,
    Items,
    Seed,
    Transactions,
)
from int2ba.settings.loading import DEFAULT_FILE, load_settings

app = typer.Typer()


@app.command()
def init(
    file: Annotated[
        Path, Argument(help="Your export of purchases: a file, a folder, or a quoted glob.")
    ],
    items: Items = None,
    config: Config = None,
) -> None:
    """Write a commented settings file for an export."""
    from int2ba.cli.starter import write_starter

    target = config or DEFAULT_FILE
    question, sensitive = write_starter(file, items, target)
    if sensitive:
        kinds = Counter(group.kind for group in sensitive)
        counts = ", ".join(f"{kind} ({count})" for kind, count in kinds.items())
        views.say(f"Its list for a mail leaves out these kinds of category: {counts}.")
    if question:
        views.say(f"Wrote {target}. Before you go on, answer this in it:\n{question}")
    else:
        views.say(f"Wrote {target}. Next: `int2ba check`, then `int2ba run`.")


@app.command()
def check(
    transactions: Transactions = None,
    items: Items = None,
    as_of: AsOf = None,
    home: HomeOption = None,
    config: Config = None,
    print_rows: Annotated[bool, Option("--print", help="Print the clean rows as CSV.")] = False,
) -> None:
    """Show how the source is read, what is left out, and whether it passes the checks."""
    settings = load_settings(
        config, home=home, source={"transactions": transactions, "items": items}
    )
    from int2ba.cli.checking import print_purchases, show_reading
    from int2ba.trials.check import check

    with check(settings, as_of.date() if as_of else None) as checked:
        if not print_rows:
            show_reading(checked, settings)
        if checked.fault:
            raise checked.fault
        if print_rows:
            print_purchases(checked)


@app.command()
def evaluate(
    transactions: Transactions = None,
    items: Items = None,
    home: HomeOption = None,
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
    settings = load_settings(config, home=home, source=source, device=device, seed=seed)
    from int2ba.trials.evaluate import USUAL_MODELS, evaluate

    names = ",".join(models or USUAL_MODELS).replace(",", " ").split()
    comparison = evaluate(settings, names, against, start.date() if start else None, nights)
    if as_json:
        print(json.dumps(comparison, indent=1))
    else:
        views.show_comparison(comparison)
