"""A run of cloth: frame after frame into a cache, going on from whatever that already holds."""

from __future__ import annotations

import os
import shutil
import tempfile
import time
import weakref
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from creaselab.backends import Backend, run_on
from creaselab.formats.atomic import writing
from creaselab.scenes.cloth.building import check_keys, cloth_of
from creaselab.scenes.cloth.cache import CHANGED, FOLDER, INDEX, Cache, Frames, moment_of, read_index
from creaselab.scenes.cloth.fingerprint import fingerprint, frame_seconds
from creaselab.scenes.files import in_file
from creaselab.scenes.frames import UNFINISHED, SceneFrame
from creaselab.scenes.result import Result
from creaselab.scenes.schema import Scene
from creaselab.scenes.structure import Structure
from creaselab_lattice.cloth.stepping import StepError, Stepper
from creaselab_lattice.cloth.touching import Samples
from creaselab_lattice.measure import count_crossings, triangle_strains
from creaselab_lattice.remesh.sizing import wanted_lengths
from creaselab_lattice.seams import Seams
from creaselab_mesh.errors import InputError

OPEN_SEAM = 0.01
"""Of the largest body."""
STRAINED_START = 0.25
GAP_REACH = 10
"""Clearances: a wider gap to an obstacle is given as this."""


class ClothRun:
    """Bad input is refused when it is made, and nothing is written until the first frame is asked for."""

    def __init__(
        self,
        scene: Scene,
        backend: Backend,
        progress: Callable[[float], None] | None,
        folder: Path | None,
        restart: bool,
    ) -> None:
        self._began = time.perf_counter()
        self._progress, self._scene, self._restart = progress, scene, restart
        with in_file(scene.source):
            check_keys(scene)
            self.structure = Structure.of(scene)
            self._cloth, self._moment, self._field = cloth_of(self.structure)
            self._fingerprint = fingerprint(scene)
        if folder and not restart:
            read_index(folder / FOLDER)  # Refuses the frames of a newer creaselab.
        count = len(self._moment.homes)
        device, self._backend, note = run_on(backend, "equilibrium", count, lambda device: device)
        self._stepper, self._notes = Stepper(device, self._cloth, self._tick), [note] if note else []
        self._notes += [line for part in self.structure.parts for line in part.shape.notes]
        start = self._moment.sheet
        if (strain := triangle_strains(start.mesh, start.positions).max()) > STRAINED_START:
            self._notes.append(
                f"the cloth begins strained by up to {strain:.0%}; a file's vt must be its true panels, "
                "and a wrapped mesh fine beside its radius"
            )
        self._temporary = None if folder else Scratch()
        self._folder = self._temporary.path if self._temporary else Path(folder or "", FOLDER).absolute()
        self._rows: list[dict[str, float]] = []
        self._reason, self._resumed, self._seconds = UNFINISHED, 0, 0.0

    def frames(self) -> Iterator[SceneFrame]:
        """From the first: those of the cache, and then each as it is found."""
        motion = self._scene.motion
        assert motion
        cache = Cache(self._folder, self._scene, self._cloth, self._fingerprint, self._restart)
        self._notes += [f"{cache.note}, so the run began again"] if cache.note else []
        reader = Frames(self._folder, 0)
        for number in range(motion.frames + 1):
            try:
                arrays = reader.arrays(number)
                self._resumed += 1
            except InputError:
                try:
                    if number:
                        self._advance(number * frame_seconds(motion), motion.substeps)
                except StepError as error:
                    self._reason = str(error)
                    return
                sizing = None if self._field is None else wanted_lengths(self._field)
                arrays = cache.add(number, self._moment, sizing, self._row(number))
            else:
                self._moment = moment_of(arrays)
            frame = reader.shown(arrays)
            self._rows.append(dict(frame.values))
            self._tick()
            yield frame
        self._reason = ""

    def _advance(self, end: float, steps: int) -> None:
        began = time.thread_time()
        self._moment = self._stepper.frame(self._moment, end, steps)
        self._field = self._stepper.field
        self._seconds += time.thread_time() - began

    def _tick(self) -> None:
        if self._progress and self._scene.motion:
            self._progress(len(self._rows) / (self._scene.motion.frames + 2))

    def _row(self, number: int) -> dict[str, float]:
        cloth, moment, counts = self._cloth, self._moment, self._stepper.counts
        sheet, masses = moment.sheet, cloth.masses(moment.sheet.mesh)
        travels = np.linalg.norm(sheet.positions - moment.homes, axis=1)
        row = {
            "time": moment.time,
            "displacement": float(np.average(travels, weights=masses)),
            "kinetic_energy": float(np.einsum("n,nk,nk->", masses, sheet.velocities, sheet.velocities)) / 2,
            "vertices": len(masses),
            "strain_max": float(triangle_strains(sheet.mesh, sheet.positions).max()),
        }
        if len(sheet.stitches):
            row["stitch_gap_max"] = float(np.abs(cloth.seam_gaps(sheet)).max())
        if cloth.colliders:
            points, reach = Samples.of(sheet.mesh, masses).at(sheet.positions), GAP_REACH * cloth.clearance
            gaps = (each.distances(points, each.track.at(moment.time), reach)[0] for each in cloth.colliders)
            row["obstacle_gap_min"] = min(float(each.min()) for each in gaps)
        return row | {"steps": counts["steps"], "iterations": counts["iterations"], "frame": number}

    def result(self) -> Result:
        """Of the frames so far."""
        cloth, rows, sheet, notes = self._cloth, self._rows, self._moment.sheet, list(self._notes)
        parts, gap = self.structure.parts, float(np.abs(cloth.seam_gaps(sheet)).max(initial=0))
        if gap > OPEN_SEAM * max(part.shape.size for part in parts):
            notes.append(f"a seam is open by {1000 * gap:.3g} mm")
        if cloth.sizing and any(row["vertices"] >= cloth.sizing.most_vertices for row in rows):
            notes.append("remeshing reached most_vertices, so the mesh is coarser than it asks for")
        seams = Seams(sheet.stitches, cloth.kappas[sheet.seams], cloth.rest_lengths[sheet.seams])
        counts = np.bincount(cloth.vertex_bodies(sheet.mesh)).tolist()
        report: dict[str, Any] = {
            "converged": not self._reason,
            "reason": self._reason,
            "title": self._scene.title,
            "backend": self._backend,
            "solve_seconds": time.perf_counter() - self._began,
            "vertices": len(sheet.positions),
            "bodies": [
                {"name": part.shape.body.name, "kind": "sheet", "vertices": count}
                for part, count in zip(parts, counts, strict=True)
            ],
            "frames": len(rows),
            "assembly_frames": 0,
            **dict.fromkeys(["path", "freedoms", "poisson_ratio", "energy"]),
            **{name: [] for name in ("stable_states", "barriers", "modes", "creases")},
            **{name: {} for name in ("energies", "reactions")},
            "strain_max": float(triangle_strains(sheet.mesh, sheet.positions).max()),
            "crossings": count_crossings(seams.welded(sheet.mesh, sheet.positions), sheet.positions),
            "stitches": len(sheet.stitches),
            "stitch_gap_max": gap,
            "cloth": {
                "frames_reused": self._resumed,
                "vertices_max": max((row["vertices"] for row in rows), default=None),
                "obstacle_gap_min": min(
                    (row["obstacle_gap_min"] for row in rows if cloth.colliders), default=None
                ),
                "steps": sum(row["steps"] for row in rows),
                "cpu_seconds": {"frames": self._seconds, **self._stepper.seconds},
            },
            "notes": notes,
        }
        return Result(self._scene, report, Frames(self._folder, len(rows), self._temporary))


