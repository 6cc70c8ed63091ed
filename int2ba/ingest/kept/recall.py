"""Lets a table be judged as a whole while only some of its files are staged.

Whatever looks beyond one file must go through here. It then gets what a full read would give, or
else raises `ReadAllError`.
"""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date

from int2ba.ingest.kept.ledger import Findings, Row


class ReadAllError(Exception):
    """The kept lines will not do tonight. The message says why."""


@dataclass
class Recall:
    numbers: Sequence[int] = ()  # of each part's file
    kept: Collection[int] = ()  # the parts whose lines stay
    kept_rows: int = 0
    before: Findings = field(default_factory=Findings)
    starts_alike: bool = False  # whether the first rows are those that were measured before
    by_day: bool = False  # a query, of which later nights read only the recent days
    since: date | None = None  # the first day that such a query gives anew tonight
    found: Findings = field(default_factory=Findings)
    entangled: str = ""  # how one file's lines depend on another's rows, so that none can be kept

    def needs_all(self, why: str) -> None:
        self.entangled = why
        if self.kept:
            raise ReadAllError(why)

    def of_first_rows(self, name: str, rows: int, staged: int, measure: Callable[[], Row]) -> Row:
        """`staged` is how many of the table's first rows are at hand."""
        key = f"{name} {rows}"
        if not self.kept or rows <= staged:
            found = measure()
        elif self.starts_alike and key in self.before.of_first_rows:
            found = self.before.of_first_rows[key]
        else:
            raise ReadAllError("its first rows must be measured anew")
        self.found.of_first_rows[key], self.found.reach = found, max(self.found.reach, rows)
        return found

    def was_measured(self, name: str) -> bool:
        return any(key.rpartition(" ")[0] == name for key in self.before.of_first_rows)

    def of_every_part(self, name: str, rows: list[Row]) -> list[Row]:
        """Adds the kept parts' rows to these. Each has a `part`, and maybe a `day`."""
        if self.kept and name not in self.before.of_every_file:
            raise ReadAllError("its files must be measured anew")
        place = {self.numbers[part]: part for part in self.kept}
        earlier: list[Row] = [
            row | {"part": place[row["part"]]}
            for row in self.before.of_every_file.get(name, ())
            if row["part"] in place
        ]
        if self.since:
            earlier = [row for row in earlier if (row.get("day") or "") < str(self.since)]
            rows = [row for row in rows if (row.get("day") or "~") >= str(self.since)]
        rows = sorted([*earlier, *rows], key=lambda row: row["part"])
        self.found.of_every_file[name] = [r | {"part": self.numbers[r["part"]]} for r in rows]
        return rows

    def decide(self, name: str, verdicts: Mapping[object, object]) -> None:
        """Notes choices that the lines depend on. The kept ones must have been typed alike."""
        for subject, verdict in verdicts.items():
            key = f"{name} {subject}"
            self.found.verdicts[key] = str(verdict)
            if self.kept and self.before.verdicts.get(key, str(verdict)) != str(verdict):
                raise ReadAllError(f"what is new changes how its {name} are read")
