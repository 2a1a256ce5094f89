"""A scene's bodies as one lattice, with their seams."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from creaselab.scenes.layout import Layout, lay_out
from creaselab.scenes.parts import Part, Patch
from creaselab.scenes.places import Place
from creaselab.scenes.schema import Scene
from creaselab.scenes.surface import joined_surface
from creaselab_kernels._topology import components
from creaselab_lattice.lattice import Lattice
from creaselab_lattice.seams import Seams
from creaselab_lattice.triangulation import Triangulation
from creaselab_mesh.arrays import Bools, Floats, Ints

FIRM_SEAM = 30.0
"""By default a stitch is this many times as stiff as the softer body is at a vertex."""


@dataclass(frozen=True, eq=False)
class Structure:
    """Vertices are numbered body after body."""

    scene: Scene
    layout: Layout

    @staticmethod
    def of(scene: Scene) -> Structure:
        return Structure(scene, lay_out(scene))

    @property
    def parts(self) -> tuple[Part, ...]:
        return self.layout.parts

    @cached_property
    def starts(self) -> list[int]:
        """Each body's first vertex, and then the count of all."""
        return [0, *np.cumsum([len(part.points) for part in self.parts]).tolist()]

    def span(self, body: int) -> slice:
        return slice(*self.starts[body : body + 2])

    @cached_property
    def placed(self) -> Floats:
        """(N, 3) before assembly."""
        return np.concatenate([part.shape.placed(part.points) for part in self.parts])

    @cached_property
    def surface(self) -> Triangulation:
        """What is drawn. Its points are the sheet coordinates."""
        return joined_surface(self.parts)

    @cached_property
    def seams(self) -> Seams:
        seams, counts = self.layout.seams, [len(seam.pairs) for seam in self.layout.seams]
        pairs = [seam.pairs + np.take(self.starts, seam.bodies) for seam in seams]
        kappas = [
            seam.stitch.kappa or FIRM_SEAM * min(self.parts[body].firmest for body in seam.bodies)
            for seam in seams
        ]
        return Seams(
            np.concatenate([np.empty((0, 2), int), *pairs]),
            np.repeat(np.array(kappas, float), counts),
            np.repeat(np.array([seam.stitch.rest_length for seam in seams], float), counts),
        )

    @cached_property
    def groups(self) -> Ints:
        """(N,) a number shared by the bodies that are stitched together."""
        links = np.array([seam.bodies for seam in self.layout.seams], int).reshape(-1, 2)
        return np.repeat(components(len(self.parts), links), np.diff(self.starts))

    def patch(self, place: Place, side_of_area: str = "back") -> Patch:
        """In the numbering of the whole."""
        body, trace = self.layout.find(place)
        usual = side_of_area if trace.dimensions == 2 and trace.points.shape[1] == 2 else "through"
        vertices, weights, triangles = self.parts[body].patch(trace, place.side or usual)
        return Patch(vertices + self.starts[body], weights, triangles + self.starts[body])

    def lattice(self, clamped: Mapping[int, Bools] | None = None, shape: Floats | None = None) -> Lattice:
        """With its seams shut. `clamped` has some bodies' clamped edges, which keep the slopes of `shape`."""
        bodies = [
            part.lattice(1.0, clamped[body], shape[self.span(body)])
            if clamped and body in clamped and shape is not None
            else part.lattice()
            for body, part in enumerate(self.parts)
        ]
        return self.seams.sewn_into(Lattice.joined(bodies), shut=True)

    @cached_property
    def unsewn(self) -> Lattice:
        """The bodies alone, as placed at a fraction of 0, and folded as the assembly asks at 1."""
        return Lattice.joined([part.lattice(self.scene.assembly.fold) for part in self.parts])

    @cached_property
    def own_stitches(self) -> Bools:
        """(S,) those that join a body to itself."""
        return np.asarray(np.equal(*np.searchsorted(self.starts, self.seams.pairs.T, "right")))
