"""What holds a sheet from outside: pins, a hand that pulls, and faces that are kept rigid."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from creaselab_kernels.layout import TERMS
from creaselab_lattice.lattice import Lattice
from creaselab_lattice.locate import Located, locate
from creaselab_lattice.pins import Pin
from creaselab_lattice.terms.anchors import anchors
from creaselab_lattice.terms.term import Term
from creaselab_lattice.triangulation import Triangulation
from creaselab_mesh.arrays import Bools
from creaselab_mesh.errors import InputError

PIN_STIFFNESS, SOFT_PIN = 1e6, 3e-4
"""In units of the lattice's own stiffness, and the share of that at firmness 1."""
HAND_STIFFNESS = 60.0
"""Enough to open creases, but not to tear the sheet."""
RIGID_BENDING, RIGID_SOFTENING = 1e4, 100.0
"""How many times stiffer a rigid face is: in bending, and in all ways while the sheet is soft."""
ON_SHEET = -1e-3
"""The least weight of a triangle's corner for a point to count as on it."""


@dataclass(frozen=True)
class Holds:
    pins: tuple[Pin, ...] = ()
    rigid: tuple[tuple[float, float], ...] = ()
    """A point inside each face that is held rigid, in the pattern's coordinates."""
    hand: Pin | None = None


def held(lattice: Lattice, mesh: Triangulation, holds: Holds) -> Lattice:
    """The hinges keep their order, so a state of `lattice` is also one of the result."""
    terms = lattice.terms
    for triangle in on_sheet(mesh, "a rigid face's point", holds.rigid).triangles if holds.rigid else ():
        within = np.zeros(len(mesh.points), bool)
        within[mesh.triangles[mesh.pattern_faces == mesh.pattern_faces[triangle]]] = True
        terms = tuple(made_rigid(term, within[term.stencil].min(axis=1)) for term in terms)
    hands = (holds.hand,) if holds.hand else ()
    for pins, stiffness, softness in ((holds.pins, PIN_STIFFNESS, SOFT_PIN), (hands, HAND_STIFFNESS, 1.0)):
        if pins:
            located = on_sheet(mesh, "a pin", tuple(pin.point for pin in pins))
            flat = located.interpolate(mesh, lattice.rest_positions)
            places = np.array([pin.position or place for pin, place in zip(pins, flat, strict=True)])
            corners = mesh.triangles[located.triangles]
            terms += (anchors(corners, located.weights, places, stiffness * lattice.stiffness, softness),)
    return replace(lattice, terms=terms)


def on_sheet(mesh: Triangulation, what: str, points: tuple[tuple[float, float], ...]) -> Located:
    located = locate(mesh, np.array(points))
    for missed in np.flatnonzero(located.weights.min(axis=1) < ON_SHEET):
        raise InputError(
            "{} at ({:g}, {:g}) is not on the paper; move or remove it".format(what, *points[missed])
        )
    return located


def made_rigid(term: Term, chosen: Bools) -> Term:
    if not TERMS[term.kernel].unwraps:
        return replace(term, softness=np.where(chosen, RIGID_SOFTENING * term.softness, term.softness))
    springs = term.columns[0].copy()
    springs["k"][chosen] *= RIGID_BENDING
    softness = np.where(chosen, np.minimum(term.softness, 1) * RIGID_SOFTENING / RIGID_BENDING, term.softness)
    return replace(term, columns=(springs, *term.columns[1:]), softness=softness)
