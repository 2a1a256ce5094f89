"""`steps`: a design's steps played with contact, each from the last one's end."""

from __future__ import annotations

import math
import os
import time
from collections.abc import Callable
from dataclasses import replace

import numpy as np
from scipy.spatial.transform import Rotation

from creaselab.backends import Backend, run_on
from creaselab.contact_routes import pressing
from creaselab.design import Design
from creaselab.folding import check_options, check_size
from creaselab.formats.models.folded import Folded
from creaselab.formats.patterns import as_design
from creaselab.limits import check_frames
from creaselab.model import report_of
from creaselab.sequence.course import Stage, StepError, each_stage
from creaselab.sequence.framing import Motion, frames_of_fold, frames_of_turn
from creaselab.sequence.meshing import mesh_for
from creaselab.sequence.paper import Paper, carried
from creaselab.sequence.placing import inseparable, placed
from creaselab.sequence.playback import Playback
from creaselab.sequence.spines import on_spines, spines
from creaselab.sequence.step import name_of
from creaselab_kernels.device import Device
from creaselab_lattice.contact.nests import joined_corners
from creaselab_lattice.contact.sheets import Block
from creaselab_lattice.folding.hands import CarefulHands, Hands
from creaselab_lattice.folding.manoeuvres import FACE_GRIP, LOOSE_GRIP, Attempt, Folder, Manoeuvre
from creaselab_lattice.measure import count_crossings
from creaselab_lattice.triangulation import Triangulation
from creaselab_mesh.arrays import Floats, Ints
from creaselab_mesh.errors import InputError
from creaselab_mesh.plane import towards

OnFrame = Callable[[Triangulation, int, Floats], None]
TYPICAL_ITERATIONS = 150


def steps(
    design: Design | str | os.PathLike[str],
    *,
    backend: Backend = "auto",
    progress: Callable[[float], None] | None = None,
) -> Playback:
    """Plays the design's steps with contact, so that paper passes through paper in no frame.

    A step that can't be folded is no error: the result keeps the frames so far, and its report says why.
    `progress` is told what share is done, and may raise an exception to cancel.
    """
    return play(as_design(design, "steps"), backend, progress)


def play(
    design: Design,
    backend: Backend,
    progress: Callable[[float], None] | None = None,
    on_frame: OnFrame | None = None,
) -> Playback:
    """`on_frame` is given the mesh, the step's index and the positions of each frame, the flat one first."""
    check_options(1, 0, backend=backend)
    check_size(design)
    if not design.steps:
        raise InputError("the design has no steps; record some in the editor, or with `Design.fold_along`")
    began, paper, stages, fault = time.perf_counter(), Paper(design.pattern), list[Stage](), ""
    try:
        stages.extend(each_stage(paper, design.steps))
    except StepError as error:
        fault = str(error)
    mesh = mesh_for(design, paper, stages)

    def perform(device: Device) -> Performance:
        performance = Performance(device, design, paper, mesh, progress, on_frame)
        all(map(performance.take, stages, inseparable(mesh, paper, stages)))
        return performance

    done, used, note = run_on(backend, "equilibrium", len(mesh.points), perform)
    reason, frames = done.trouble or fault, tuple(done.frames)
    mesh = with_angles(mesh, done.asked)
    report = report_of(
        mesh,
        frames,
        100.0,
        done.blocked,
        reason=reason,
        solver="equilibrium",
        backend=used,
        backend_note=note,
        route="steps",
        touches=tuple((first, other) for first, other in joined_corners(frames[-1]).tolist()),
        iterations=done.iterations,
        solve_seconds=time.perf_counter() - began,
    )
    folded = Folded(design, mesh, frames, (100.0,) * len(frames), report, step_ends=tuple(done.ends))
    return Playback(design, report, folded, len(done.ends) if reason else None)


def with_angles(mesh: Triangulation, angles: Floats) -> Triangulation:
    """The mesh, with the mountains and valleys that these angles of the pattern's edges make."""
    inner = (mesh.pattern_edges >= 0) & np.isin(mesh.assignments, ["M", "V", "F", "U"])
    targets = np.where(inner, angles[mesh.pattern_edges], 0.0)
    kept = np.where(mesh.driven, "F", mesh.assignments)
    return replace(mesh, angles=targets, assignments=np.select([targets > 0, targets < 0], ["V", "M"], kept))


