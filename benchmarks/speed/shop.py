"""A shop under test, whose export grows by a day before each night."""

from dataclasses import dataclass
from datetime import date
from pathlib import Path

import duckdb

from benchmarks.speed.timing import apart
from int2ba.database import literal

SCRIPT = Path(__file__).with_name("script.py")


@dataclass
class Shop:
    data: Path  # holds transactions.parquet and items.parquet
    scratch: Path
    days: list[date]  # still to be planned for, in order
    repeats: int
    copies: int = 1  # of each customer
    is_daily: bool = False  # a file for each day, and not one that is rewritten
    script: Path = SCRIPT
    other: Path | None = None  # a checkout of another version
    exported: date = date.min

    @property
    def home(self) -> Path:
        return self.scratch / "home"

    @property
    def files(self) -> tuple[Path, Path]:
        export = "days/*/*.parquet" if self.is_daily else "export.parquet"
        return self.scratch / export, self.data / "items.parquet"

    @property
    def flags(self) -> list[str]:
        return [f"--transactions={self.files[0]}", f"--items={self.files[1]}"]

    def next_night(self) -> date:
        """Exports the purchases before it."""
        day = self.days.pop(0)
        apart(self._export, day)
        self.exported = day
        return day

    def _export(self, day: date) -> None:
        rows = """
            select line.* replace (if(copy = 0, user_id, user_id || '-' || copy) as user_id)
            from read_parquet($file) as line, range($copies) as copies(copy)
            where purchased_at >= $first and purchased_at < $day
        """
        if self.is_daily:
            statement = (
                f"copy (select *, strftime(purchased_at, 'd%Y%m%d') as part from ({rows})) "
                f"to {literal(self.scratch / 'days')} (format parquet, partition_by part, append)"
            )
        else:
            statement = f"copy ({rows} order by purchased_at) to {literal(self.files[0])}"
        values = {
            "file": str(self.data / "transactions.parquet"),
            "copies": self.copies,
            "first": self.exported if self.is_daily else date.min,
            "day": day,
        }
        with duckdb.connect(self.scratch / "exporting.duckdb") as db:
            db.execute(
                "set enable_progress_bar = false; set partitioned_write_max_open_files = 1000"
            )
            db.execute(statement, values)
