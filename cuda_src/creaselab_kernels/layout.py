"""The structs of the kernels' source, as NumPy sees them."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from creaselab_kernels import _cpu


class TermShape(NamedTuple):
    arity: int
    unwraps: bool


TABLES = {name: TermShape(arity, unwraps) for name, arity, unwraps, _ in _cpu.terms()}
"""In the kernels' order."""
TERMS = {name: TABLES[name] for name, *_, only_moves in _cpu.terms() if not only_moves}
"""Those that a lattice may have. The others are made from these, for motion."""

MOST_SLOTS = 2**16

TABLE = np.dtype([("columns", "u8", 17), ("softness", "u8"), ("first_angle", "i8")])

LAYOUT = np.dtype(
    [
        ("tables", TABLE, (len(TABLES),)),
        ("tile_vertices", "u8"),
        ("tile_rows", "u8"),
        ("tile_bodies", "u8"),
        ("quad_starts", "u8"),
        ("quads", "u8"),
        ("spilled_slots", "u8"),
        ("slots_per_tile", "i8"),
    ]
)

BODY = np.dtype(
    [
        ("time_step", "f4"),
        ("drag", "f4"),
        ("fraction", "f4"),
        ("fraction_per_step", "f4"),
        ("firmness", "f4"),
        ("mass_kept", "f4"),
        ("mass_per_stiffness", "f4"),
        ("longest_step", "f4"),
        ("steering", "f4"),
        ("kept", "f4"),
        ("pushed", "f4"),
        ("steps_downhill", "i4"),
        ("first_tile", "i4"),
        ("tile_count", "i4"),
    ]
)

DESCENT = np.dtype(
    [
        (name, "f8")
        for name in ("fit", "first_fit", "length", "turn", "gain", "iterations", "finished", "indefinite")
    ]
)