class Scratch:
    """A folder that lasts as long as anything refers to this."""

    def __init__(self) -> None:
        with writing(Path("a temporary folder")):
            self.path = Path(tempfile.mkdtemp(prefix="creaselab-frames-"))
        weakref.finalize(self, shutil.rmtree, self.path, ignore_errors=True)


def load_run(
    folder: str | os.PathLike[str], *, scene: Scene | str | os.PathLike[str] | None = None
) -> Result:
    """Opens the frames that a run of cloth left in a folder, finished or not. Each is read when it is used.

    With a `scene`, frames that were not made from it as it is now are refused.
    """
    cache = Path(folder, FOLDER).absolute()
    if (index := read_index(cache)) is None:
        raise InputError(
            f"{folder}: there are no frames of cloth here; {FOLDER}/{INDEX} is missing or damaged. "
            "Running the scene again mends it"
        )
    with in_file(cache / INDEX):
        own = Scene._of(index.get("scene"))
        check_keys(own)
    if scene is not None:
        scene = scene if isinstance(scene, Scene) else Scene.load(scene)
        with in_file(scene.source):
            mark = fingerprint(scene) if scene.motion else ""
        if index.get("fingerprint") != mark:
            raise InputError(f"{folder}: {CHANGED} since these frames were made; run the scene again")
    assert own.motion
    frames = Frames.found(cache, own.motion.frames + 1)
    finished = len(frames) > own.motion.frames
    report = {"converged": finished, "reason": "" if finished else UNFINISHED, "title": own.title}
    return Result(own, report | {"frames": len(frames)}, frames)
