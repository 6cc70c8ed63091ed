"""Which of a source's files is the newer, and which were written together as one export."""

import re
from collections.abc import Sequence
from pathlib import Path

import pyarrow as pa

from int2ba.ingest.formats.tables import Part, Table

# How Spark, Hive, Arrow, Dask, Polars, DuckDB, Snowflake, Redshift and BigQuery number their parts.
PART_NUMBER = re.compile(
    r"^part-([mr]-)?\d{5}|(?<=-c)\d{3}(?=\.)|^\d{6}_\d+|\d{4}_part_\d+|0{7}\d{5}|^000\d{5}"
    r"|^data(_\d{1,3})+(?=\.)|(^part[-.]|(?<=^[0-9a-f]{32})-)\d{1,5}(?=(\.\w+)?\.parquet$)"
)
PARTS_APART = 6 * 3600 * 10**9  # nanoseconds. A part that comes later is from another night's job.


def age(file: Path) -> tuple[int, Path]:
    return file.stat().st_mtime_ns, file


def with_ages(tables: Sequence[Table]) -> list[tuple[Table, pa.Table]]:
    """Each with its table `ages`: when a part was written, and its export's rank among all."""
    ranks = _ranks([part for table in tables for part in table.parts])

    def ages(table: Table) -> pa.Table:
        parts = table.parts
        return pa.table(
            {
                "part": range(len(parts)),
                "file": table.recall.numbers,
                "written": [age(part.file)[0] for part in parts],
                "export": [ranks[part] for part in parts],
            }
        )

    return [(table, ages(table)) for table in tables]


def _ranks(parts: Sequence[Part]) -> dict[Part, int]:
    """From the oldest. The numbered parts that one job wrote into one folder share a rank."""
    ranks: dict[Part, int] = {}
    jobs: dict[tuple[Path, int | None], Part] = {}  # the last part seen of each
    for rank, part in enumerate(sorted(parts, key=lambda part: (age(part.file), part.sheet or 0))):
        job = part.file.with_name(PART_NUMBER.sub("#", part.file.name)), part.sheet
        last = jobs.get(job)
        follows = last and age(part.file)[0] - age(last.file)[0] <= PARTS_APART
        ranks[part], jobs[job] = ranks[last] if last and follows else rank, part
    return ranks
