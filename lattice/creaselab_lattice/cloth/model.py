"""What stays the same throughout a run of cloth, what changes, and the lattice that the two make."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from creaselab_lattice.cloth.colliders import Collider, Track
from creaselab_lattice.cloth.wind import Air
from creaselab_lattice.lattice import Lattice
from creaselab_lattice.material import Material
from creaselab_lattice.remesh.maps import inherited
from creaselab_lattice.remesh.remesher import Remeshed
from creaselab_lattice.remesh.sheet import AdaptiveSheet
from creaselab_lattice.remesh.sizing import Sizing
from creaselab_lattice.shell import Bending, MembraneKind, shell_lattice
from creaselab_lattice.solvers.implicit import Method
from creaselab_lattice.terms.gauges import gauges
from creaselab_lattice.terms.stitches import stitches
from creaselab_lattice.terms.term import Term
from creaselab_lattice.triangulation import Triangulation
from creaselab_mesh.arrays import Bools, Floats, FrozenArrays, Ints


class Stuff(NamedTuple):
    """What a body is made of."""

    material: Material
    membrane: MembraneKind
    arap_stiffness: float
    bending: Bending


class Tack(NamedTuple):
    """Pins that move together. A vertex that remeshing adds is never one of them."""

    stiffness: float
    """N/m of each."""
    track: Track
    until: float
    """s: when they let go."""


class Hold(NamedTuple):
    """A support: whatever vertices lie on a part of a body stay where they began."""

    body: int
    geometry: BaseGeometry
    reach: float
    """m from the geometry."""
    axes: tuple[int, ...]
    stiffness: float
    clamped: bool
    """At the edges whose mark is this hold's number, from 1."""


@dataclass(frozen=True, eq=False)
class Moment(FrozenArrays):
    """All that the next step depends on."""

    sheet: AdaptiveSheet
    homes: Floats
    """(N, 3) m: where each vertex's piece of cloth began."""
    pins: Ints
    """(P, 2) a vertex and its tack."""
    time: float

    def remeshed(self, made: Remeshed) -> Moment:
        pins = np.column_stack([made.vertices.targets[self.pins[:, 0]], self.pins[:, 1]])
        return Moment(made.sheet, made.vertices.averaged(self.homes), pins, self.time)


@dataclass(frozen=True, eq=False)
class Cloth(FrozenArrays):
    stuffs: tuple[Stuff, ...]
    """Of each body."""
    face_bodies: Ints
    """The body of each of the mesh's `pattern_faces`."""
    rigid_faces: Bools
    crease_stiffness: Floats
    """For each of the mesh's `pattern_edges`; see `shell_lattice`."""
    kappas: Floats
    """N/m of a stitch, for each seam."""
    rest_lengths: Floats
    """m, for each seam."""
    sewing: float
    """s in which the seams draw shut and the creases fold."""
    tacks: tuple[Tack, ...]
    holds: tuple[Hold, ...]
    colliders: tuple[Collider, ...]
    clearance: float
    """m"""
    gravity: Floats
    """(3,) m/s^2"""
    air: Air | None
    drag: float
    """1/s"""
    method: Method
    sizing: Sizing | None
    """Without it, the mesh never changes."""
    contact: tuple[float | None, float] | None = None
    """The thickness in metres, or None for each body's own, and the friction, if it keeps out of itself."""

    def vertex_bodies(self, mesh: Triangulation) -> Ints:
        bodies = np.empty(len(mesh.points), int)
        bodies[mesh.triangles] = self.face_bodies[mesh.pattern_faces, None]
        return bodies

    def masses(self, mesh: Triangulation) -> Floats:
        grammages = np.array([stuff.material.grammage for stuff in self.stuffs])
        return np.asarray(grammages[self.vertex_bodies(mesh)] * mesh.vertex_areas)

    def shells(self, moment: Moment) -> Lattice:
        """The bodies and their supports, which last as long as the mesh."""
        mesh, kinds = moment.sheet.mesh, list(dict.fromkeys(self.stuffs))
        clamped = np.array([False, *(hold.clamped for hold in self.holds)])[moment.sheet.marks]
        lattices = [
            shell_lattice(
                mesh,
                stuff.material,
                membrane=stuff.membrane,
                arap_stiffness=stuff.arap_stiffness,
                bending=stuff.bending,
                crease_stiffness=inherited(self.crease_stiffness, mesh.pattern_edges, np.nan),
                clamped=clamped,
                rigid=self.rigid_faces[mesh.pattern_faces],
                rest=moment.homes,
            )
            for stuff in kinds
        ]
        bodies = self.vertex_bodies(mesh)
        owners = np.array([kinds.index(stuff) for stuff in self.stuffs])[bodies]
        terms = [
            part_of(term, owners[term.stencil[:, 0]] == kind)
            for kind, lattice in enumerate(lattices)
            for term in lattice.terms
            if term.kernel != "LinearSpring"
        ]
        for hold in self.holds:
            own = np.flatnonzero(bodies == hold.body)
            held = own[shapely.dwithin(hold.geometry, shapely.points(mesh.points[own]), hold.reach)]
            terms.append(ties(held, moment.homes[held], hold.stiffness, hold.axes))
        return replace(lattices[0], masses=self.masses(mesh), terms=tuple(terms))

    def sewn(self, time: float) -> float:
        """The share of the sewing that is done. It starts and ends gently."""
        share = min(time / self.sewing, 1.0) if self.sewing else 1.0
        return share**2 * (3 - 2 * share)

    def seams(self, moment: Moment, end: float) -> Term:
        """For a step until `end`, in which each stitch takes up its share of the gap that is left."""
        sheet, left = moment.sheet, 1 - self.sewn(moment.time)
        rests = self.rest_lengths[sheet.seams]
        slack = self.seam_gaps(sheet) * ((1 - self.sewn(end)) / left if left else 0)
        return stitches(sheet.stitches, self.kappas[sheet.seams], rests + slack)

    def seam_gaps(self, sheet: AdaptiveSheet) -> Floats:
        """(S,) m: how much longer each stitch is than at rest."""
        spans = np.linalg.norm(np.subtract(*sheet.positions[sheet.stitches.T]), axis=1)
        return np.asarray(spans - self.rest_lengths[sheet.seams])

    def pinning(self, moment: Moment, end: float) -> list[Term]:
        terms = []
        for number, (stiffness, track, until) in enumerate(self.tacks):
            vertices = moment.pins[moment.pins[:, 1] == number, 0]
            places = track.at(end).placed(track.start.unplaced(moment.homes[vertices]))
            holding = end < until or math.isclose(end, until)
            terms.append(ties(vertices, places, stiffness * holding))
        return terms


def ties(vertices: Ints, places: Floats, stiffness: float, axes: tuple[int, ...] = (0, 1, 2)) -> Term:
    corners = np.repeat(vertices, 4 * len(axes)).reshape(-1, 4)
    directions = np.tile(np.eye(3)[list(axes)], (len(vertices), 1))
    weights = np.tile([1.0, 0, 0, 0], (len(corners), 1))
    return gauges(corners, weights, directions, places[:, list(axes)].ravel(), stiffness)


def part_of(term: Term, chosen: Bools) -> Term:
    if chosen.all():
        return term
    columns = tuple(column[chosen] for column in term.columns)
    return Term(term.kernel, term.stencil[chosen], columns, term.softness[chosen])
