"""A run's report: where it got to, its stable states, and the answers to the scene's analysis."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from creaselab.scenes.frames import SceneFrame
from creaselab.scenes.keys import KeyFault, under
from creaselab.scenes.limits import coarseness_notes
from creaselab.scenes.loading import Loaded
from creaselab.scenes.readings import Readings
from creaselab.scenes.schema import LoadPath
from creaselab.scenes.structure import Structure
from creaselab_lattice.analysis.mechanism import rigid_mechanism
from creaselab_lattice.analysis.modes import softest_modes
from creaselab_lattice.analysis.poisson import Cell, unit_cell
from creaselab_lattice.lattice import Drive, State
from creaselab_lattice.measure import count_crossings, triangle_strains
from creaselab_lattice.paths.loading import Loading, PathError, PathPoint
from creaselab_lattice.paths.stable_states import stable_states
from creaselab_lattice.triangulation import Triangulation
from creaselab_mesh.arrays import Floats
from creaselab_mesh.errors import InputError

MODE_SWING = 0.1
"""Of the model's radius: the largest move in a mode's shape."""
MISFIT = 1e-6
"""Rigid panels with more strain than this don't fit together."""
OPEN_SEAM = 0.01
"""Of the model's radius."""
CROSSED = "crossings remain: contact does not keep apart the triangles on the two sides of a seam"


class Reached(NamedTuple):
    state: State
    drive: Drive
    energies: Sequence[float]


class Findings:
    """Gathers as the run goes, so that there is a report wherever it stops."""

    def __init__(self, structure: Structure, path: LoadPath | None) -> None:
        self._structure, self._path, self._cell = structure, path, cell_of(structure)
        if structure.scene.analysis.freedoms and any(part.solid for part in structure.parts):
            raise KeyFault("analysis.freedoms", "these are counted for sheets, and the scene has a solid")
        self._loaded: tuple[Loaded, Readings] | None = None
        self._reached: list[Reached] = []
        self._loading: Loading | None = None
        self._points: list[PathPoint] = []
        self._answers: dict[str, Any] = {
            "stable_states": [],
            "barriers": [],
            "freedoms": None,
            "modes": [],
            "poisson_ratio": None,
        }
        self.notes = [
            f"the pins of {part.shape.name} act only in fold; a scene holds it with supports"
            for part in structure.parts
            if part.shape.design and part.shape.design.pins
        ]
        self.stable_shapes: tuple[Floats, ...] = ()
        self.mode_shapes: tuple[Floats, ...] = ()

    def begin(self, model: Loaded, readings: Readings, assembled: Reached) -> None:
        self._loaded, self._reached = (model, readings), [assembled, assembled]

    def reach(self, reached: Reached) -> None:
        self._reached[-1] = reached

    def add(self, point: PathPoint, loading: Loading) -> dict[str, float]:
        """Gives the columns that the analysis adds to the curve."""
        self._points.append(point)
        self._loading = loading
        self.reach(
            Reached(point.state, Drive(point.fraction, forces=forces_at(point, loading)), point.term_energies)
        )
        return {"poisson_ratio": self._poisson_ratio(point.state, point.tangent)} if self._cell else {}

    def find_stable_states(self, on_iteration: Callable[[], None]) -> None:
        if not self._loaded or not self._loading:
            return
        free = [point for point in self._points if not point.touching]
        if len(free) < len(self._points):
            self.notes.append("where bodies touch, the path's stability and stable states were not examined")
        if not free:
            return
        states, barriers = stable_states(self._loaded[0].lattice, self._loading, free, on_iteration)
        self.stable_shapes = tuple(self._of_bodies(each.state.positions) for each in states)
        self._answers["stable_states"] = [
            {"displacement": each.displacement, "energy": each.energy} for each in states
        ]
        names = "between", "displacement", "energy", "heights", "exact"
        self._answers["barriers"] = [
            {name: np.array(getattr(barrier, name)).tolist() for name in names} for barrier in barriers
        ]

    def analyse(self) -> None:
        try:
            self._analyse()
        except InputError as error:
            # The scene was sound and has been solved, so this is a result.
            raise PathError(f"the analysis failed: {error}") from None

    def _analyse(self) -> None:
        assert self._loaded
        asked, lattice = self._structure.scene.analysis, self._loaded[0].lattice
        end = -1 if asked.state == "last" else 0
        state, drive, _ = self._reached[end]
        if self._structure.scene.contact and (asked.freedoms or asked.modes):
            self.notes.append("modes and freedoms take no account of contact")
        if asked.freedoms:
            self._count_freedoms(state)
        motion = self._points[end].tangent if self._points else None
        if asked.modes or (self._cell and motion is None):
            on_path = self._loading and self._path and self._path.control == "displacement" and end
            held = self._loading.load if self._loading and on_path else None
            modes = softest_modes(lattice, state, drive, asked.modes or 1, held)
            motion = next(iter(modes.shapes), None) if motion is None else motion
            self._answers["modes"] = [
                {"frequency": each} for each in modes.frequencies[: asked.modes].tolist()
            ]
            self.mode_shapes = tuple(
                self._of_bodies(state.positions + shape * (MODE_SWING * lattice.radius / np.abs(shape).max()))
                for shape in modes.shapes[: asked.modes]
            )
        if self._cell and motion is not None:
            ratio = self._poisson_ratio(self._points[end].state if self._points else state, motion)
            self._answers["poisson_ratio"] = ratio if math.isfinite(ratio) else None

    def _count_freedoms(self, state: State) -> None:
        seams = self._structure.seams
        joins = seams.pairs[seams.rest_lengths == 0]
        shape = self._of_bodies(state.positions)
        mechanism = rigid_mechanism(self._structure.surface, shape, joins if len(joins) else None)
        self._answers["freedoms"] = mechanism.freedoms
        if mechanism.flat:
            self.notes.append(
                "the freedoms were counted at a flat shape, where branches meet; fold it part way"
            )
        if mechanism.misfit > MISFIT:
            self.notes.append(
                f"rigid panels can't take this shape: they would stretch by {mechanism.misfit:.2g}"
            )

    def _poisson_ratio(self, state: State, motion: Floats) -> float:
        assert self._cell
        return self._cell.poisson_ratio(state.positions, motion)

    def _of_bodies(self, vectors: Floats) -> Floats:
        return vectors[: len(self._structure.placed)]

    def report(self, frames: Sequence[SceneFrame]) -> dict[str, Any]:
        structure, mesh, notes = self._structure, self._structure.surface, list(self.notes)
        positions = frames[-1].positions if frames else structure.placed
        strains = [
            float(triangle_strains(part.mesh, positions[structure.span(body)]).max())
            for body, part in enumerate(structure.parts)
            if part.mesh and not part.solid
        ]
        gaps = np.abs(structure.seams.gaps(positions))
        if gaps[structure.seams.rest_lengths == 0].max(initial=0) > OPEN_SEAM * np.ptp(structure.placed):
            notes.append(f"a seam is open by {1000 * gaps.max():.3g} mm")
        shapes = [(frame.positions, frame.values["energy"]) for frame in frames if frame.values]
        shapes += [(each.state.positions, sum(each.energies)) for each in self._reached[:1]]
        notes += coarseness_notes(structure, shapes)
        crossings = count_crossings(sheets_of(structure, positions), positions)
        if crossings and structure.scene.contact:
            notes.append(CROSSED)
        bodies = [
            {
                "name": part.shape.body.name,
                "kind": "solid" if part.solid else "sheet",
                "vertices": len(part.points),
            }
            for part in structure.parts
        ]
        return {
            "vertices": len(mesh.points),
            "bodies": bodies,
            "frames": len(frames),
            "assembly_frames": sum(frame.stage == "assembly" for frame in frames),
            "path": self._path_report(),
            **self._answers,
            "strain_max": max(strains, default=None),
            "crossings": crossings,
            "stitches": len(gaps),
            "stitch_gap_max": float(gaps.max(initial=0)),
            **self._last_report(),
            "notes": notes,
        }

    def _path_report(self) -> dict[str, Any] | None:
        if not self._path or not (points := self._points):
            return None
        return {
            "control": self._path.control,
            "points": len(points),
            "displacement": points[-1].displacement,
            "force": points[-1].force,
            "force_max": max((point.force for point in points), key=abs),
            "jumps": [
                {"kind": point.jump, "displacement": point.displacement} for point in points if point.jump
            ],
        }

    def _last_report(self) -> dict[str, Any]:
        if not self._loaded:
            return {"energy": None, "energies": {}, "reactions": {}, "creases": []}
        (model, readings), (state, _, energies) = self._loaded, self._reached[-1]
        return {
            "energy": float(sum(energies)),
            "energies": readings.energies(energies),
            "reactions": dict(
                zip(readings.support_names, model.reactions(state.positions).tolist(), strict=True)
            ),
            "creases": readings.creases(state),
        }