class Performance:
    """The frames so far. They are in metres, from where the flat sheet's centre lay."""

    def __init__(
        self,
        device: Device,
        design: Design,
        paper: Paper,
        mesh: Triangulation,
        progress: Callable[[float], None] | None,
        on_frame: OnFrame | None,
    ) -> None:
        self._design, self._paper, self._mesh = design, paper, mesh
        self._progress, self._on_frame = progress, on_frame
        self._hands = CarefulHands(device, mesh, design.material, self._count)
        self._folder = Folder(self._hands, Hands(device, mesh, design.material, self._count))
        self._state, self._iterations_before = self._hands.flat, 0
        self.frames, self.ends = list[Floats](), list[int]()
        self.asked: Floats = np.zeros(len(design.pattern.edges))
        self.iterations, self.trouble, self.blocked = 0, "", tuple[Block, ...]()
        self._show([self._state.positions])

    def take(self, stage: Stage, together: Ints) -> bool:
        """Adds the step's frames, and says whether it was folded."""
        if not stage.step.moves:
            self._show(frames_of_turn(self._mesh, self.frames[-1], self._handling(stage)))
        elif cause := self._fold(stage, together):
            self.trouble = f"{name_of(len(self.ends), stage.step)}: {cause}"
            return False
        self.ends.append(len(self.frames) - 1)
        self._iterations_before = self.iterations
        return True

    def _fold(self, stage: Stage, together: Ints) -> str:
        """Gives the cause if it fails."""
        start, self.asked = self._state, stage.goal
        attempt = self._folder.perform(start, self._manoeuvre(stage, together))
        held = np.unique(self._mesh.triangles[self._mesh.pattern_faces == stage.held])
        is_kept = attempt.is_done and stage.step.kind == "fold" and self._paper.closes(stage.at_goal)
        ideal = placed(self._mesh, stage.at_goal) if is_kept else None
        frames = frames_of_fold(self._mesh, self.frames[-1], [start.positions, *attempt.trail], held, ideal)
        # Counted by other means than the barrier's.
        if any(count_crossings(self._mesh, frame) for frame in frames):
            return "the paper passes through itself"
        if not attempt.is_done:
            self._show(frames)
            return self._cause(attempt)
        if stage.step.kind == "crease":
            frames, self.asked = [*frames, *frames[-2::-1], self.frames[-1]], stage.before
        else:
            self._state = attempt.state
        self._show(frames)
        return ""

    def _cause(self, attempt: Attempt) -> str:
        how_far = f"at {max(attempt.reached, 0):.0%} of the way"
        if attempt.is_blocked:
            self.blocked = self._hands.blocks(attempt.state, self._state)
        if self.blocked:
            return f"paper blocks paper {how_far}: {pressing(self.blocked)}"
        return f"the paper would have to stretch or tear {how_far}; other creases must move with these"

    def _manoeuvre(self, stage: Stage, together: Ints) -> Manoeuvre:
        mesh, paper, hinges = self._mesh, self._paper, self._hands.hinges
        edges, letters = mesh.pattern_edges[hinges], mesh.assignments[hinges]
        before, goal = (np.where(edges >= 0, angles[edges], 0.0) for angles in (stage.before, stage.goal))
        free = (letters == "U") & (before == 0) & (goal == 0)
        creases = (letters != "J") & ~free
        faces = mesh.pattern_faces[mesh.edge_triangles[hinges, 0]]
        lying = carried(stage.at_start[faces, None], mesh.on_pattern(mesh.points[mesh.edges[hinges]]))
        return Manoeuvre(
            before,
            goal,
            np.select([creases, free], [1.0, LOOSE_GRIP], FACE_GRIP),
            creases,
            on_spines(paper, spines(paper, stage), lying),
            placed(self._mesh, stage.at_goal) if paper.closes(stage.at_goal) else None,
            together,
        )

    def _handling(self, stage: Stage) -> Motion:
        angle, lying = math.radians(stage.step.angle), placed(self._mesh, stage.at_start)
        spin = math.pi * np.append(towards(angle), 0) if stage.step.kind == "turn" else (0, 0, angle)
        middle = (lying.min(axis=0) + lying.max(axis=0)) / 2 * (1, 1, 0)
        return Motion(Rotation.from_rotvec(spin), middle, np.zeros(3))

    def _show(self, frames: list[Floats]) -> None:
        check_frames(len(self.frames) + len(frames), len(self._mesh.points), "play fewer steps")
        self.frames += frames
        if self._on_frame:
            for frame in frames:
                self._on_frame(self._mesh, len(self.ends), frame)

    def _count(self) -> None:
        self.iterations += 1
        if self._progress:
            within = 1 - math.exp((self._iterations_before - self.iterations) / TYPICAL_ITERATIONS)
            self._progress((len(self.ends) + within) / len(self._design.steps))
