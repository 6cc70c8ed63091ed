"""Arrays and tables as files that can be mapped into memory. Nothing is pickled."""

import hashlib
import mmap
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import BinaryIO
from weakref import WeakValueDictionary

import numpy as np
import pyarrow as pa

from int2ba.errors import DamagedError

Arrays = Mapping[str, np.ndarray]

LARGE = 16 << 20  # bytes of one array
_large_maps: WeakValueDictionary[int, mmap.mmap] = WeakValueDictionary()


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


def save_arrays(folder: Path, arrays: Arrays) -> None:
    save_pieces(folder, [arrays])


def save_pieces(folder: Path, pieces: Iterable[Arrays]) -> None:
    """Each array's pieces, end to end. Only one piece is in memory at a time."""
    folder.mkdir()
    files: dict[str, BinaryIO] = {}
    rows: dict[str, int] = {}
    with ExitStack() as closing:
        for piece in pieces:
            for name, array in piece.items():
                if name not in files:
                    files[name] = closing.enter_context((folder / f"{name}.npy").open("wb"))
                rows[name] = rows.get(name, 0) + len(array)
                _append(files[name], np.ascontiguousarray(array), rows[name])


def _append(file: BinaryIO, array: np.ndarray, rows: int) -> None:
    """NumPy pads a header, so that it can be written again with a larger first dimension."""
    header = np.lib.format.header_data_from_array_1_0(array) | {"shape": (rows, *array.shape[1:])}
    file.seek(0)
    np.lib.format.write_array_header_1_0(file, header)
    file.seek(0, 2)
    file.write(array.reshape(-1).view(np.uint8).data)


def joined_pieces(pieces: Iterable[Arrays], folder: Path | None) -> dict[str, np.ndarray]:
    """In memory, or saved to `folder` and mapped from there."""
    if folder:
        save_pieces(folder, pieces)
        return map_arrays(folder)
    held = list(pieces)
    return {name: np.concatenate([p[name] for p in held if name in p]) for name in held[0]}


def map_arrays(folder: Path) -> dict[str, np.ndarray]:
    return {path.stem: _map_array(path) for path in folder.glob("*.npy")}


def _map_array(path: Path) -> np.ndarray:
    # Copy-on-write, because numba would compile every function again for read-only arrays.
    with reading(path):
        array = np.load(path, mmap_mode="c")
    if array.nbytes > LARGE:
        _large_maps[id(array.base)] = array.base
    return np.asarray(array)


def unload_mapped() -> None:
    """Hands back the pages of large mapped arrays, which no code may write to. Without this, a
    process would come to hold every page that it has ever read. The system may still cache them."""
    for found in _large_maps.valuerefs():
        if (mapped := found()) is not None:
            mapped.madvise(mmap.MADV_DONTNEED)


def save_table(path: Path, table: pa.Table) -> None:
    with pa.ipc.new_file(path, table.schema) as writer:
        writer.write_table(table.combine_chunks())


def map_table(path: Path) -> pa.Table:
    with reading(path):
        return pa.ipc.open_file(pa.memory_map(str(path))).read_all()
