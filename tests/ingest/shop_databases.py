"""Two rows for a shop's database, and the extensions that reach one."""

from importlib.resources import files
from pathlib import Path

ROWS = [("007", "2026-03-14", "Café", 1.234), ("501", "2026-03-15", "4710047502011", 2)]
VALUES = """values ('007', date '2026-03-14', 'Café', 1.234),
    ('501', date '2026-03-15', '4710047502011', 2)"""


def extension(name):
    package = Path(str(files(f"duckdb_extension_{name}_scanner")))
    return f"load '{next(package.rglob('*.duckdb_extension'))}';"
