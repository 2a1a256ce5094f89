"""Turns the solver's frames into what the 3D view shows, on threads other than the window's."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from creaselab.editing.background import Background
from creaselab.editing.clashes import Clashes, clashes_of
from creaselab.editing.live import LiveFrame
from creaselab.flat.stacking import Stacker
from creaselab.model import Model
from creaselab.render.layers import CLOSED, Layers
from creaselab.render.shot import Shape
from creaselab.render.sketch import Sketcher
from creaselab.render.surface import build_surface
from creaselab.render.viewpoint import choose_orientation, slanted_orientation
from creaselab_lattice.locate import locate
from creaselab_lattice.measure import triangle_strains
from creaselab_lattice.triangulation import Triangulation
from creaselab_mesh.arrays import Bools, Floats

STACKED_PERCENT = 100 * CLOSED / np.pi
"""Only from here on can creases be shut, and layers coincide."""


@dataclass(frozen=True, eq=False)
class Shown:
    live: LiveFrame
    shape: Shape | None
    model: Model | None = None
    """Comes a little after the frame has settled, with the shape's own layers."""
    orientation: Floats | None = None
    """The best view of a settled shape."""
    clashes: Clashes | None = None

    @property
    def is_final(self) -> bool:
        return self.live.settled and (self.model is not None or self.shape is None)


class Showing:
    """Shows each frame at once, and then looks more closely at those that have settled."""

    def __init__(self, notify: Callable[[], None]) -> None:
        self._notify, self._inspector = notify, Background("creaselab-inspect", notify)
        self._sketched: Shown | None = None
        self._inspected: Shown | None = None
        self._sketcher: Sketcher | None = None
        self._stacker: Stacker | None = None
        self._rigid: tuple[tuple[object, ...], Bools] | None = None
        self._layers: tuple[Triangulation, float, Layers] | None = None

    @property
    def latest(self) -> Shown | None:
        sketched, inspected = self._sketched, self._inspected
        return inspected if inspected and sketched and inspected.live is sketched.live else sketched

    def take(self, live: LiveFrame) -> None:
        """Call it on the solver's thread."""
        shape = self._sketch(live, live.mesh) if live.mesh else None
        self._sketched = Shown(live, shape)
        self._notify()
        if shape and live.settled:
            self._inspector.ask(lambda: self._inspect(live, shape))
        elif (
            shape
            and not live.request.contact
            and abs(live.percent) > STACKED_PERCENT
            and (live.request.passing or not self._layers_for(live))
        ):
            self._inspector.ask(lambda: self._stack(live, shape))

    def close(self) -> None:
        self._inspector.close()

    def _sketch(self, live: LiveFrame, mesh: Triangulation) -> Shape:
        if not self._sketcher or self._sketcher.mesh is not mesh:
            self._sketcher = Sketcher(mesh)
        points = live.request.design.rigid
        if not self._rigid or self._rigid[0] != (mesh, points):
            faces = mesh.pattern_faces[locate(mesh, np.reshape(points, (-1, 2))).triangles]
            self._rigid = (mesh, points), np.isin(mesh.pattern_faces, faces)
        positions = live.positions.astype(float)
        surface = self._sketcher.surface(positions, self._layers_for(live))
        return Shape(mesh, surface, triangle_strains(mesh, positions), self._rigid[1])

    def _layers_for(self, live: LiveFrame) -> Layers | None:
        if live.request.contact:
            return None
        mesh, percent, layers = self._layers or (None, 0.0, None)
        return layers if mesh is live.mesh and abs(percent - live.percent) < 100 - STACKED_PERCENT else None

    def _stack(self, live: LiveFrame, shape: Shape) -> None:
        self._inspected = Shown(live, self._stacked(live, shape))

    def _stacked(self, live: LiveFrame, shape: Shape) -> Shape:
        design, positions = live.request.design, shape.surface.positions
        if live.routed and live.routed.route:
            return replace(
                shape, surface=build_surface(shape.mesh, positions, layers=Layers.apart(shape.mesh))
            )
        if not self._stacker or self._stacker.design.pattern is not design.pattern:
            self._stacker = Stacker(design)
        self._stacker.chosen = live.request.order
        solved = self._stacker.layers(shape.mesh, positions, live.percent)
        surface = build_surface(shape.mesh, positions, live.percent, solved)
        self._layers = shape.mesh, live.percent, surface.layers
        return replace(shape, surface=surface)

    def _inspect(self, live: LiveFrame, shape: Shape) -> None:
        try:
            shape = self._stacked(live, shape)
            # A flat sheet is best seen at a slant, so that its first crease shows which way it goes.
            if live.percent and shape.mesh.driven.any():
                orientation = choose_orientation(shape.mesh, shape.surface)
            else:
                orientation = slanted_orientation(shape.mesh, shape.surface.positions)
            model = live.model()
            clashes = clashes_of(live.frame, model.report) if live.frame else None
            self._inspected = Shown(live, shape, model, orientation, clashes)
        except Exception as error:  # Else the view would wait for this for ever.
            problem = f"the shape can't be measured: {error!r}"
            self._sketched = Shown(replace(live, frame=None, problem=problem), None)
            raise
