"""`run`: assembly, then a load path, then motion, then analysis."""

from __future__ import annotations

import os
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import get_args

import numpy as np

from creaselab.backends import Backend, run_on
from creaselab.design import Design
from creaselab.limits import check_frames
from creaselab.scenes.assembly import assemble, needs_assembly
from creaselab.scenes.cloth.running import ClothRun
from creaselab.scenes.contact import check_apart, contact_of
from creaselab.scenes.files import in_file, scene_of
from creaselab.scenes.findings import Findings, Reached
from creaselab.scenes.frames import UNFINISHED, SceneFrame, Stage
from creaselab.scenes.keys import KeyFault
from creaselab.scenes.limits import check_stretch
from creaselab.scenes.loading import Loaded, loaded
from creaselab.scenes.places import Relative
from creaselab.scenes.readings import Readings
from creaselab.scenes.result import Result
from creaselab.scenes.schema import LoadPath, Motion, Scene
from creaselab.scenes.structure import Structure
from creaselab_lattice.contact.barrier import Contact
from creaselab_lattice.lattice import Drive, State
from creaselab_lattice.paths.follow import EnergyMeter, follow
from creaselab_lattice.paths.loading import Control, Loading, PathError
from creaselab_lattice.paths.touching import follow_with_contact
from creaselab_lattice.solvers.implicit import Implicit, Method
from creaselab_mesh.errors import InputError

BALANCED = 1e-9
"""Loads cancel when their sum is under this share of their sizes."""
NO_EXTENT = 1e-6
"""Of the model's radius."""


def run(
    scene: Scene | Design | str | os.PathLike[str],
    *,
    backend: Backend = "auto",
    progress: Callable[[float], None] | None = None,
    on_frame: Callable[[SceneFrame], None] | None = None,
    cache: str | os.PathLike[str] | None = None,
) -> Result:
    """Assembles a scene, follows its load path or its motion, and analyses it.

    `progress` is told what share is done, and `on_frame` is given each frame as it is found. Either may raise
    an exception to cancel. A path that fails is still returned as far as it got, and its report says why.
    Cloth keeps its frames under the folder `cache`, and goes on from those that the same scene left there.
    """
    running = Run(scene, backend, progress, None if cache is None else Path(cache))
    for frame in running.frames():
        if on_frame:
            on_frame(frame)
    return running.result()


class Run:
    """Bad input is refused when it is made, before anything is solved."""

    def __init__(
        self,
        given: Scene | Design | str | os.PathLike[str],
        backend: Backend = "auto",
        progress: Callable[[float], None] | None = None,
        cache: Path | None = None,
        restart: bool = False,
    ) -> None:
        if backend not in get_args(Backend):
            raise InputError(f"backend must be one of {', '.join(get_args(Backend))}, not {backend!r}")
        self._began, self._progress = time.perf_counter(), progress
        self.scene = scene = (
            given
            if isinstance(given, Scene)
            else scene_of(given)
            if isinstance(given, Design)
            else Scene.load(given)
        )
        self._cloth = ClothRun(scene, backend, progress, cache, restart) if scene.is_cloth else None
        if self._cloth:
            self.structure = self._cloth.structure
            return
        with in_file(scene.source):
            self.structure = structure = Structure.of(scene)
            check_apart(structure)
            self._path = path_of(scene)
            check_loads(scene, self._path, loaded(structure, State.at_rest(structure.unsewn)))
            self._findings = Findings(structure, self._path)
        self._device, self._backend, note = run_on(
            backend, "equilibrium", len(structure.placed), lambda device: device
        )
        self._findings.notes += [note] if note else []
        self._frames: list[SceneFrame] = []
        self._reason = UNFINISHED
        self._expected = (
            1
            + scene.assembly.steps * needs_assembly(structure)
            + (self._path.steps * (1 + self._path.unload) if self._path else 0)
            + (scene.motion.frames if scene.motion else 0)
        )
        with in_file(scene.source):
            check_frames(self._expected, len(structure.placed))

    def frames(self) -> Iterator[SceneFrame]:
        """Each as it is found. Where a path fails they end early, and the result says why."""
        if self._cloth:
            yield from self._cloth.frames()
            return
        try:
            for frame in self._stages():
                self._frames.append(frame)
                self._tick()
                yield frame
            self._reason = ""
        except PathError as error:
            self._reason = str(error)

    def result(self) -> Result:
        """Of the frames so far."""
        if self._cloth:
            return self._cloth.result()
        found = self._findings
        report = {
            "converged": not self._reason,
            "reason": self._reason,
            "title": self.scene.title,
            "backend": self._backend,
            "solve_seconds": time.perf_counter() - self._began,
            **found.report(self._frames),
        }
        return Result(self.scene, report, tuple(self._frames), found.stable_shapes, found.mode_shapes)

    def _tick(self) -> None:
        if self._progress:
            done = len(self._frames)
            self._progress(done / max(self._expected, done + 1))

    def _frame(self, stage: Stage, state: State, values: dict[str, float]) -> SceneFrame:
        mesh = self.structure.surface
        values = values | {"frame": len(self._frames)} if values else values
        return SceneFrame(stage, state.positions[: len(mesh.points)], values, mesh)

    def _stages(self) -> Iterator[SceneFrame]:
        scene, structure = self.scene, self.structure
        for state in assemble(self._device, structure, self._tick):
            # With nothing to assemble, the next stage begins with the same frame.
            if needs_assembly(structure) or not (self._path or scene.motion):
                yield self._frame("assembly", state, {})
        model = loaded(structure, state)
        readings, drive = Readings(structure, model), Drive(scene.assembly.fold)
        meter, state = EnergyMeter(self._device, model.lattice), model.state
        self._findings.begin(model, readings, Reached(state, drive, meter.read(state, drive)))
        forces = model.force * model.shares + (0 if model.weights is None else model.weights)
        contact = contact_of(structure, model.lattice, forces)
        if self._path:
            loading, control = loading_of(scene, self._path, model)
            path = self._device, model.lattice, state, loading, control
            points = follow_with_contact(*path, contact, self._tick) if contact else follow(*path, self._tick)
            try:
                for point in points:
                    state, drive = point.state, Drive(point.fraction)
                    row = {"displacement": point.displacement, "force": point.force, "energy": point.energy}
                    row |= readings.row(state, point.term_energies) | self._findings.add(point, loading)
                    yield self._frame("path", state, row | {"stable": int(point.stable)})
                    check_stretch(structure, state.positions)
            except PathError:
                self._findings.find_stable_states(self._tick)
                raise
            self._findings.find_stable_states(self._tick)
        if scene.motion:
            yield from self._moving(scene.motion, model, readings, meter, state, drive, contact)
        self._findings.analyse()

    def _moving(
        self,
        motion: Motion,
        model: Loaded,
        readings: Readings,
        meter: EnergyMeter,
        state: State,
        drive: Drive,
        contact: Contact | None,
    ) -> Iterator[SceneFrame]:
        force = 0.0 if self._path else model.force
        weights = np.zeros_like(model.shares) if model.weights is None else model.weights
        drive, masses = replace(drive, forces=force * model.shares + weights), model.lattice.masses
        gauge = model.shares if model.force else weights / (np.linalg.norm(weights.sum(axis=0)) or 1)
        method: Method = "euler" if motion.method == "backward-euler" else "sdirk2"
        stepper = Implicit(self._device, model.lattice, method, motion.damping, self._tick, contact)
        seconds = motion.duration / (motion.frames * motion.substeps)
        for number in range(motion.frames + 1):
            for _ in range(motion.substeps if number else 0):
                state, _, converged = stepper.step(state, drive, seconds)
                if not converged:
                    raise PathError(
                        f"the step to {state.time:.6g} s did not converge; give motion more substeps"
                    )
            energies = meter.read(state, drive)
            row = {
                "time": motion.duration * number / motion.frames,
                "displacement": float(((state.positions - model.state.positions) * gauge).sum()),
                "force": force,
                "energy": sum(energies),
                "kinetic_energy": float(masses @ np.square(state.velocities).sum(axis=1)) / 2,
            }
            self._findings.reach(Reached(state, drive, energies))
            yield self._frame("motion", state, row | readings.row(state, energies))


