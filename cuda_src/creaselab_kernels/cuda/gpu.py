"""An NVIDIA GPU, through PyCUDA. Nothing else imports PyCUDA."""

from __future__ import annotations

import threading
import weakref
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from creaselab_kernels.cuda.compiler import (
    INSTALL_EXTRA,
    SIGNATURES,
    TILES_PER_MULTIPROCESSOR,
    Variant,
    entry_name,
    kernel_for,
)
from creaselab_kernels.device import BackendError, Buffer, Launch
from creaselab_kernels.layout import LAYOUT

REDUCTION_BYTES = 16
"""What each thread needs for the largest reduction over a block."""
RESERVED_SHARED_BYTES = 1024
"""What the driver keeps of each block's shared memory."""

_opened = threading.local()


def shared_gpu() -> Gpu:
    """This thread's. Opening one takes a while, and PyCUDA ties its memory to the thread."""
    if not hasattr(_opened, "gpu"):
        _opened.gpu = Gpu()
    gpu: Gpu = _opened.gpu
    return gpu


def load_driver() -> Any:
    try:
        from pycuda import driver
    except ImportError as error:
        if isinstance(error, ModuleNotFoundError):
            raise BackendError(f"PyCUDA is not installed; {INSTALL_EXTRA}") from None
        raise BackendError(f"the NVIDIA driver can't be loaded ({error}); install or update it") from None
    return driver


class Loaded(NamedTuple):
    module: Any
    """Keeps the function alive."""
    function: Any
    block: tuple[int, int, int]


class Gpu:
    """The first GPU that CUDA_VISIBLE_DEVICES leaves visible."""

    name = "cuda"

    def __init__(self) -> None:
        self._driver = driver = load_driver()
        try:
            driver.init()
            device = driver.Device(0)
        except driver.Error as error:
            raise BackendError(
                f"the NVIDIA driver offers no GPU ({error}); see that nvidia-smi lists one, "
                "and that CUDA_VISIBLE_DEVICES does not hide it"
            ) from None
        with self._explained():
            attribute = driver.device_attribute
            self.model: str = device.name()
            self.memory_bytes: int = device.total_memory()
            self.architecture = "sm_{}{}".format(*device.compute_capability())
            self.shared_bytes_limit: int = device.get_attribute(attribute.MAX_SHARED_MEMORY_PER_BLOCK_OPTIN)
            on_chip: int = device.get_attribute(attribute.MAX_SHARED_MEMORY_PER_MULTIPROCESSOR)
            self.tile_bytes = on_chip // TILES_PER_MULTIPROCESSOR - RESERVED_SHARED_BYTES
            self.tiles_at_once: int = TILES_PER_MULTIPROCESSOR * device.get_attribute(
                attribute.MULTIPROCESSOR_COUNT
            )
            clock_kilohertz, bus_bits = map(
                device.get_attribute, (attribute.MEMORY_CLOCK_RATE, attribute.GLOBAL_MEMORY_BUS_WIDTH)
            )
            self.bytes_per_second: float = 2e3 * clock_kilohertz * bus_bits / 8  # two transfers a clock
            self._context = device.retain_primary_context()
        # Left to its destructor, PyCUDA would end a primary context with the call meant for ordinary ones.
        weakref.finalize(self, self._context.detach)
        self._loaded: dict[Variant, Loaded] = {}
        self.compiler = ""
        self._load([Variant("fire_steer")])  # A GPU that opens can then be trusted to compile.

    def upload(self, array: NDArray[Any]) -> Buffer:
        with self._current():
            allocation = self._driver.mem_alloc(max(array.nbytes, 1))  # The driver refuses a size of 0.
        buffer = Buffer(int(allocation), array.shape, array.dtype, allocation)
        self.write(buffer, array)
        return buffer

    def write(self, buffer: Buffer, array: NDArray[Any]) -> None:
        array = np.ascontiguousarray(array, buffer.dtype).reshape(buffer.shape)
        if array.size:
            with self._current():
                self._driver.memcpy_htod(buffer.address, array)

    def read(self, buffer: Buffer) -> NDArray[Any]:
        array = np.empty(buffer.shape, buffer.dtype)
        if array.size:
            with self._current():
                self._driver.memcpy_dtoh(array, buffer.address)
        return array

    def run(self, launches: Sequence[Launch], steps: range | None = None) -> None:
        """Only queues the launches: the next `read` waits for them."""
        variants = [Variant(each.kernel, each.terms, each.spilled_slots) for each in launches]
        if missing := [each for each in variants if each not in self._loaded]:
            self._load(missing)
        calls = []
        for launch, variant in zip(launches, variants, strict=True):
            _, function, block = self._loaded[variant]
            shared = max(launch.shared_bytes, REDUCTION_BYTES * block[0])
            values = launch.values(np.ndarray.tobytes)
            calls.append((function.prepared_async_call, (launch.blocks, 1), block, values, shared))
        with self._current():
            for step in [()] if steps is None else zip(steps):
                for call, grid, block, values, shared in calls:
                    call(grid, block, None, *values, *step, shared_size=shared)

    def _load(self, variants: Sequence[Variant]) -> None:
        with ThreadPoolExecutor() as pool:
            compiled = list(pool.map(lambda variant: kernel_for(variant, self.architecture), variants))
        attribute = self._driver.function_attribute
        for variant, (cubin, compiler) in zip(variants, compiled, strict=True):
            with self._current():
                module = self._driver.module_from_buffer(cubin)
                function = module.get_function(entry_name(variant.kernel))
                # Without this a block gets 48 KiB.
                function.set_attribute(attribute.MAX_DYNAMIC_SHARED_SIZE_BYTES, self.shared_bytes_limit)
                block = function.get_attribute(attribute.MAX_THREADS_PER_BLOCK), 1, 1
                function.prepare(SIGNATURES[variant.kernel].replace("L", f"{LAYOUT.itemsize}s"))
            self._loaded[variant] = Loaded(module, function, block)
            self.compiler = compiler

    @contextmanager
    def _current(self) -> Iterator[None]:
        """PyCUDA aborts the process if a context is still current when its thread ends."""
        with self._explained():
            self._context.push()
            try:
                yield
            finally:
                self._context.pop()

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except self._driver.MemoryError:
            raise BackendError(
                "the GPU has too little free memory; close other programs that use it, "
                "fold a smaller lattice, or use the CPU"
            ) from None
        except self._driver.Error as error:
            raise BackendError(
                f"the GPU failed ({error}); update the NVIDIA driver, or use the CPU"
            ) from None
