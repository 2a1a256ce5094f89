"""Small lattices for tests, and shapes of them."""

import numpy as np

import creaselab
from creaselab_lattice.holds import Holds, held
from creaselab_lattice.lattice import Lattice, State
from creaselab_lattice.material import MATERIALS
from creaselab_lattice.paper import paper_lattice
from creaselab_lattice.triangulate import triangulate
from creaselab_mesh.planarize import planarize
from drawings import box, draw

PAPER = MATERIALS["copy-paper"]


def mesh_of(*lines, spacing=None):
    return triangulate(planarize(draw(*lines)).pattern, 0.15, spacing)


def every_term(spacing=None, pinned=True):
    """Its face arms reach edges on some sides, and vertices on others."""
    lines = box(0, 0, 4, 3), ("V", (1, 0), (1, 3)), ("M", (2, 0), (3, 3))
    mesh = mesh_of(*lines, spacing=spacing)
    pins = creaselab.Pin((0.3, 0.4)), creaselab.Pin((3.5, 2.1), (0.05, 0.01, 0.02))
    return held(paper_lattice(mesh, PAPER, "face"), mesh, Holds(pins if pinned else ()))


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
