"""Takes a source in, as far as the view `settled`."""

from pathlib import Path

from int2ba.database import Connection
from int2ba.ingest.account import Account
from int2ba.ingest.columns.header import Header
from int2ba.ingest.kept import store
from int2ba.ingest.kept.choosing import Choice
from int2ba.ingest.reader import read_source
from int2ba.ingest.settling import settle_lines
from int2ba.settings import Settings
from int2ba.store.forgotten import Forgotten


def take_in(
    db: Connection,
    settings: Settings,
    forgotten: Forgotten,
    scratch: Path,
    choice: Choice | None = None,
    headers: list[Header] | None = None,
) -> Account:
    """With a `choice`, `kept` must be attached. Without, a new one is made in `scratch`."""
    if not choice:
        store.begin(db, scratch / "lines")
    choice = choice or Choice()
    account = read_source(db, settings, scratch, choice, headers)
    store.keep(db, account, choice, forgotten)
    settle_lines(db, account, settings.source)
    return account
