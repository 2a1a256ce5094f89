"""The back end that runs the kernels' CPU build, on threads and vector instructions."""

from __future__ import annotations

import ctypes
import math
import os
import struct
from collections.abc import Sequence
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from creaselab_kernels import _cholesky, _cpu
from creaselab_kernels.device import BackendError, Buffer, Launch

THREADS_VARIABLE = "CREASELAB_THREADS"
CACHE_LINE = 64
PACKERS = {
    kernel: struct.Struct("=" + signature.replace("P", "Q").replace("L", "Q").replace("i", "q"))
    for kernel, signature in _cpu.signatures().items()
}


def default_threads() -> int:
    asked = os.environ.get(THREADS_VARIABLE, "").strip()
    if not asked:
        return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    if not asked.isdecimal() or int(asked) < 1:
        raise BackendError(f"{THREADS_VARIABLE} must be a whole number of at least 1, not {asked!r}")
    return int(asked)


def address_of(array: NDArray[Any]) -> int:
    """Of a writable array. Its own `ctypes` is several times slower."""
    return ctypes.addressof(ctypes.c_char.from_buffer(cast("memoryview", array)))


class Cpu:
    """Results do not depend on the number of threads."""

    name = "cpu"
    tile_bytes = 256 * 1024  # stays in a core's own cache
    tiles_at_once = 1  # not the thread count, on which results must not depend
    shared_bytes_limit = 2**31

    def __init__(self, threads: int | None = None, build: str | None = None) -> None:
        self.threads = threads or default_threads()
        self.build = build or _cpu.builds()[0]
        self.cholesky_build = build or _cholesky.builds()[0]

    def upload(self, array: NDArray[Any]) -> Buffer:
        memory = np.empty(array.nbytes + CACHE_LINE, np.uint8)
        start = address_of(memory)
        offset = -start % CACHE_LINE
        copy = memory[offset : offset + array.nbytes].view(array.dtype).reshape(array.shape)
        copy[...] = array
        return Buffer(start + offset, array.shape, array.dtype, (start + offset, copy))

    def view(self, buffer: Buffer) -> NDArray[Any]:
        """The buffer's own memory."""
        start, whole = buffer.owner
        if whole.shape != buffer.shape:
            first = (buffer.address - start) // buffer.dtype.itemsize
            whole = whole.reshape(-1)[first : first + math.prod(buffer.shape)].reshape(buffer.shape)
        return np.asarray(whole)

    def write(self, buffer: Buffer, array: NDArray[Any]) -> None:
        self.view(buffer)[...] = array

    def read(self, buffer: Buffer) -> NDArray[Any]:
        return self.view(buffer).copy()

    def run(self, launches: Sequence[Launch], steps: range | None = None) -> None:
        step = () if steps is None else (0,)
        requests = [
            (
                each.kernel,
                each.blocks,
                each.shared_bytes + CACHE_LINE,
                PACKERS[each.kernel].pack(*each.values(address_of), *step),
            )
            for each in launches
        ]
        first, count = (-1, 1) if steps is None else (steps.start, len(steps))
        _cpu.run(self.build, self.threads, requests, first, count)
