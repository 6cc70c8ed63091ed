"""What differs between a CPU and a GPU: precision, batch sizes, and running out of memory."""

import logging
import mmap
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache

import torch
from torch import Tensor

from int2ba.compute.blocks import blocks
from int2ba.errors import TrainingError, UsageError

log = logging.getLogger(__name__)

CACHED_ROWS = 8192
GPU_SCALE = 4  # a GPU's samples and batches over a CPU's


def choose_device(name: str) -> torch.device:
    if name == "cpu" or (name == "auto" and not torch.cuda.is_available()):
        return torch.device("cpu")
    if not (fault := _gpu_fault()):
        return torch.device("cuda")
    if name == "cuda":
        raise UsageError(
            f"The device is set to cuda, but {fault} To use the CPU instead, set device to auto "
            "(in a container, INT2BA_DEVICE)."
        )
    log.warning(f"The CPU is used, since {fault}")
    return torch.device("cpu")


def _gpu_fault() -> str | None:
    """PyTorch also lists a card that it has no code for, or that another process holds."""
    if not torch.cuda.is_available():
        return "PyTorch finds no GPU."
    try:
        torch.ones(1, device="cuda").item()
    except RuntimeError as error:
        return f"PyTorch cannot use the GPU ({str(error).splitlines()[0]})."
    return None


def scale_of(device: torch.device) -> int:
    return GPU_SCALE if device.type == "cuda" else 1


def rows_at_once(device: torch.device) -> int:
    """Through a small network. On a CPU, so few stay in the cache from one layer to the next."""
    return CACHED_ROWS if device.type == "cpu" else 1 << 24


@cache
def fast_precision(device: torch.device) -> torch.dtype:
    """bfloat16 where the hardware multiplies it. Elsewhere it would be slower than float32."""
    if device.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = torch.cpu.get_capabilities().get("avx512_bf16", False)
    return torch.bfloat16 if native else torch.float32


def halves(rows: int, columns: int, device: torch.device | None = None) -> Tensor:
    """An empty float16 matrix: on a GPU if it takes at most half of the free memory there.

    Otherwise it is mapped, since that memory goes back to the system. The heap would keep it.
    """
    size = 2 * (rows + 1) * columns
    with suppress(torch.OutOfMemoryError):
        if device and device.type == "cuda" and 2 * size <= torch.cuda.mem_get_info(device)[0]:
            return torch.empty(rows, columns, dtype=torch.float16, device=device)
    memory = mmap.mmap(-1, size, flags=mmap.MAP_PRIVATE)
    return torch.frombuffer(memory, dtype=torch.float16).view(-1, columns)[:rows]


class BatchSplitter:
    """Finds out how many rows fit in the device's memory at once, and remembers it."""

    def __init__(self) -> None:
        self.most = sys.maxsize

    def attempt[Result](self, rows: int, work: Callable[[list[slice]], Result]) -> Result:
        """Gives `work` the rows in pieces, and starts it again with smaller ones if it must."""
        while True:
            size = max(min(rows, self.most), 1)
            # The retry is outside the handler, whose traceback would keep the tensors alive.
            with suppress(torch.OutOfMemoryError):
                return work(blocks(rows, size))
            if size == 1:
                raise TrainingError(
                    "The GPU has no room for even one basket. Free it, or set the device to cpu."
                )
            self.most = (size + 1) // 2
