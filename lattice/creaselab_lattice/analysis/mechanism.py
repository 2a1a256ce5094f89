"""The freedoms of a sheet whose faces are rigid and whose creases turn freely.

A bent quadrilateral has lost the shape that lets a Miura move, so the nearest shape of rigid faces is found
first. The freedoms are the motions there that meet almost none of the faces' stiffness.
"""

from __future__ import annotations

import math
from dataclasses import dataclass, replace

import numpy as np

from creaselab_kernels.cpu import Cpu
from creaselab_lattice.analysis.modes import lowest_modes, rigid_rows
from creaselab_lattice.engine.constrained import Constraints
from creaselab_lattice.lattice import Drive, Lattice, State
from creaselab_lattice.material import Material
from creaselab_lattice.paper import paper_lattice
from creaselab_lattice.solvers.balance import Balance
from creaselab_lattice.terms.stitches import stitches
from creaselab_lattice.triangulation import Triangulation
from creaselab_mesh.arrays import Floats, FrozenArrays, Ints
from creaselab_mesh.errors import InputError

NO_STIFFNESS = 1e-11
"""A motion is free if it meets less than this share of the stiffness of the vertices that it moves."""
DAMPING_SCALE = 1e-3
"""N/m, for panels that stretch and bend at about 1 N/m."""
FLAT = 1e-4
"""A shape is flat if it is thinner than this share of its breadth."""
MOST_ITERATIONS, MOST_MOTIONS = 500, 20


@dataclass(frozen=True, eq=False)
class Mechanism(FrozenArrays):
    freedoms: int
    """Independent motions to first order, rigid ones left out."""
    positions: Floats
    """(N, 3) m: the shape at which they are counted, the nearest that rigid panels can take."""
    motions: Floats
    """(k, N, 3) the first twenty or fewer, each with a root mean square of 1."""
    misfit: float
    """The root mean square strain left in the panels. Above rounding, rigid panels can't take this shape."""
    flat: bool
    """Whether the shape is flat. Branches meet there, so the count is more than any one of them has."""


def rigid_mechanism(mesh: Triangulation, positions: Floats, joins: Ints | None = None) -> Mechanism:
    """`joins` (n, 2) are pairs of vertices that stay together, as along a seam. Supports play no part."""
    lattice, drive = panel_lattice(mesh, joins), Drive(0.0, math.inf)
    state = replace(State.at_rest(lattice), positions=positions)
    balance, unheld = Balance(Cpu(), lattice, state, drive), Constraints(np.empty((0, len(positions), 4)))
    # Real panels bend a little, and a bent quadrilateral has lost the special shape that lets it move.
    point = balance.descend(balance.statics.start(state, drive), unheld, MOST_ITERATIONS)
    if not point:
        raise InputError("no shape of rigid panels was found near this one, so it has no freedoms to count")
    rigid = Constraints(rigid_rows(balance, point))
    balance.linear.linearise(point, unheld, exact=True)
    soft = balance.linear.shift_indefinite(-NO_STIFFNESS * balance.vertex_stiffness) or 0
    freedoms = max(0, soft - len(rigid))
    motions = np.empty((0, *positions.shape))
    if freedoms:
        motions = lowest_modes(balance, point, rigid, min(freedoms, MOST_MOTIONS)).shapes
    shape = point.positions[:, :3]
    breadth, _, thickness = np.linalg.svd(shape - shape.mean(axis=0), compute_uv=False)
    misfit = math.sqrt(2 * point.energy / mesh.areas.sum())
    return Mechanism(freedoms, shape, motions, misfit, bool(thickness < FLAT * breadth))


def panel_lattice(mesh: Triangulation, joins: Ints | None) -> Lattice:
    """Panels as thick as their triangles are wide, so that bending and stretch count alike."""
    thickness = math.sqrt(mesh.areas.mean())
    material = Material(
        "panels",
        thickness=thickness,
        grammage=1.0,
        youngs_modulus=1 / thickness,
        poisson_ratio=0.0,
        crease_stiffness=DAMPING_SCALE * mesh.diagonal / 2,
    )
    free = replace(mesh, assignments=np.where(mesh.driven, "U", mesh.assignments))
    lattice = paper_lattice(free, material)
    return lattice if joins is None else replace(lattice, terms=(*lattice.terms, stitches(joins, 1.0)))
