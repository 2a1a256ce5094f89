"""`pose`: from a rigged mesh or a design with bones to its corrected shape."""

from __future__ import annotations

import math
import os
import time as clock
from collections.abc import Callable
from dataclasses import replace
from numbers import Real
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from creaselab.backends import Backend, run_on
from creaselab.contact_routes import Routed, fold_with_contact, without_crossings
from creaselab.design import Design
from creaselab.folding import check_options, part_of, percents_for, sheet_of
from creaselab.formats.patterns import as_design
from creaselab.formats.readers.gltf.figure import read_figure
from creaselab.limits import check_frames
from creaselab.model import Model, model_of
from creaselab.posing.options import FlexOption, Overrides, TorqueOption
from creaselab.posing.posed import Player, Posed
from creaselab_lattice.folding.by_equilibrium import FINAL_ITERATIONS, EquilibriumFolder
from creaselab_lattice.folding.curved import fitted_to_curves
from creaselab_lattice.skin.paper import PaperPoser
from creaselab_lattice.skin.settings import RestAngle, Settings
from creaselab_mesh.errors import InputError

if TYPE_CHECKING:
    from creaselab_kernels.device import Device
    from creaselab_lattice.folding.sheet import Progress

MESH_SUFFIXES = (".gltf", ".glb")
BARE_SUFFIXES = (".obj", ".stl", ".ply", ".off")
DEFAULT_ITERATIONS, MOST_ITERATIONS = 200, 10_000_000
POSING_REFINE = 24
"""Finer than for a fold, since faces must curl."""


def is_rigged_mesh(path: Path) -> bool:
    """By its suffix, or else by how a GLB file begins."""
    try:
        if path.suffix.lower() in MESH_SUFFIXES or not path.is_file():
            return path.suffix.lower() in MESH_SUFFIXES
        with path.open("rb") as file:
            return file.read(4) == b"glTF"
    except OSError:
        return False


def refuse_bare_mesh(path: Path) -> None:
    """Read as a crease pattern, it would be refused for some other cause."""
    if path.suffix.lower() in BARE_SUFFIXES:
        raise InputError(
            f"{path}: {path.suffix[1:].upper()} files have no skin, so there are no bones to pose; "
            "export the model as glTF, with its armature"
        )


def pose(
    source: Design | str | os.PathLike[str],
    time: float | None = None,
    *,
    springs: bool = True,
    iterations: int | None = None,
    flex: FlexOption = None,
    bone_torque: TorqueOption = None,
    rest_angle: RestAngle | None = None,
    animation: str | int | None = None,
    frames: int | None = None,
    percent: float | None = None,
    refine: int | None = None,
    contact: bool = False,
    backend: Backend = "auto",
    progress: Callable[[float], None] | None = None,
) -> Model | Posed:
    """A `Posed` for a skinned glTF or GLB file, or a `Model` for a design with a rig, which is folded first.

    `time` is seconds into the `animation` (default 0), or for a design the share of its bones' turns
    (default 1). `flex` and `bone_torque` are one value, or a mapping from bones' names, in which "*" stands
    for the others. `percent` and `refine` are those of `fold`. Without `springs`, skinning is plain.
    `contact` folds and poses a design without letting the paper pass through itself.
    """
    overrides = Overrides(flex, bone_torque, rest_angle)
    _check(time, springs, iterations)
    check_options(1 if frames is None else frames, refine or 0, backend=backend)
    if not isinstance(source, Design) and is_rigged_mesh(path := Path(source)):
        if percent is not None or refine is not None:
            raise InputError(f"{path}: percent and refine are for designs, and this is a rigged mesh")
        if contact:
            raise InputError(f"{path}: contact is for designs; a rigged mesh has no thickness to keep apart")
        figure = read_figure(path)
        try:
            settings = overrides.over(Settings.default(len(figure.bone_names)), figure.bone_names)
        except InputError as error:
            raise InputError(f"{path}: {error}") from None
        count = (DEFAULT_ITERATIONS if iterations is None else iterations) if springs else 0
        player = Player(figure, figure.animation(animation), settings, count, backend, frames, progress)
        return player.posed_at(float(time or 0))

    if not isinstance(source, Design):
        refuse_bare_mesh(Path(source))
    design = as_design(source, "pose")
    try:
        if animation is not None:
            raise InputError("a design has no animations to choose from")
        if not design.rig.bones:
            raise InputError(
                "the design has no rig, and so no skin to pose; place bones in the editor, or in `Design.rig`"
            )
        if contact and (not springs or iterations == 0):
            raise InputError("plain skinning can't keep paper apart; contact needs the springs")
        if time is not None and time > 1:
            raise InputError(f"a design's time is the share of its pose, from 0 to 1, not {time:g}")
        return _posed_paper(
            replace(design, rig=overrides.over_rig(design.rig)),
            np.linspace(1 if time is None else time, 0, frames or 1)[::-1].tolist(),
            (FINAL_ITERATIONS if iterations is None else iterations) if springs else 0,
            float(percents_for(1, 100 if percent is None else percent)[0]) / 100,
            POSING_REFINE if refine is None else refine,
            contact,
            backend,
            progress,
        )
    except InputError as error:
        if design is source:
            raise
        raise InputError(f"{source}: {error}") from None


def _check(time: float | None, springs: bool, iterations: int | None) -> None:
    if time is not None and not (isinstance(time, Real) and 0 <= time < math.inf):
        raise InputError(f"time must be a number from 0 up, not {time!r}")
    if springs not in (True, False):
        raise InputError(f"springs must be True or False, not {springs!r}")
    if iterations is not None and not (
        isinstance(iterations, int | np.integer) and 0 <= iterations <= MOST_ITERATIONS
    ):
        raise InputError(
            f"iterations must be a whole number from 0 to {MOST_ITERATIONS:,}, not {iterations!r}"
        )


def _posed_paper(
    design: Design,
    shares: list[float],
    iterations: int,
    fraction: float,
    refine: int,
    contact: bool,
    backend: Backend,
    progress: Progress | None,
) -> Model:
    began, sheet, rig = clock.perf_counter(), sheet_of(design, refine, "triangle"), design.rig
    check_frames(len(shares), len(sheet.mesh.points))

    def work(device: Device) -> Routed:
        folding, posing = part_of(progress, 0, 2), part_of(progress, 1, 2)
        fitted = fitted_to_curves(device, sheet, fraction, folding)
        if contact:
            folded = fold_with_contact(device, design, fitted, [fraction], refine, folding)
        else:
            folded = Routed(EquilibriumFolder(device, fitted, folding).frames([fraction]))
        poser = PaperPoser(device, folded.frames[-1], rig, posing, contact)
        frames = [
            poser.reach(rig, share, iterations) if iterations else poser.plainly(rig, share)
            for share in shares
        ]
        return folded._replace(frames=[*map(without_crossings, frames)] if contact else frames)

    (frames, route, blocked), used, note = run_on(backend, "equilibrium", len(sheet.mesh.points), work)
    return model_of(design, frames, "equilibrium", used, note, clock.perf_counter() - began, route, blocked)
