"""Small structures with closed forms, for load paths and analysis."""

import math
from dataclasses import replace

import numpy as np

import creaselab
from creaselab_kernels.cpu import Cpu
from creaselab_lattice.lattice import Drive, Lattice, State
from creaselab_lattice.material import Material
from creaselab_lattice.paper import paper_lattice
from creaselab_lattice.paths.follow import follow
from creaselab_lattice.paths.loading import Control, Loading
from creaselab_lattice.terms.gauges import gauges
from creaselab_lattice.terms.term import SPRING, Term, rows
from creaselab_lattice.triangulate import triangulate
from sheets import pleats, sheet

X, Y, Z = np.eye(3)
BEAM = Material(
    "beam", thickness=0.1e-3, grammage=0.08, youngs_modulus=4e9, poisson_ratio=0.0, crease_stiffness=0.02
)


def truss(points, bars, stiffness):
    points, bars = np.array(points, float), np.array(bars)
    lengths = np.linalg.norm(points[bars[:, 0]] - points[bars[:, 1]], axis=1)
    springs = Term("LinearSpring", bars, (rows(SPRING, *bars.T, stiffness), lengths), np.ones(len(bars)))
    return Lattice(points, np.ones(len(points)), np.ones(len(points), bool), (springs,), 0.1)


def held(lattice, vertices, directions, stiffness=1e7, to=None, positions=None):
    """Each vertex is held along each direction: where it is, or at its distance from the vertex `to`."""
    positions = lattice.rest_positions if positions is None else positions
    vertex, direction = np.repeat(vertices, len(directions)), np.tile(directions, (len(vertices), 1))
    corners = np.column_stack([vertex, vertex if to is None else np.full_like(vertex, to), vertex, vertex])
    weights = np.tile([1.0, -(to is not None), 0, 0], (len(vertex), 1))
    offsets = np.einsum("nc,nck,nk->n", weights, positions[corners], direction)
    return replace(lattice, terms=(*lattice.terms, gauges(corners, weights, direction, offsets, stiffness)))


def with_grip(lattice, place, mass=0.0):
    return replace(
        lattice,
        rest_positions=np.vstack([lattice.rest_positions, place]),
        masses=np.append(lattice.masses, mass),
        on_boundary=np.append(lattice.on_boundary, False),
    )


def load_on(lattice, *parts):
    """Each part is some vertices, and the force that they share."""
    load = np.zeros_like(lattice.rest_positions)
    for vertices, force in parts:
        load[vertices] += force / np.size(vertices)
    return load


def path_of(lattice, loading, kind, *values, state=None, device=None, **options):
    control = Control(kind, values, **options)
    return list(follow(device or Cpu(), lattice, state or State.at_rest(lattice), loading, control))


RISE = 0.5


def von_mises(spring):
    """Two bars of stiffness 1 span 2 and rise to vertex 2, which is pushed down through a spring."""
    lattice = truss([-X, X, RISE * Z, 20 * Z], [(0, 2), (1, 2), (2, 3)], [1, 1, spring])
    lattice = held(held(lattice, [0, 1], [X, Y, Z]), [2, 3], [X, Y])
    return lattice, Loading(Drive(0.0), load_on(lattice, (3, -Z)))


def von_mises_force(height):
    return 2 * height * (math.hypot(1, RISE) / np.hypot(1, height) - 1)


def kresling(height, twist=30.0, sides=6):
    """Bars with EA = 1 between two stiff polygons of radius 1. A grip keeps the upper one level."""
    turns, ring = np.arange(sides) * math.tau / sides, np.arange(sides)
    points = np.array(
        [
            (math.cos(t + p), math.sin(t + p), z)
            for p, z in ((0, 0), (math.radians(twist), height))
            for t in turns
        ]
    )
    legs = np.array([(i, sides + (i + step) % sides) for step in (0, 1) for i in ring])
    braces = [(sides + i, sides + j) for i in ring for j in range(i)]
    stiffness = [*1 / np.linalg.norm(points[legs[:, 0]] - points[legs[:, 1]], axis=1), *[1e5] * len(braces)]
    lattice = with_grip(truss(points, [*legs, *braces], stiffness), height * Z)
    lattice = held(held(lattice, ring, [X, Y, Z]), sides + ring, [Z], to=2 * sides)
    return lattice, Loading(Drive(0.0), load_on(lattice, (2 * sides, -Z)))


def strip(panels=24, length=0.1, width=0.01):
    """Along x, with the vertices of each end. Its links are rigid, and their hinges bend as a beam does."""
    mesh = pleats([1] * (panels - 1), [length / panels] * panels, height=width)
    material = Material(
        "links",
        thickness=0.01,
        grammage=BEAM.grammage,
        youngs_modulus=4e7,
        poisson_ratio=0.0,
        crease_stiffness=BEAM.bending_stiffness * panels / length,
    )
    lattice = paper_lattice(mesh, material)
    return lattice, [0, 1], [2 * panels, 2 * panels + 1], BEAM.bending_stiffness * width


def waterbomb():
    """Eight creases of stiffness 1 about vertex 0, with nearly rigid faces, and its shape at rest."""
    turns = np.arange(8) * math.pi / 4
    points = [(0, 0), *zip(np.cos(turns), np.sin(turns), strict=True)]
    creases = {(0, 1 + n): -25.333 if n % 2 else 60 for n in range(8)}
    mesh = sheet(points, [(0, 1 + n, 1 + (n + 1) % 8) for n in range(8)], creases)
    return paper_lattice(
        mesh,
        Material(
            "stiff", thickness=1.0, grammage=1.0, youngs_modulus=1e10, poisson_ratio=0.3, crease_stiffness=1.0
        ),
    )


def miura(tilt, cells=(4, 4), spacing=None):
    """Sides of 1 at 60 degrees; its creases rest at `tilt`."""
    pattern = creaselab.generate("miura", cells=cells, angle=60, fold=2 * tilt).pattern
    return triangulate(pattern, 0.15, spacing), 0.15 / pattern.size
