"""Notes of a rollback or a forget that has begun and has not yet reached the endpoint."""

import json

from int2ba.atomic import write_text
from int2ba.errors import DamagedError
from int2ba.store.home import Home

ROLLBACK, FORGET = "rolling-back", "forgetting.json"


def begin_rollback(home: Home, run_id: str) -> None:
    write_text(home.root / ROLLBACK, run_id)


def unfinished_rollback(home: Home) -> str | None:
    """The run that it undid. A rollback that was killed before it changed anything is none."""
    note, undone = home.root / ROLLBACK, home.live().undone
    return undone if undone and note.exists() and note.read_bytes() == undone.encode() else None


def end_rollback(home: Home) -> None:
    if unfinished_rollback(home):
        (home.root / ROLLBACK).unlink()


def begin_forget(home: Home, user: str) -> None:
    """The id is kept in the clear only while the home may hold it elsewhere too."""
    write_text(home.root / FORGET, json.dumps(sorted({*being_forgotten(home), user})))


def being_forgotten(home: Home) -> list[str]:
    note = home.root / FORGET
    try:
        return list(json.loads(note.read_bytes())) if note.exists() else []
    except ValueError:
        raise DamagedError(
            f"{note} is damaged. Delete it, and repeat the last `int2ba forget`."
        ) from None


def end_forget(home: Home) -> None:
    (home.root / FORGET).unlink()
