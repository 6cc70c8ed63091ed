"""The database `kept`: every typed line of the source, under steady numbers for its ids."""

import hashlib
from pathlib import Path

import duckdb

from int2ba.atomic import building, remove
from int2ba.compute import blocks
from int2ba.database import Connection, connect, literal, make_room, sql_text, step
from int2ba.ids import PADDING
from int2ba.ingest.account import Account
from int2ba.ingest.kept.choosing import Choice
from int2ba.ingest.kept.file import FILE, attach
from int2ba.ingest.kept.ledger import Ledger
from int2ba.ingest.kept.recall import ReadAllError
from int2ba.settings import Settings
from int2ba.shipped import SHIPPED
from int2ba.store.forgotten import Forgotten

FACTS = ("listing_id", "variant", "name", "category", "department", "brand")
# These act on the kept lines each night, or on other files.
NOT_FOR_READING = {
    *("ignore_items", "stand_ins", "real_customers", "mostly_guests", "today"),
    *("items", "item_table", "item_columns", "recent_days", "full_read_days"),
}
FEW_SHARDS = 5  # for which each may as well scan all the lines
SORTED_AT_ONCE = 10  # shards' worth of lines; a longer sort would spill
UNSORTED_SHARE = 0.3  # of the lines, beyond which a full read sorts them again


def begin(db: Connection, folder: Path) -> None:
    """An empty one, in a new folder."""
    folder.mkdir(mode=0o700)
    attach(db, folder)
    step(db, "kept/tables")


def reopen(db: Connection, folder: Path, settings: Settings, forgotten: Forgotten) -> Ledger:
    attach(db, folder)
    ledger = ledger_of(db)
    if (ledger.way, ledger.forgotten) != (way_of(settings), forgotten.fingerprint):
        raise ReadAllError("the settings or Int2Ba have changed")
    unsorted = ledger.next_row - ledger.sorted_rows
    if unsorted > max(UNSORTED_SHARE * ledger.sorted_rows, FEW_SHARDS * blocks.SHARD):
        raise ReadAllError("the kept lines are due to be sorted")
    return ledger


def ledger_of(db: Connection) -> Ledger:
    try:
        [(text,)] = db.table("kept.ledger").fetchall()
        return Ledger.model_validate_json(text)
    except duckdb.CatalogException, ValueError:
        raise ReadAllError("the kept lines are of another Int2Ba") from None


def way_of(settings: Settings) -> str:
    """Changes with anything, other than the files, that could change a typed line."""
    code = [*Path(__file__).parents[1].rglob("*.py"), *(SHIPPED / "sql").rglob("*.sql")]
    chosen = settings.source.model_dump_json(exclude=NOT_FOR_READING)
    digest = hashlib.sha256(f"{duckdb.__version__} {settings.time_zone} {chosen}".encode())
    for file in sorted(code):
        digest.update(file.read_bytes())
    return digest.hexdigest()


def keep(db: Connection, account: Account, choice: Choice, forgotten: Forgotten) -> None:
    """Moves `all_lines` into `kept`, in place of those that have gone from the source."""
    ledger, found = choice.ledger(account.transactions), account.columns
    ledger.forgotten, ledger.endings = forgotten.fingerprint, account.endings
    if choice.staying and forgotten.digests and ledger.endings != choice.before.endings:
        raise ReadAllError("its ids have another type")
    if "phone" in found:
        step(db, "extract/link_phones")
    if forgotten.digests:
        step(db, "extract/known_ids")
        _find_forgotten(db, forgotten, ledger)
        step(db, "extract/forget")

    db.begin()
    for path, since in choice.since.items():
        if step(db, "kept/replace_days", file=choice.staying[path].number, since=since):
            raise ReadAllError("some of its rows have no date")
    for kept in ledger.files.values():
        if kept.read_in_full:
            [last] = step(db, "kept/last_day", file=kept.number, today=choice.today)
            kept.last_day = last["day"] or kept.last_day
    staying = {kept.number for kept in choice.staying.values()}
    if gone := [n for kept in choice.before.files.values() if (n := kept.number) not in staying]:
        step(db, "kept/drop_files", files=gone)
    _add_lines(db, [fact for fact in FACTS if fact in found], ledger.next_row)
    if gone or choice.since:
        step(db, "kept/drop_unused_ids")
    if not choice.staying:
        ledger.sorted_rows = ledger.next_row
        ledger.sorted_customers = len(db.table("kept.customers"))
    step(db, "kept/save_ledger", ledger=ledger.model_dump_json())
    db.commit()
    db.execute("drop table all_lines; checkpoint kept")
    make_room(db, 0)


def _add_lines(db: Connection, facts: list[str], rows: int) -> None:
    """Only the `facts` that the files have tell products apart, since each slows the join."""
    facts = [*facts, "stands_for"] if facts else []
    parts = {
        "facts": "".join(f", {fact}" for fact in facts),
        "alike": "".join(f" and line.{f} is not distinct from known.{f}" for f in facts),
        "order": "order by customer" * (rows > FEW_SHARDS * blocks.SHARD),
    }
    ids, lines = (sql_text(f"kept/add_{what}").format(**parts) for what in ("ids", "lines"))
    [(first, end)], run = db.execute(ids).fetchall(), SORTED_AT_ONCE * blocks.SHARD
    for row in range(first, end, run):
        db.execute(lines, {"first": row, "end": row + run})


def _find_forgotten(db: Connection, forgotten: Forgotten, ledger: Ledger) -> None:
    digests = forgotten.model_dump()
    step(db, "forget/matching", **digests, padding=PADDING, endings=ledger.endings)


def erase(folder: Path, forgotten: Forgotten) -> None:
    """Takes these customers out. A delete leaves the bytes, so the rest is copied to a new file."""
    if not folder.exists():
        return
    try:
        with building(folder) as clean, connect(spill=clean) as db:
            attach(db, folder)
            ledger = ledger_of(db)
            db.execute("create temp view known_ids as select user_id from kept.customers")
            _find_forgotten(db, forgotten, ledger)
            step(db, "forget/kept_lines")
            step(db, "kept/drop_unused_ids")
            ledger.forgotten = forgotten.fingerprint
            step(db, "kept/save_ledger", ledger=ledger.model_dump_json())
            clean.mkdir(mode=0o700)
            db.execute(f"attach {literal(clean / FILE)} as clean")
            db.execute("copy from database kept to clean; checkpoint clean")
    except duckdb.Error, ReadAllError:
        remove(folder)  # the next night reads everything
