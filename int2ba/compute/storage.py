"""Arrays and tables as files that can be mapped into memory. Nothing is pickled."""

import hashlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pyarrow as pa

from int2ba.errors import DamagedError


@contextmanager
def reading(path: Path, *faults: type[Exception]) -> Iterator[None]:
    """Names the stored file or folder that turns out to be missing, cut short or garbled."""
    faults += (FileNotFoundError, EOFError, ValueError, LookupError, TypeError)
    try:
        yield
    except faults as error:
        raise DamagedError.at(path) from error


def digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def save_arrays(folder: Path, arrays: Mapping[str, np.ndarray]) -> None:
    folder.mkdir()
    for name, array in arrays.items():
        np.save(folder / f"{name}.npy", array, allow_pickle=False)


def map_arrays(folder: Path) -> dict[str, np.ndarray]:
    return {path.stem: _map_array(path) for path in folder.glob("*.npy")}


def _map_array(path: Path) -> np.ndarray:
    # Copy-on-write, because numba would compile every function again for read-only arrays.
    with reading(path):
        return np.asarray(np.load(path, mmap_mode="c"))


def save_table(path: Path, table: pa.Table) -> None:
    with pa.ipc.new_file(path, table.schema) as writer:
        writer.write_table(table.combine_chunks())


def map_table(path: Path) -> pa.Table:
    with reading(path):
        return pa.ipc.open_file(pa.memory_map(str(path))).read_all()
