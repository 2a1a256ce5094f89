"""A folded model."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from creaselab.design import Design
from creaselab.formats.atomic import write_files
from creaselab.formats.films import FILM_SUFFIXES, Progress
from creaselab.formats.models import MODEL_WRITERS, ModelWriter, model_writer_for
from creaselab.formats.models.folded import Folded
from creaselab.formats.models.solid import solid_files
from creaselab.render.view import View
from creaselab.report import Report
from creaselab_lattice.contact.sheets import Block
from creaselab_lattice.folding.sheet import Frame
from creaselab_lattice.measure import count_crossings, measure, triangle_strains
from creaselab_lattice.seams import Seams
from creaselab_lattice.triangulation import Triangulation
from creaselab_mesh.arrays import Floats, Ints


@dataclass(frozen=True, eq=False)
class Model:
    """What `fold` returns: the sheet as triangles, and where they went. Lengths are in metres."""

    design: Design
    report: Report
    _folded: Folded = field(repr=False)
    _writers: ClassVar[Mapping[str, ModelWriter]] = MODEL_WRITERS

    @property
    def flat(self) -> Floats:
        """(N, 2) each vertex's place on the flat sheet, from the sheet's centre."""
        return self._folded.mesh.points

    @property
    def triangles(self) -> Ints:
        """(T, 3) counterclockwise from the front of the paper."""
        return self._folded.mesh.triangles

    @property
    def frames(self) -> tuple[Floats, ...]:
        """Each frame's (N, 3) positions. The flat sheet's front faces +z."""
        return self._folded.states

    @property
    def positions(self) -> Floats:
        """(N, 3) the last frame."""
        return self.frames[-1]

    @cached_property
    def strains(self) -> Floats:
        """(T,) each triangle's worst |principal stretch - 1|."""
        return triangle_strains(self._folded.mesh, self.positions)

    @cached_property
    def angles(self) -> Floats:
        """The mean angle that each of the pattern's edges reached: radians, valley positive, 0 on borders."""
        mesh, pattern = self._folded.mesh, self.design.pattern
        hinges = (mesh.pattern_edges >= 0) & (mesh.assignments != "B")
        angles = self._folded.angles_at(-1)[hinges]
        edges, lengths = mesh.pattern_edges[hinges], mesh.lengths[hinges]
        return np.bincount(edges, angles * lengths, len(pattern.edges)) / (pattern.edge_lengths * mesh.scale)

    def save(
        self,
        *paths: str | os.PathLike[str],
        view: View | None = None,
        solid: float | None = None,
        progress: Progress = None,
    ) -> None:
        """Writes .fold, .obj, .stl, .glb, .gltf, .png, .gif or .mp4 files. If one can't be written, none is.

        With `solid`, a thickness in metres, STL, OBJ and glTF files hold the result as a watertight solid.
        `progress` is told the share of the animations that has been drawn, and may raise to cancel.
        """
        write_files(self._files(list(map(Path, paths)), view or View(), solid, progress))

    def _files(
        self, paths: list[Path], view: View, solid: float | None = None, progress: Progress = None
    ) -> dict[Path, bytes]:
        writers = {path: model_writer_for(path, self._writers) for path in paths}
        view = self.design._appearance.shown_in(view)
        solids = {} if solid is None else solid_files(self._folded, solid, list(writers), view)
        films = [path for path in writers if path.suffix.lower() in FILM_SUFFIXES]

        def encoded(path: Path) -> bytes:
            folded = replace(self._folded, design=self.design._written_to(path))
            if not progress or path not in films:
                return writers[path](folded, view, None)
            return writers[path](folded, view, lambda done: progress((films.index(path) + done) / len(films)))

        return {path: solids.get(path) or encoded(path) for path in writers}

    def _repr_png_(self) -> bytes:
        """A picture, for Jupyter."""
        return MODEL_WRITERS[".png"](self._folded, self.design._appearance.shown_in(View()), None)


def model_of(
    design: Design,
    frames: Sequence[Frame],
    solver: str,
    backend: str,
    backend_note: str,
    seconds: float,
    route: str = "",
    blocked: Sequence[Block] = (),
) -> Model:
    sheet, states = frames[-1].sheet, tuple(frame.state.positions for frame in frames)
    percents = tuple(round(100 * frame.fraction, 10) + 0.0 for frame in frames)
    troubles = [
        f"at {percent:g}%, {frame.trouble}"
        for percent, frame in zip(percents, frames, strict=True)
        if frame.trouble
    ]
    report = report_of(
        sheet.mesh,
        states,
        percents[-1],
        blocked,
        sheet.seams,
        reason=troubles[-1] if troubles else "",
        solver=solver,
        backend=backend,
        backend_note=backend_note,
        adaptive=sheet.adapted,
        route=route,
        touches=sheet.touches,
        iterations=max(frame.iterations for frame in frames),
        solve_seconds=seconds,
    )
    return Model(design, report, Folded(design, sheet.mesh, states, percents, report))


def report_of(
    mesh: Triangulation,
    states: Sequence[Floats],
    percent: float,
    blocked: Sequence[Block],
    seams: Seams | None = None,
    *,
    reason: str,
    **account: Any,
) -> Report:
    """Measures the states. `account` has the other fields, which only the solver knows."""
    measures = asdict(measure(mesh, states[-1], percent))
    measures["wrong_way_edges"] = tuple(measures["wrong_way_edges"].tolist())
    return Report(
        converged=not reason,
        reason=reason,
        percent=percent,
        vertices=len(mesh.points),
        triangles=len(mesh.triangles),
        blocked=tuple((*block.place, *block.against) for block in blocked),
        crossings=count_crossings(seams.welded(mesh, states[-1]) if seams else mesh, states[-1]),
        frame_strains=tuple(float(triangle_strains(mesh, state).max()) for state in states),
        **measures,
        **account,
    )
