"""Supports, plates, loads and gravity, put on a model that has been assembled."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from creaselab.scenes.keys import AXES, KeyFault, under
from creaselab.scenes.layout import numbered
from creaselab.scenes.parts import Patch, area_vectors, shared
from creaselab.scenes.schema import Load
from creaselab.scenes.structure import FIRM_SEAM, Structure
from creaselab_lattice.lattice import Lattice, State
from creaselab_lattice.terms.gauges import gauge_forces, gauges
from creaselab_lattice.terms.term import Term
from creaselab_mesh.arrays import Bools, Floats, Ints
from creaselab_mesh.errors import InputError
from creaselab_mesh.pattern import find_pairs

FIRM_SUPPORT = 100.0
"""A support is this many times as stiff as the stiffest body. Much more would drown bending in rounding."""
DOWN = (0.0, 0.0, -1.0)


@dataclass(frozen=True, eq=False)
class Loaded:
    """The lattice has one more vertex for each plate, after those of the bodies."""

    lattice: Lattice
    state: State
    shares: Floats
    """(N, 3) the loads, for each newton of the first."""
    force: float
    """N: the first load in full."""
    weights: Floats | None
    """(N, 3) N."""
    supports: Term | None
    owners: Ints
    """For each element of `supports`, which of the scene's it is part of."""

    def reactions(self, positions: Floats) -> Floats:
        """(supports, 3) N: the force that each exerts on the model."""
        totals = np.zeros((self.owners.max(initial=-1) + 1, 3))
        if self.supports:
            np.add.at(totals, self.owners, gauge_forces(self.supports, positions))
        return totals


def loaded(structure: Structure, state: State) -> Loaded:
    scene, start = structure.scene, state.positions
    lattice = structure.lattice(clamped_edges(structure), start)
    firm = FIRM_SUPPORT * max(
        *(part.firmest for part in structure.parts), structure.seams.kappas.max(initial=0) / FIRM_SEAM
    )
    held, owners = held_axes(structure)
    supports = ties(start, held[:, 0], None, np.eye(3)[held[:, 1]], firm) if len(held) else None

    plated = sum(bool(load.plate) for load in scene.loads)
    positions = np.vstack([start, np.zeros((plated, 3))])
    forces, totals, plates, grip = np.zeros_like(positions), [], [], len(start)
    for key, load in numbered("loads", scene.loads):
        with under(key):
            patch = structure.patch(load, "front")
            check_free(load, patch, held)
        total, shares = spread(load, patch, start)
        totals.append(total)
        if load.plate:
            positions[grip] = np.average(start[patch.vertices], axis=0, weights=patch.weights)
            forces[grip] = total * (along := unit(shares.sum(axis=0)))
            plates += plate(positions, patch.vertices, grip, along, load.plate == "glued", firm)
            grip += 1
        else:
            forces[patch.vertices] += total * shares
    if totals and not totals[0]:
        raise KeyFault("loads[0]", "the first load is the one that the path measures, and can't be zero")

    masses = np.append(lattice.masses, np.full(plated, lattice.masses.min()))
    weights = (
        None if scene.gravity is None else np.outer(np.append(lattice.masses, [0] * plated), scene.gravity)
    )
    lattice = replace(
        lattice,
        rest_positions=np.vstack([lattice.rest_positions, positions[len(start) :]]),
        masses=masses,
        on_boundary=np.append(lattice.on_boundary, np.zeros(plated, bool)),
        terms=(*lattice.terms, *filter(None, [supports]), *plates),
    )
    force = abs(totals[0]) if totals else 0.0
    state = replace(state, positions=positions, velocities=np.zeros_like(positions))
    return Loaded(lattice, state, forces / (force or 1), force, weights, supports, owners)


def held_axes(structure: Structure) -> tuple[Ints, Ints]:
    """(n, 2) a vertex and an axis along which it is held, and (n,) by which support."""
    rows = [np.empty((0, 3), int)]
    for number, (key, support) in enumerate(numbered("supports", structure.scene.supports)):
        with under(key):
            vertices = structure.patch(support).vertices
        axes = [AXES.index(axis) for axis in (AXES if isinstance(support.hold, str) else support.hold)]
        rows += [np.column_stack([vertices, np.tile([axis, number], (len(vertices), 1))]) for axis in axes]
    table = np.concatenate(rows)
    return table[:, :2], table[:, 2]


def clamped_edges(structure: Structure) -> dict[int, Bools]:
    clamped: dict[int, Bools] = {}
    for key, support in numbered("supports", structure.scene.supports):
        body, trace = structure.layout.find(support)
        part = structure.parts[body]
        if support.hold != "clamped" or part.solid or not part.mesh:
            continue
        if not trace.dimensions:
            raise KeyFault(f"{key}.hold", "a point has no slope to clamp; clamp a line or an area, or pin it")
        if part.shape.body.membrane == "bars" and trace.dimensions == 1:
            raise KeyFault(f"{key}.hold", "bars have no slope to clamp; hold a face instead")
        line = trace.geometry if trace.dimensions == 1 else trace.geometry.boundary
        edges = find_pairs(np.sort(part.mesh.edges), part.edges_on(line, "through"))
        clamped.setdefault(body, np.zeros(len(part.mesh.edges), bool))[edges] = True
    return clamped


def spread(load: Load, patch: Patch, positions: Floats) -> tuple[float, Floats]:
    """The force in all, and (n, 3) each vertex's share of it."""
    extent = float(patch.weights.sum())
    density = load.force_per_length if load.pressure is None else load.pressure
    total = density * extent if density is not None else 1.0 if load.force is None else load.force
    if load.pressure is None or load.direction:
        return total, np.outer(patch.weights / extent, unit(np.array(load.direction or DOWN)))
    outward = [
        shared(patch.triangles, part, len(positions)) for part in area_vectors(positions, patch.triangles).T
    ]
    return total, -np.column_stack(outward)[patch.vertices] / extent


def check_free(load: Load, patch: Patch, held: Ints) -> None:
    """Refuses a load that would only push on a support."""
    if load.pressure is not None and not load.direction and not load.plate:
        return
    stuck = np.logical_and.reduce(
        [
            np.isin(patch.vertices, held[held[:, 1] == axis, 0])
            for axis in np.flatnonzero(load.direction or DOWN)
        ]
    )
    if stuck.all() or (load.plate and stuck.any()):
        raise InputError("a support holds this place along the load, so that it can't move")


def plate(
    positions: Floats, vertices: Ints, grip: int, along: Floats, glued: bool, firm: float
) -> list[Term]:
    """The grip moves only along the load, and the vertices follow it that way, or in every way."""
    axes = np.linalg.svd(along[None])[2]
    tied = axes if glued else axes[:1]
    return [
        ties(positions, np.full(2, grip), None, axes[1:], firm * len(vertices)),
        ties(positions, np.tile(vertices, len(tied)), grip, np.repeat(tied, len(vertices), axis=0), firm),
    ]


def ties(positions: Floats, vertices: Ints, grip: int | None, directions: Floats, firm: float) -> Term:
    """Each keeps a vertex where it is along a direction: in space, or against the grip."""
    corners = np.repeat(vertices[:, None], 4, axis=1)
    weights = np.tile([1.0, 0, 0, 0], (len(vertices), 1))
    if grip is not None:
        corners[:, 1], weights[:, 1] = grip, -1
    offsets = np.einsum("nc,nck,nk->n", weights, positions[corners], directions)
    return gauges(corners, weights, directions, offsets, firm)


def unit(vector: Floats) -> Floats:
    return np.asarray(vector / np.linalg.norm(vector))
