"""Options that several commands share."""

from datetime import datetime
from pathlib import Path
from typing import Annotated

from typer import Option

from int2ba.settings import Device

HomeOption = Annotated[
    Path | None, Option("--home", help="The folder with all state. Default: ./int2ba-home")
]
Config = Annotated[Path | None, Option(help="The settings file. Default: ./int2ba.toml")]
Transactions = Annotated[
    Path | None, Option(help="Purchases: a file, a folder, or a glob in quotes.")
]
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
