"""Chooses which of a source's files to read tonight, and notes what became of them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import date, timedelta
from pathlib import Path

from int2ba.ingest.account import Reading
from int2ba.ingest.formats.databases import asks_for_recent_days
from int2ba.ingest.formats.files import is_query
from int2ba.ingest.formats.tables import Opening, Part, Table
from int2ba.ingest.kept.ledger import KeptFile, KeptTable, Ledger
from int2ba.ingest.kept.recall import ReadAllError, Recall
from int2ba.settings import Source

MARGIN = timedelta(days=2)  # a query's own days may be those of another time zone


@dataclass
class Choice:
    """With no ledger from `before`, it reads everything."""

    before: Ledger = field(default_factory=Ledger)
    today: date = date.max
    last_was_published: bool = False  # or else someone may have mended the past since
    staying: dict[Path, KeptFile] = field(default_factory=dict)
    since: dict[Path, date] = field(default_factory=dict)  # of the queries that stay in part
    _parts: Sequence[Part] = ()
    _stamps: dict[Path, str] = field(default_factory=dict)
    _start_alike: set[str] = field(default_factory=set)  # kinds of table

    def to_read(self, parts: Sequence[Part], source: Source) -> list[Part]:
        """`parts` are all of the source's files, the oldest first."""
        self._parts, self._stamps = parts, {part.file: _stamp(part) for part in parts}
        for path, stamp in self._stamps.items():
            kept = self.before.files.get(str(path))
            if kept and kept.stamp == stamp and not is_query(path):
                self.staying[path] = kept
            elif kept and kept.stamp == stamp and (since := self._since(kept, source)):
                self.staying[path], self.since[path] = kept, since
        again = [path for kind in self.before.tables for path in self._to_measure(kind)]
        self.staying = {path: kept for path, kept in self.staying.items() if path not in again}
        if self.before.files and not self.staying:
            raise ReadAllError("")
        return [part for part in parts if part.file not in self.staying or part.file in self.since]

    @property
    def asked_since(self) -> dict[Path, date]:
        return {path: day - MARGIN for path, day in self.since.items()}

    def whole(self, opened: Sequence[Table], opening: Opening) -> list[Table]:
        """Every table with all of its parts, though only the opened ones have rows."""
        kinds = {table.kind for table in opened}
        idle = dict.fromkeys(kept.kind for kept in self.staying.values() if kept.kind not in kinds)
        tables = [*opened, *(self._without_rows(kind, opening) for kind in idle)]
        age = {part.file: place for place, part in enumerate(self._parts)}
        numbers = iter(range(self.before.next_file, 2**31))
        found = [self._whole(table, numbers) for table in tables]
        return sorted(found, key=lambda table: age[table.parts[0].file])

    def ledger(self, readings: Sequence[Reading]) -> Ledger:
        """Tonight's."""
        files: dict[Path, KeptFile] = {}
        tables = {}
        for staged in (reading.staged for reading in readings):
            table, recall, rows = staged.table, staged.table.recall, staged.rows_by_part()
            for place, (part, number) in enumerate(zip(table.parts, recall.numbers, strict=True)):
                files[part.file] = self.staying.get(part.file) or KeptFile(
                    number=number,
                    stamp=self._stamps[part.file],
                    kind=table.kind,
                    rows=rows.get(place, 0),
                    read_in_full=self.today if recall.by_day else None,
                )
            tables[table.kind] = KeptTable(
                names=table.names, types=table.types, zones=table.zones, findings=recall.found
            )
        return self.before.model_copy(
            update={
                "files": {str(path): files[path] for path in self._stamps if path in files},
                "tables": tables,
                "next_file": max(n for r in readings for n in r.staged.table.recall.numbers) + 1,
                "next_row": self.before.next_row + sum(r.staged.rows for r in readings),
            }
        )

    def _since(self, kept: KeptFile, source: Source) -> date | None:
        if not (self.last_was_published and kept.read_in_full and kept.last_day):
            return None
        if not 0 <= (self.today - kept.read_in_full).days < source.full_read_days:
            return None
        return kept.last_day - timedelta(days=source.recent_days - 1)

    def _to_measure(self, kind: str) -> list[Path]:
        """The files to read again, if other rows now come first in this table."""
        reach = self.before.tables[kind].findings.reach
        own = {Path(path): kept for path, kept in self.before.files.items() if kept.kind == kind}
        lead, ages = _first(own, reach), list(self._stamps)
        if all(path in self.staying for path in lead):
            is_short = sum(own[path].rows for path in lead) < reach
            earlier = ages if is_short else ages[: ages.index(lead[-1]) if lead else 0]
            if own.keys() & self.since.keys() or all(path in self.staying for path in earlier):
                self._start_alike.add(kind)
                return []
        return _first({path: kept for path, kept in own.items() if path in self.staying}, reach)

    def _without_rows(self, kind: str, opening: Opening) -> Table:
        kept = self.before.tables[kind]
        rows = opening.db.sql(f"select 0{', null::varchar' * len(kept.names)} limit 0")
        return Table([], kept.names, rows, kept.types, "", kept.zones, kind=kind)

    def _whole(self, table: Table, numbers: Iterator[int]) -> Table:
        own = {path: kept for path, kept in self.staying.items() if kept.kind == table.kind}
        by_day = any(is_query(p.file) and asks_for_recent_days(p.file) for p in table.parts)
        if not own:
            return replace(
                table, recall=Recall([next(numbers) for _ in table.parts], by_day=by_day)
            )
        kept = self.before.tables[table.kind]
        if (list(table.names), list(table.types)) != (list(kept.names), list(kept.types)):
            raise ReadAllError("its columns have changed")
        opened = {part.file for part in table.parts}
        parts = [part for part in self._parts if part.file in own or part.file in opened]
        recall = Recall(
            [own[part.file].number if part.file in own else next(numbers) for part in parts],
            [place for place, part in enumerate(parts) if part.file in own],
            sum(kept.rows for kept in own.values()),
            kept.findings,
            table.kind in self._start_alike,
            by_day,
            self.since.get(parts[0].file),
        )
        places = [place for place, part in enumerate(parts) if part.file in opened]
        cells = "".join(f", {table.cell(n)} as column{n}" for n in range(len(table.names)))
        rows = table.rows.project(f"({places}::integer[])[#1 + 1]{cells}")
        return replace(table, parts=parts, rows=rows, copies=(), recall=recall)


def _stamp(part: Part) -> str:
    """A tool that keeps a file's size and date cannot keep the time of its last change."""
    found = part.file.stat()
    return f"{part.name} {found.st_size} {found.st_mtime_ns} {found.st_ctime_ns}"


def _first(files: dict[Path, KeptFile], rows: int) -> list[Path]:
    """Those that hold the first so many rows."""
    found = []
    for path, kept in files.items():
        if rows > 0:
            found.append(path)
        rows -= kept.rows
    return found
