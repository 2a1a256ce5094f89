"""Small lattices for tests, and shapes of them."""

from dataclasses import replace

import numpy as np

import creaselab
from creaselab_lattice.holds import Holds, held
from creaselab_lattice.lattice import Lattice, State
from creaselab_lattice.material import MATERIALS
from creaselab_lattice.paper import paper_lattice
from creaselab_lattice.slopes import Sides
from creaselab_lattice.terms.arap import arap_tetrahedra, arap_triangles
from creaselab_lattice.terms.gauges import gauges
from creaselab_lattice.terms.plates import plates
from creaselab_lattice.terms.scale_vectors import pair_rests, scale_pairs, scale_vectors
from creaselab_lattice.terms.stitches import stitches
from creaselab_lattice.terms.touches import touches
from creaselab_lattice.triangulate import triangulate
from creaselab_mesh.planarize import planarize
from drawings import box, draw

PAPER = MATERIALS["copy-paper"]


def mesh_of(*lines, spacing=None):
    return triangulate(planarize(draw(*lines)).pattern, 0.15, spacing)


def pinned_paper(spacing=None, pinned=True):
    """Its face arms reach edges on some sides, and vertices on others. Also gives its mesh."""
    lines = box(0, 0, 4, 3), ("V", (1, 0), (1, 3)), ("M", (2, 0), (3, 3))
    mesh = mesh_of(*lines, spacing=spacing)
    pins = creaselab.Pin((0.3, 0.4)), creaselab.Pin((3.5, 2.1), (0.05, 0.01, 0.02))
    return held(paper_lattice(mesh, PAPER, "face"), mesh, Holds(pins if pinned else ())), mesh


def every_term(spacing=None):
    return with_every_term(*pinned_paper(spacing))


def with_other_terms(lattice, mesh):
    """Adds elements of each term that folding has no need of. None is stressed on the flat sheet."""
    random, rest, count = np.random.default_rng(3), lattice.rest_positions, len(mesh.triangles)
    pairs = np.column_stack([mesh.edges[:, 0], np.roll(mesh.edges[:, 1], 3)])
    pairs = pairs[pairs[:, 0] != pairs[:, 1]]
    gaps = np.linalg.norm(np.subtract(*rest[pairs.T]), axis=1)
    corners = np.column_stack([mesh.triangles, np.roll(mesh.triangles[:, 0], 2)])
    weights, directions = random.normal(size=(count, 4)), random.normal(size=(count, 3))
    offsets = np.einsum("nc,nck,nk->n", weights, rest[corners], directions)
    sides = Sides(mesh, mesh.assignments != "B", np.zeros(len(mesh.edges), bool), np.full(count, 0.02))
    shares, ups = random.dirichlet([1] * 3, count), directions / np.linalg.norm(directions, axis=1)[:, None]
    feet = np.einsum("nc,nck->nk", shares, rest[mesh.triangles]) - lattice.radius / 100 * ups
    others = (
        plates(sides, 0.3, rest, np.full(count, 0.1), np.inf)[0],
        plates(sides, 0.3, rest, np.full(count, 0.1), 0)[1],
        stitches(pairs, 20.0, gaps / 2, gaps / 2),
        gauges(corners, weights, directions, offsets, 5.0),
        touches(mesh.triangles, shares, ups, feet, 30.0, 0.01, lattice.radius / 50),
        arap_triangles(mesh.points, mesh.triangles, 0.01),
        *skin_springs(rest, mesh.edges, lattice.radius * random.normal(size=rest.shape) / 8),
    )
    return replace(lattice, terms=(*lattice.terms, *others))


def skin_springs(rest, edges, vectors):
    lengths, (i, j) = np.linalg.norm(vectors, axis=1, keepdims=True), edges.T
    attachments = np.hstack([rest - vectors, lengths])
    rests = pair_rests(rest[j] - rest[i], vectors[i], vectors[j])
    return (
        scale_vectors(attachments, vectors / lengths, rest, (3.0, 2.0, 1.0)),
        scale_pairs(edges, attachments, rests, (3.0, 2.0)),
    )


def with_solid(lattice, mesh):
    """Adds a vertex over the first two triangles, and tetrahedra of both senses up to it."""
    base, apex = mesh.triangles[:2], len(lattice.masses)
    middle = lattice.rest_positions[base].mean(axis=(0, 1))
    rest = np.vstack([lattice.rest_positions, middle + np.array([0, 0, lattice.radius / 2])])
    solid = arap_tetrahedra(rest, np.array([[*base[0], apex], [*base[1][::-1], apex]]))
    masses, on_boundary = np.append(lattice.masses, lattice.masses[0]), np.append(lattice.on_boundary, False)
    return Lattice(rest, masses, on_boundary, (*lattice.terms, solid), lattice.stiffness)


def with_every_term(lattice, mesh):
    """For a pinned lattice of paper with face arms."""
    return with_solid(with_other_terms(lattice, mesh), mesh)


def miura_lattice(cells=(4, 4), spacing=None):
    pattern = creaselab.generate("miura", cells=cells, fold=120).pattern
    return paper_lattice(triangulate(pattern, 0.15, spacing), PAPER)


def with_terms(lattice, *terms):
    return Lattice(lattice.rest_positions, lattice.masses, lattice.on_boundary, terms, lattice.stiffness)


def shaken(lattice, size=0.05, speed=0.0, seed=0):
    """Every vertex moved by about `size` of the sheet's radius, and moving at about `speed` m/s."""
    rest = State.at_rest(lattice)
    offsets, velocities = np.random.default_rng(seed).normal(size=(2, *rest.positions.shape))
    return State(rest.positions + size * lattice.radius * offsets, speed * velocities, rest.angles)
