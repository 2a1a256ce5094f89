"""Turns the flaps of a stack that was built with their creases open.

They are turned under the barrier, so no paper can cross, while every other hinge keeps the angle that gives
its layers their room.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from creaselab.design import Design
from creaselab.stacked.building import GAP, Stack, allowance_of
from creaselab.stacked.flaps import partly_folded
from creaselab_kernels.device import Device
from creaselab_lattice.contact.drag import DraggedContact
from creaselab_lattice.contact.sheets import paper_contact
from creaselab_lattice.folding.sheet import Sheet
from creaselab_lattice.lattice import Drive, State
from creaselab_lattice.material import Material
from creaselab_lattice.measure import fold_angles_towards, triangle_strains
from creaselab_lattice.solvers.guarded import GuardedEquilibrium
from creaselab_lattice.triangulation import Triangulation
from creaselab_mesh.arrays import Bools, Floats
from creaselab_mesh.pattern import find_pairs

STRIDE = 0.25
"""Radians."""
TOLERANCE, ITERATIONS = 3e-3, 8
FIRMNESS, FIRMER = 2e3, 3.0
BARRIER = 0.3
"""The barrier's force, over the one that folds the sheet in half."""
MOST_MISS = math.radians(10)
"""The mean along a flap's crease. Each layer of a thick flap turns by a slightly different angle."""


def with_flaps_turned(device: Device, design: Design, stack: Stack, poll: Callable[[], None]) -> Stack:
    """`stack` was built from the design with its flaps open. The result's `trouble` is only the turning's."""
    pattern, edges = design.pattern, stack.mesh.pattern_edges
    flaps = (edges >= 0) & partly_folded(pattern)[edges] & (stack.mesh.assignments == "F")
    mesh = replace(
        stack.mesh,
        assignments=np.where(flaps, pattern.assignments[edges], stack.mesh.assignments),
        angles=np.where(flaps, pattern.angles[edges], stack.mesh.angles),
    )
    stack = replace(stack, mesh=mesh)
    stack = replace(stack, positions=turned(device, stack, design.material, flaps, poll))
    return replace(stack, trouble=trouble_with(stack, design.material, flaps))


def turned(
    device: Device, stack: Stack, material: Material, flaps: Bools, poll: Callable[[], None]
) -> Floats:
    mesh, start = stack.mesh, fold_angles_towards(stack.mesh, stack.positions, 1.0)
    turns = np.where(flaps, mesh.angles - start, 0.0)
    # A barrier that reached further than the stack's own room would blow it apart.
    thin = replace(material, thickness=min(material.thickness, GAP * mesh.diagonal))

    def sheet_at(share: float) -> Sheet:
        return Sheet.of(replace(mesh, angles=start + share * turns), material).touching(stack.touches)

    sheet = sheet_at(0.0)
    lattice, surface = sheet.lattice, paper_contact(replace(sheet, material=thin)).surface
    contact = DraggedContact(surface, lattice, BARRIER * lattice.stiffness * lattice.radius)
    solver = GuardedEquilibrium(device, lattice, contact, poll)
    state, firmness = state_of(sheet, stack.positions, start), min(FIRMNESS, lattice.full_firmness)
    strides = max(1, math.ceil(abs(turns).max() / STRIDE))
    for stride in [*range(1, strides + 1), strides]:
        solver.rewrite(sheet_at(stride / strides).lattice)
        while True:
            state = solver.relax(state, Drive(1.0, firmness), TOLERANCE, ITERATIONS).state
            if firmness >= lattice.full_firmness or strain_of(mesh, state.positions) <= allowance_of(
                material
            ):
                break
            firmness = min(firmness * FIRMER, lattice.full_firmness)
    positions = state.positions.copy()
    positions[stack.touches[:, 1]] = positions[stack.touches[:, 0]]
    return positions


def state_of(sheet: Sheet, positions: Floats, angles: Floats) -> State:
    """At rest, with `angles` (E,) for the mesh's edges."""
    hinges = find_pairs(np.sort(sheet.mesh.edges, axis=1), np.sort(sheet.lattice.hinge_ends, axis=1))
    return State(positions, np.zeros_like(positions), angles[hinges])


def strain_of(mesh: Triangulation, positions: Floats) -> float:
    return float(triangle_strains(mesh, positions).max())


def trouble_with(stack: Stack, material: Material, flaps: Bools) -> str:
    mesh = stack.mesh
    if (strain := strain_of(mesh, stack.positions)) > allowance_of(material):
        return f"turning the creases that don't fold flat stretches the paper by {strain:.2%}"
    # Each crease of the pattern is judged alone, so that one blocked flap can't hide among the others.
    misses = abs(fold_angles_towards(mesh, stack.positions, 1.0) - mesh.angles)[flaps]
    creases, lengths = np.unique(mesh.pattern_edges[flaps], return_inverse=True)[1], mesh.lengths[flaps]
    misses = (np.bincount(creases, misses * lengths) / np.bincount(creases, lengths))[creases]
    if misses.max(initial=0) <= MOST_MISS:
        return ""
    x, y = mesh.on_pattern(mesh.points[mesh.edges[flaps][misses.argmax()]].mean(axis=0))
    return f"the flap at ({x:.4g}, {y:.4g}) misses its angle by {np.degrees(misses.max()):.0f} degrees"