def sheets_of(structure: Structure, positions: Floats) -> Triangulation:
    """Only the sheets' triangles and edges. A solid that is stitched to one always touches it."""
    mesh = structure.surface
    on_sheet = np.array([not part.solid for part in structure.parts])[mesh.pattern_faces]
    sheets = replace(
        mesh, triangles=mesh.triangles[on_sheet], edges=mesh.edges[on_sheet[mesh.edge_triangles[:, 0]]]
    )
    return structure.seams.welded(sheets, positions)


def forces_at(point: PathPoint, loading: Loading) -> Floats | None:
    if loading.load is None:
        return loading.drive.forces
    return point.force * loading.load + (0 if loading.drive.forces is None else loading.drive.forces)


def cell_of(structure: Structure) -> Cell | None:
    asked = structure.scene.analysis.poisson_ratio
    with under("analysis.poisson_ratio"):
        if isinstance(asked, bool):
            first = structure.parts[0]
            if asked and (first.solid or not first.mesh):
                raise InputError("a solid has no unit cell; give two lines to measure")
            return unit_cell(first.mesh) if asked and first.mesh else None
        pairs = []
        for place in asked:
            body, trace = structure.layout.find(place)
            ends = structure.parts[body].nearest(trace.points[[0, -1]], place.side or "front")
            if ends[0] == ends[1]:
                raise InputError("a line's two ends are the same point")
            pairs.append(ends[None] + structure.starts[body])
        return Cell(*pairs)
