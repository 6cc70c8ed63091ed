"""Commands that take the results to a campaign, and say what it earned."""

import json
from datetime import datetime
from pathlib import Path
from typing import Annotated, Literal

import typer
from typer import Argument, Option

from int2ba.cli import views
from int2ba.cli.options import Config, HomeOption
from int2ba.settings.loading import load_settings
from int2ba.store.home import Home

app = typer.Typer()

ListName = Annotated[str | None, Option("--list", help="A list that the settings name.")]
Overwrite = Annotated[bool, Option("--overwrite", help="Replace the file.")]
Tool = Annotated[
    Literal["klaviyo", "braze", "mailchimp"] | None,
    Option("--for", case_sensitive=False, help="Lay it out for this tool's import."),
]
Contacts = Annotated[Path | None, Option(help="A file of user_id with addresses, to join.")]
Columns = Annotated[str | None, Option(help="Which of its columns, with commas.")]


def _names(text: str | None) -> list[str] | None:
    return [name.strip() for name in text.split(",") if name.strip()] if text else None


@app.command()
def export(
    file: Annotated[Path, Argument(help="A .csv or .parquet file to write.")],
    home: HomeOption = None,
    config: Config = None,
    table: Annotated[str | None, Option(help="Default: next_baskets")] = None,
    named_list: ListName = None,
    tool: Tool = None,
    contacts: Contacts = None,
    columns: Columns = None,
    top: Annotated[
        int | None,
        Option(min=1, max=500, help="Rows for each customer. Default: all; 5 with --for"),
    ] = None,
    basket_only: Annotated[bool, Option("--basket-only", help="Only the planned basket.")] = False,
    wide: Annotated[bool, Option("--wide", help="One row for each customer.")] = False,
    with_control: Annotated[
        bool, Option("--with-control", help="Keep the control group: not for a campaign.")
    ] = False,
    overwrite: Overwrite = False,
) -> None:
    """Write a table or a list to a file for a mail tool, a spreadsheet or a database."""
    place = Home.for_reading(load_settings(config, home=home).home)
    from int2ba.operations.export import Delivery, Selection, export

    chosen = Selection(table, named_list, top, basket_only, wide, with_control)
    for part in export(place, chosen, Delivery(file, overwrite, tool, contacts, _names(columns))):
        views.say(str(part))


@app.command()
def audience(
    items: Annotated[list[str], Argument(help="The ids of one or more items.")],
    home: HomeOption = None,
    config: Config = None,
    top: Annotated[int, Option(min=1, help="Customers for each item.")] = 100,
    only: Annotated[
        Literal["new", "repeats"] | None, Option(help="Those who have not, or have, bought it.")
    ] = None,
    named_list: ListName = None,
    output: Annotated[Path | None, Option(help="A .csv or .parquet file to write.")] = None,
    tool: Tool = None,
    contacts: Contacts = None,
    columns: Columns = None,
    overwrite: Overwrite = False,
) -> None:
    """Find the customers who are likeliest to buy each item within seven days."""
    place = Home.for_reading(load_settings(config, home=home).home)
    if (tool or contacts or columns) and not output:
        raise typer.BadParameter("--for, --contacts and --columns need --output")
    from int2ba.operations.audience import audience, send_audience
    from int2ba.operations.export import Delivery
    from int2ba.store.release import Release

    delivery = output and Delivery(output, overwrite, tool, contacts, _names(columns))
    release = Release.published(place)
    rows = audience(release, items, top, only, named_list)
    if delivery:
        for part in send_audience(release, rows, delivery):
            views.say(str(part))
    else:
        views.show_audience(rows)


@app.command()
def impact(
    home: HomeOption = None,
    config: Config = None,
    since: Annotated[
        datetime | None, Option(formats=["%Y-%m-%d"], help="Default: since the group was set aside")
    ] = None,
    as_json: Annotated[bool, Option("--json", help="Print JSON instead of words.")] = False,
) -> None:
    """Show what customers spent beyond the control group."""
    place = Home.for_reading(load_settings(config, home=home).home)
    from int2ba.report.impact import impact

    found = impact(place, since.date() if since else None)
    if as_json:
        print(json.dumps(found.as_json(), indent=1))
    else:
        views.say("\n\n".join(found.words()))
