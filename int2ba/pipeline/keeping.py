"""Gives a run's extract its lines: those that the home keeps if they will do, or else all anew."""

import logging
from collections.abc import Callable
from pathlib import Path

import duckdb

from int2ba.atomic import building, remove
from int2ba.database import Connection, new_database
from int2ba.ingest.account import Account
from int2ba.ingest.intake import take_in
from int2ba.ingest.kept import store
from int2ba.ingest.kept.choosing import Choice
from int2ba.ingest.kept.ledger import Ledger
from int2ba.ingest.kept.recall import ReadAllError
from int2ba.settings import Settings
from int2ba.store.forgotten import Forgotten
from int2ba.store.home import Home
from int2ba.store.records import Run, Warn
from int2ba.store.stage_results import Extracted

log = logging.getLogger(__name__)

Work = Callable[[Connection, Warn], Extracted]


def with_kept_lines(settings: Settings, run: Run, work: Work, warn: Warn) -> Extracted:
    """Does `work` in the run's new database, once that has the view `settled`."""
    home = Home(settings.home)
    own = home.folder(run).lines
    remove(own)
    if home.lines.exists() and not settings.source.read_all:
        try:
            return _attempt(settings, run, home.lines, work, warn)[0]
        except ReadAllError as cause:
            if str(cause):
                log.info(f"Reading the whole source, since {cause}.")
        except duckdb.Error:  # damage has no class of its own; any other fault will come again
            log.info("Reading the whole source, since the kept lines cannot be used.")
            remove(home.lines)
    found, account = _attempt(settings, run, own, work, warn)
    remove(home.lines)
    if not (settings.source.read_all or account.entangled):
        own.replace(home.lines)
    elif account.entangled and sum(map(len, account.files)) > 1:
        log.info(f"Every night reads all of the files, since {account.entangled}.")
    return found


def _attempt(
    settings: Settings, run: Run, lines: Path, work: Work, warn: Warn
) -> tuple[Extracted, Account]:
    home = Home(settings.home)
    forgotten = Forgotten.of(home)
    with building(home.folder(run).extract) as path, new_database(path) as db:
        if lines.exists():
            before = store.reopen(db, lines, settings, forgotten)
        else:
            store.begin(db, lines)
            before = Ledger(way=store.way_of(settings))
        is_sound, before.run_id = before.run_id in home.live().releases, run.id
        choice = Choice(before, run.as_of or run.today, is_sound)
        account = take_in(db, settings, forgotten, path.parent, choice)
        _tell_what_was_read(choice, account)
        tell(account, settings, warn)
        return work(db, warn), account


def _tell_what_was_read(choice: Choice, account: Account) -> None:
    for path, since in choice.since.items():
        log.info(f"Asked {path.name} for the days since {since}, and kept the earlier ones.")
    if unread := len(choice.staying) - len(choice.since):
        log.info(f"Kept the lines of {unread:,} of {sum(map(len, account.files)):,} files unread.")


def tell(account: Account, settings: Settings, warn: Warn) -> None:
    for warning in account.warnings(settings.source.not_bought):
        warn(warning)
    for name, why in account.passed_over.items():
        log.info(f"Passed over {name}: {why}.")
