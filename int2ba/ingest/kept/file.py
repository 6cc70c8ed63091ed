"""Where a folder of kept lines has its database, and the name under which queries find it."""

from pathlib import Path

from int2ba.database import Connection, literal

FILE = "lines.duckdb"


def attach(db: Connection, folder: Path, read_only: bool = False) -> None:
    db.execute(f"attach {literal(folder / FILE)} as kept{' (read_only)' * read_only}")
