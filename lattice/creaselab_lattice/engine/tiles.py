"""Lattices laid out on a device, in the tiles that the kernels work on."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from creaselab_kernels import _topology
from creaselab_kernels.device import Buffer, Device, Launch
from creaselab_kernels.layout import LAYOUT, MOST_SLOTS, TABLES
from creaselab_lattice.engine.bundles import BUNDLE, PARTS, bundled, in_runs
from creaselab_lattice.lattice import Lattice
from creaselab_lattice.terms.term import Term
from creaselab_mesh.arrays import Floats, Ints
from creaselab_mesh.errors import InputError

SMALLEST_TILE = 1024
"""Slots."""
RIM = 2
"""A generous bound on how many times over the tiles hold each element."""


class Tiles:
    """One or more lattices, the bodies, numbered end to end so that they share each launch."""

    def __init__(self, device: Device, lattices: Sequence[Lattice], precision: type[np.floating]) -> None:
        self.device, self.precision = device, precision
        self.body_starts = np.cumsum([0, *(len(lattice.masses) for lattice in lattices)])
        self.vertex_count = int(self.body_starts[-1])
        terms, angle_numbers = merge_terms(lattices, self.body_starts)
        if precision is np.float32:
            terms, angle_numbers = bundled(terms, angle_numbers)
        self.stencils = [np.ascontiguousarray(term.stencil, np.int32) for term in terms]

        slot_bytes = 4 * np.dtype(precision).itemsize
        fair_share = (
            SMALLEST_TILE + RIM * sum(stencil.size for stencil in self.stencils) // device.tiles_at_once
        )
        self.tile_vertices, tile_rows, self.elements, quad_starts, quads, slots = _topology.tile(
            self.stencils, self.body_starts[1:].tolist(), min(device.tile_bytes // slot_bytes, fair_share)
        )
        if slots > MOST_SLOTS:
            raise InputError("too many edges meet at one vertex; the limit is about 5,000")
        self.tile_rows = tile_rows.reshape(-1, len(terms))
        self.count = len(self.tile_vertices) - 1
        self.body_tiles = np.searchsorted(self.tile_vertices, self.body_starts)

        self._buffers: list[Buffer] = []
        self._terms = terms
        self._columns: dict[str, list[Buffer]] = {}
        layout = np.zeros(1, LAYOUT)
        self._angle_rows = self._upload_terms(layout["tables"][0], terms, angle_numbers)
        self.angle_row_count = len(self._angle_rows)
        self._angle_count = sum(map(len, angle_numbers))
        tile_bodies = np.repeat(np.arange(len(lattices), dtype=np.int32), np.diff(self.body_tiles))
        layout["tile_vertices"], layout["tile_rows"], layout["tile_bodies"] = map(
            self._keep, (self.tile_vertices, tile_rows, tile_bodies)
        )
        layout["quad_starts"], layout["quads"] = self._keep(quad_starts), self._keep(quads)
        layout["slots_per_tile"] = slots
        self._shared_bytes = slots * slot_bytes
        self._used_terms = tuple(term.kernel for term in terms if len(term.stencil))
        self._spilled = self._shared_bytes > device.shared_bytes_limit
        if self._spilled:
            layout["spilled_slots"] = self._keep(np.zeros((self.count, slots, 4), precision))
            self._shared_bytes = 0
        self._layout = layout

    def launch(self, kernel: str, *arguments: Buffer | int | float) -> Launch:
        """A block for each tile, with the layout as the first argument."""
        given = self._layout, *arguments
        return Launch(kernel, self.count, self._shared_bytes, given, self._used_terms, self._spilled)

    def launch_on_vertices(self, kernel: str, *arguments: Buffer | int | float) -> Launch:
        """The same, for a kernel that visits no element and so needs no slots."""
        return Launch(kernel, self.count, 0, (self._layout, *arguments))

    def rewrite(self, lattices: Sequence[Lattice]) -> None:
        """Takes new values for the terms' columns. The stencils must be the same."""
        terms = merge_terms(lattices, self.body_starts)[0]
        for term, before, elements in zip(terms, self._terms, self.elements, strict=True):
            if term is before:
                continue
            if not np.array_equal(term.stencil, before.stencil):
                raise ValueError(f"the stencil of {term.kernel} changed, so the lattice needs new tiles")
            if len(elements):
                columns = (*term.columns, term.softness)
                for buffer, column in zip(self._columns[term.kernel], columns, strict=True):
                    self.device.write(buffer, column.take(elements, axis=0).astype(buffer.dtype, copy=False))
        self._terms = terms

    def write_column(self, kernel: str, number: int, values: NDArray[Any]) -> None:
        """One column of one term, for a caller that can't spare the time of `rewrite`, and never calls it."""
        if BUNDLE in self._columns and kernel in PARTS:
            raise ValueError(f"the elements of {kernel} were bundled with others, and can't be changed")
        elements = self.elements[list(TABLES).index(kernel)]
        if len(elements):
            buffer = self._columns[kernel][number]
            self.device.write(buffer, values.astype(buffer.dtype, copy=False).take(elements, axis=0))

    def vectors(self, *copies: int) -> Buffer:
        """Room for a row of four at each vertex, zeroed."""
        return self.device.upload(np.zeros((*copies, self.vertex_count, 4), self.precision))

    def spread_angles(self, angles: Floats) -> NDArray[Any]:
        """From the order of the bodies' states to that of the tiles' rows."""
        return angles[self._angle_rows].astype(self.precision)

    def collect_angles(self, rows: NDArray[Any]) -> Floats:
        angles = np.empty(self._angle_count)
        angles[self._angle_rows] = rows
        return angles

    def _upload_terms(self, tables: NDArray[np.void], terms: list[Term], angle_numbers: list[Ints]) -> Ints:
        angle_rows: list[Ints] = []
        for table, term, elements, numbers in zip(tables, terms, self.elements, angle_numbers, strict=True):
            table["first_angle"] = sum(map(len, angle_rows))
            if not len(elements):
                continue
            taken = (column.take(elements, axis=0) for column in (*term.columns, term.softness))
            addresses = [
                self._keep(column) for column in (map(in_runs, taken) if term.kernel == BUNDLE else taken)
            ]
            self._columns[term.kernel] = self._buffers[-len(addresses) :]
            table["columns"][: len(term.columns)], table["softness"] = addresses[:-1], addresses[-1]
            if len(numbers):
                angle_rows.append(numbers[elements])
        return np.concatenate([np.empty(0, int), *angle_rows])

    def _keep(self, array: NDArray[Any]) -> int:
        if array.dtype == np.float64:
            array = array.astype(self.precision, copy=False)
        self._buffers.append(self.device.upload(array))
        return self._buffers[-1].address


@cache
def no_term(kernel: str) -> Term:
    return Term.joined(kernel, [])


def merge_terms(lattices: Sequence[Lattice], starts: Ints) -> tuple[list[Term], list[Ints]]:
    """One term for each kernel, and where its elements' angles stand in the bodies' states."""
    parts: dict[str, list[Term]] = {kernel: [] for kernel in TABLES}
    numbers: dict[str, list[Ints]] = {kernel: [np.empty(0, int)] for kernel in TABLES}
    angles = 0
    for lattice, start in zip(lattices, starts, strict=False):
        for term in lattice.terms:
            parts[term.kernel].append(term.shifted(int(start)))
            if TABLES[term.kernel].unwraps:
                numbers[term.kernel].append(np.arange(angles, angles := angles + len(term.stencil)))
    merged = [Term.joined(kernel, parts[kernel]) if parts[kernel] else no_term(kernel) for kernel in TABLES]
    return merged, [np.concatenate(numbers[kernel]) for kernel in TABLES]