def path_of(scene: Scene) -> LoadPath | None:
    """Unless the scene moves in time, its loads are raised from zero even if it names no path."""
    loaded_at_rest = (scene.loads or scene.gravity) and not scene.motion
    return scene.path or (LoadPath() if loaded_at_rest else None)


def loading_of(scene: Scene, path: LoadPath, model: Loaded) -> tuple[Loading, Control]:
    """With no other load, the path raises the weight."""
    fold, weights = scene.assembly.fold, model.weights
    distance = distance_of(path, model)
    start, end = 0.0, distance or model.force
    if path.control == "fold":
        dead = model.force * model.shares + (0 if weights is None else weights)
        loading = Loading(Drive(fold, forces=dead if dead.any() else None))
        start, end = fold, 1.0 if path.fold is None else path.fold
    elif model.force or weights is None:
        loading = Loading(Drive(fold, forces=weights), model.shares)
    else:
        weight = float(np.linalg.norm(weights.sum(axis=0)))
        loading, end = Loading(Drive(fold), weights / weight), distance or weight
    stops = np.linspace(start, end, 2 if path.control == "arc-length" else path.steps + 1).tolist()
    values = (*stops[1:], *(stops[-2::-1] if path.unload else ()))
    return loading, Control("fraction" if path.control == "fold" else path.control, values, path.steps)


def distance_of(path: LoadPath, model: Loaded) -> float | None:
    """m. Loads that cancel, as at the two ends of a strip, lie along the largest of them."""
    if not isinstance(path.distance, Relative):
        return path.distance
    forces = model.shares if model.force or model.weights is None else model.weights
    along, positions = forces.sum(axis=0), model.state.positions
    if np.abs(along).max() <= BALANCED * np.abs(forces).sum():
        along = forces[np.linalg.norm(forces, axis=1).argmax()]
    extent = float(np.ptp(positions @ along) / np.linalg.norm(along))
    if extent <= NO_EXTENT * model.lattice.radius:
        raise PathError("the model is flat across the load, so path.distance must be a length, not a share")
    return extent * path.distance.value / 100


def check_loads(scene: Scene, path: LoadPath | None, model: Loaded) -> None:
    if path is None:
        return
    if path.control == "fold":
        if (1.0 if path.fold is None else path.fold) == scene.assembly.fold:
            raise KeyFault(
                "path.fold", "this is where assembly ends already; set assembly.fold to begin elsewhere"
            )
        if not model.lattice.target_angles.any():
            raise KeyFault("path.control", "no crease has a rest angle to fold to")
    elif not scene.loads and not scene.gravity:
        raise KeyFault("path", "there is no load to follow; add a [[loads]] table, or gravity")
    for forces in (model.shares, model.weights):
        pushed = forces is not None and np.abs(forces.sum(axis=0)).max() > BALANCED * np.abs(forces).sum()
        if pushed and not scene.supports:
            raise KeyFault("supports", "nothing holds the model against its loads; add a [[supports]] table")
