"""Arrays and tables as files that can be mapped into memory. Nothing is pickled."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
import pyarrow as pa


def save_arrays(folder: Path, arrays: Mapping[str, np.ndarray]) -> None:
    folder.mkdir()
    for name, array in arrays.items():
        np.save(folder / f"{name}.npy", array, allow_pickle=False)


def map_arrays(folder: Path) -> dict[str, np.ndarray]:
    # Copy-on-write, because numba would compile every function again for read-only arrays.
    return {path.stem: np.asarray(np.load(path, mmap_mode="c")) for path in folder.glob("*.npy")}


def save_table(path: Path, table: pa.Table) -> None:
    with pa.ipc.new_file(path, table.schema) as writer:
        writer.write_table(table.combine_chunks())


def map_table(path: Path) -> pa.Table:
    return pa.ipc.open_file(pa.memory_map(str(path))).read_all()
