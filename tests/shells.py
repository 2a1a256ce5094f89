"""Strips meshed in many ways, and their bending under loads."""

from dataclasses import replace

import numpy as np

from creaselab_kernels.cpu import Cpu
from creaselab_lattice.delaunay import constrained_delaunay
from creaselab_lattice.lattice import Drive, State
from creaselab_lattice.meshing import mesh_sheet
from creaselab_lattice.solvers.equilibrium import Equilibrium
from creaselab_lattice.terms.anchors import anchors
from creaselab_lattice.terms.plates import PLATES
from creaselab_mesh.planarize import planarize
from drawings import box, draw
from sheets import sheet

LENGTH, WIDTH = 0.1, 0.02


def grid(degrees, edge=0.004, width=WIDTH, creases=(), **options):
    """The pattern's coordinates are metres, from the strip's corner."""
    pattern = planarize(draw(box(0, 0, LENGTH, width), *creases)).pattern
    return mesh_sheet(pattern, max(LENGTH, width), edge, direction=np.radians(degrees), **options)


def irregular(edge=0.004, aspect=1.0, grading=1.0, seed=0):
    """As a remesher leaves it: jittered, `aspect` times wider than long, and coarser towards the tip."""
    mesh = grid(17, edge, WIDTH / aspect)
    points, border = mesh.points + mesh.origin, mesh.edges[mesh.assignments == "B"]
    jitter = np.random.default_rng(seed).uniform(-0.3, 0.3, points.shape) * edge
    jitter[border] = 0
    points += jitter
    triangles = constrained_delaunay(points, border)
    along = points[:, 0] / LENGTH
    along *= (2 + (grading - 1) * along) / (1 + grading)
    return sheet(np.column_stack([LENGTH * along, aspect * points[:, 1]]), triangles)


def at_x(mesh, x):
    """(N,) the vertices on a line across the strip."""
    return abs(mesh.points[:, 0] + mesh.origin[0] - x) < 1e-9


def along_edges(mesh, vertices):
    """(N,) shares of a load that is spread evenly along the edges between those vertices."""
    chosen = vertices[mesh.edges].all(axis=1)
    lengths = np.bincount(mesh.edges[chosen].ravel(), np.repeat(mesh.lengths[chosen], 2), len(vertices))
    return lengths / lengths.sum()


def supported(lattice, vertices, stiffness=1e7):
    corners = np.repeat(np.flatnonzero(vertices)[:, None], 3, axis=1)
    pins = anchors(corners, np.ones(corners.shape) / 3, lattice.rest_positions[vertices], stiffness, np.inf)
    return replace(lattice, terms=(*lattice.terms, pins))


def pressed(lattice, loads, fraction=0.0):
    """The positions after each of the loads (N,) along -z in turn."""
    solver, state = Equilibrium(Cpu(threads=1), lattice), State.at_rest(lattice)
    for load in loads:
        state, _, converged = solver.relax(
            state, Drive(fraction, forces=np.outer(load, [0, 0, -1])), 1e-8, 500
        )
        assert converged
        yield state.positions


def bent(term, positions):
    """Each element's three vectors of curvature (n, 3, 3), and what they are at rest."""
    stencil = term.stencil
    columns = np.array(term.columns[: stencil.shape[1] + 2])[:, :, :3]
    spans = positions[stencil[:, 1:]] - positions[stencil[:, :1]]
    return np.einsum("cnv,nck->nvk", columns[3:], spans), columns[:3].transpose(1, 0, 2)


def clamp_moments(terms, positions, clamped):
    """(N, 3) N m: the couples that clamps exert on the sheet, at the vertices that are `clamped` (N,).

    The forces of the supports that hold those vertices in place have a moment too, which is not in this.
    """
    moments = np.zeros_like(positions)
    for term in (term for term in terms if term.kernel in PLATES):
        couples = term.columns[0][:, 3:] * np.cross(*bent(term, positions)).sum(axis=1)
        held = clamped[term.stencil]
        shares = held / np.maximum(held.sum(axis=1, keepdims=True), 1)
        np.add.at(moments, term.stencil, shares[:, :, None] * couples[:, None])
    return moments
