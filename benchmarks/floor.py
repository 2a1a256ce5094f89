"""How near a dynamic step comes to what one core can do: ./run python benchmarks/floor.py

The floor is the longer of two times: the step's arithmetic at the rate of a matrix product, and its bytes
at the rate of a copy. It counts each element once, and nothing for gathering vertices or summing slots.
"""

from __future__ import annotations

import os
import time
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from creaselab.folding import DEFAULT_REFINE, sheet_of
from creaselab_lattice.engine.bundles import BUNDLE, bundled
from creaselab_lattice.engine.tiles import merge_terms
from scaling import LARGE, apart
from stepping import Stepper, miura

BUNDLE_OPERATIONS = 306
"""Counted in GCC 12's AVX2 loop: 81 fused products, 94 plain, 39 sums, 7 quotients and 4 roots."""
SLOT_OPERATIONS, VERTEX_OPERATIONS = 3, 40
VERTEX_BYTES = 3 * 2 * 16 + 4
"""Position, velocity and force are read and written. One integer says where its slot numbers begin."""
SLOT_BYTES, ANGLE_BYTES, REAL_BYTES = 2, 2 * 4, 4
MATRIX_SIZE, COPIED_BYTES = 1024, 2**27
ROUNDS = 9


class Figures(NamedTuple):
    operations: float
    bytes: float
    seconds: float
    """These three are for a vertex and step."""
    operation_rate: float
    byte_rate: float


def best_seconds(work: Callable[[], object]) -> float:
    times = []
    for _ in range(ROUNDS):
        began = time.perf_counter()
        work()
        times.append(time.perf_counter() - began)
    return min(times)


def measured() -> Figures:
    lattice = sheet_of(miura(LARGE), DEFAULT_REFINE, "triangle").lattice
    count, stepper = len(lattice.masses), Stepper(lattice, 1)
    # The few elements that no bundle takes lie on the border.
    (term,) = (each for each in bundled(*merge_terms([lattice], np.array([0])))[0] if each.kernel == BUNDLE)
    rows, slots = len(term.stencil), term.stencil.size
    tables = sum(column.nbytes for column in term.columns) + rows * (REAL_BYTES + ANGLE_BYTES)
    matrix = np.ones((MATRIX_SIZE, MATRIX_SIZE), np.float32)
    source, copy = np.ones((2, COPIED_BYTES), np.uint8)
    return Figures(
        VERTEX_OPERATIONS + (rows * BUNDLE_OPERATIONS + slots * SLOT_OPERATIONS) / count,
        VERTEX_BYTES + (tables + slots * SLOT_BYTES) / count,
        min(stepper.seconds() for _ in range(ROUNDS)) / count,
        2 * MATRIX_SIZE**3 / best_seconds(lambda: matrix @ matrix),
        2 * COPIED_BYTES / best_seconds(lambda: np.copyto(copy, source)),
    )


def main() -> None:
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # Only a new process reads it.
    operations, size, step, operation_rate, byte_rate = apart(measured)
    arithmetic, memory = operations / operation_rate, size / byte_rate
    print(f"For each vertex of a Miura sheet of {LARGE:,}, on one thread:")
    print(f"{operations:,.0f} operations at {operation_rate / 1e9:.0f} GFLOP/s: {1e9 * arithmetic:.1f} ns")
    print(f"{size:,.0f} bytes at {byte_rate / 1e9:.0f} GB/s: {1e9 * memory:.1f} ns")
    print(f"a step: {1e9 * step:.1f} ns, {step / max(arithmetic, memory):.1f} times the floor")


if __name__ == "__main__":
    main()
