"""What the solvers know of a back end: arrays that live on it, and kernel launches."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray


class BackendError(RuntimeError):
    """A back end can't be used. The message gives the cause and the cure."""


@dataclass(frozen=True, eq=False)
class Buffer:
    """A C-ordered array in a device's memory."""

    address: int
    shape: tuple[int, ...]
    dtype: np.dtype[Any]
    owner: Any
    """Keeps the memory alive."""

    def __getitem__(self, index: int) -> Buffer:
        """The part at an index of the first axis."""
        return replace(self.rows(index, index + 1), shape=self.shape[1:])

    def rows(self, first: int, end: int) -> Buffer:
        """A range of the first axis."""
        stride = math.prod(self.shape[1:]) * self.dtype.itemsize
        return Buffer(self.address + first * stride, (end - first, *self.shape[1:]), self.dtype, self.owner)


class Launch(NamedTuple):
    kernel: str
    blocks: int
    shared_bytes: int
    """Beyond what a reduction over the block needs, which the device adds."""
    arguments: tuple[Buffer | NDArray[np.void] | int | float, ...]
    """An array is a layout, in the host's memory."""
    terms: tuple[str, ...] = ()
    """Those whose elements the kernel visits. A GPU compiles it for these alone."""
    spilled_slots: bool = False
    """Whether their slots are in the device's memory, since shared memory is too small."""

    def values(self, of_layout: Callable[[NDArray[np.void]], int | bytes]) -> list[int | float | bytes]:
        return [
            value.address
            if isinstance(value, Buffer)
            else of_layout(value)
            if isinstance(value, np.ndarray)
            else value
            for value in self.arguments
        ]


class Device(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def tile_bytes(self) -> int:
        """How much shared memory a tile should fill."""

    @property
    def tiles_at_once(self) -> int:
        """How many tiles it takes to keep the device busy. A small lattice is cut finer to get there."""

    @property
    def shared_bytes_limit(self) -> int:
        """The most shared memory that a block can have."""

    def upload(self, array: NDArray[Any]) -> Buffer:
        """A copy on the device."""

    def write(self, buffer: Buffer, array: NDArray[Any]) -> None: ...

    def read(self, buffer: Buffer) -> NDArray[Any]:
        """A copy, once the launches so far have ended."""

    def run(self, launches: Sequence[Launch], steps: range | None = None) -> None:
        """Launches the kernels in turn: once, or for each step with its number as one more argument."""
