"""Opens Parquet files, with the zones of their times."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from int2ba.errors import DataError
from int2ba.ingest.formats.nesting import flattened
from int2ba.ingest.formats.tables import Opening, Part, Table, path_list, pattern_for

# Its name, its type, and whether it holds Spark's INT96 times, which are in UTC without saying so.
Field = tuple[str, pa.DataType, bool]


def open_parquet(parts: Sequence[Part], opening: Opening) -> Iterator[Table]:
    alike: dict[tuple[Field, ...], list[Part]] = {}
    for part in parts:
        alike.setdefault(_fields(part.file), []).append(part)
    for fields, same in alike.items():
        files = path_list([part.file for part in same])
        cells = ", ".join(
            f"timezone('UTC', #{n}::timestamp)" if is_int96 else f"#{n}"
            for n, (_, _, is_int96) in enumerate(fields, 2)
        )
        rows = opening.db.sql(
            f"select file_index::integer, * from read_parquet({files}, hive_partitioning = false)"
        ).project(f"#1, {cells}")
        # DuckDB gives every zoned time in UTC. The zone that pandas saved is in Arrow's schema.
        zones = {
            name: zone
            for name, kind, _ in fields
            if (zone := getattr(kind, "tz", None)) not in (None, "UTC", "+00:00")
        }
        names, types = [name for name, _, _ in fields], list(map(str, rows.types[1:]))
        as_sql = f"read_parquet({pattern_for(same)})"
        yield flattened(Table(same, names, rows, types, as_sql, zones, kind=str(fields)), opening)


def _fields(file: Path) -> tuple[Field, ...]:
    try:
        with pq.ParquetFile(file) as parquet:
            int96 = {leaf.path for leaf in parquet.schema if leaf.physical_type == "INT96"}
            return tuple((f.name, f.type, f.name in int96) for f in parquet.schema_arrow)
    except (pa.ArrowException, OSError) as error:
        raise DataError(f"{file.name} cannot be read as Parquet: {error}") from None
