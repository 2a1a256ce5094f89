"""`fold`: from a design to a folded model."""

from __future__ import annotations

import os
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import get_args

import numpy as np

from creaselab.backends import Backend, Solver, run_on
from creaselab.contact_routes import Routed, fold_with_contact
from creaselab.design import Design
from creaselab.formats.patterns import as_design
from creaselab.limits import check_frames
from creaselab.model import Model, model_of
from creaselab_kernels.device import Device
from creaselab_lattice.engine.motion import Integrator
from creaselab_lattice.folding.adaptive import adapted
from creaselab_lattice.folding.by_dynamics import dynamic_frames
from creaselab_lattice.folding.by_equilibrium import EquilibriumFolder
from creaselab_lattice.folding.curved import fitted_to_curves
from creaselab_lattice.folding.sheet import Progress, Sheet
from creaselab_lattice.holds import Holds
from creaselab_lattice.terms.arms import Arm
from creaselab_lattice.triangulate import triangulate
from creaselab_mesh.arrays import Floats
from creaselab_mesh.errors import InputError

DEFAULT_REFINE = 10
MOST_REFINE = 2000
MOST_FRAMES = 10_000
SHEET_SIZES = (1e-5, 1e4)
"""Metres. Beyond these, float32 can't hold the stiffnesses."""


def fold(
    design: Design | str | os.PathLike[str],
    percent: float = 100.0,
    *,
    solver: Solver = "equilibrium",
    backend: Backend = "auto",
    arm: Arm = "triangle",
    frames: int = 1,
    refine: int = DEFAULT_REFINE,
    adaptive: bool = False,
    contact: bool = False,
    integrator: Integrator = "verlet",
    progress: Callable[[float], None] | None = None,
) -> Model:
    """Drives every crease to `percent` of its target angle; a negative percent swaps mountain and valley.

    `frames` over 1 keeps that many states, evenly spaced from the flat sheet. `refine` is how many lattice
    edges span the sheet, so that faces can bend; 0 adds no vertex. `adaptive` adds more where a trial fold
    bends the faces, and gives every state on that lattice. `integrator` is the dynamic solver's.
    `contact` keeps the paper from passing through itself; the dynamic solver can't do that.
    `progress` is told what share is done, and may raise an exception to cancel.
    A fold that does not converge is still returned, and its report says so.
    """
    return fold_many(
        [design],
        percent,
        solver=solver,
        backend=backend,
        arm=arm,
        frames=frames,
        refine=refine,
        adaptive=adaptive,
        contact=contact,
        integrator=integrator,
        progress=progress,
    )[0]


def fold_many(
    designs: Iterable[Design | str | os.PathLike[str]],
    percent: float | Sequence[float] = 100.0,
    *,
    solver: Solver = "equilibrium",
    backend: Backend = "auto",
    arm: Arm = "triangle",
    frames: int = 1,
    refine: int = DEFAULT_REFINE,
    adaptive: bool = False,
    contact: bool = False,
    integrator: Integrator = "verlet",
    progress: Callable[[float], None] | None = None,
) -> list[Model]:
    """As `fold`, for a sweep. `percent` is one number, or one for each design.

    The dynamic solver moves all the sheets in the same launches, so that small ones fill a GPU or several
    cores together. Each report's `solve_seconds` is an equal share of the whole.
    """
    if isinstance(designs, Design | str | os.PathLike):
        raise InputError("fold_many needs a list of designs or paths; `fold` takes one")
    loaded = [as_design(each, "fold") for each in designs]
    percents = percents_for(len(loaded), percent)
    check_options(frames, refine, solver=solver, backend=backend, arm=arm, integrator=integrator)
    check_contact(contact, solver)
    if not loaded:
        return []
    began = time.perf_counter()
    sheets = [sheet_of(design, refine, arm) for design in loaded]
    fractions = np.linspace(percents / 100, 0, frames)[::-1]
    sizes = [len(sheet.mesh.points) for sheet in sheets]
    check_frames(frames, max(sizes))

    def by_dynamics(device: Device) -> list[Routed]:
        moving = sheets
        if adaptive:
            ends = zip(sheets, fractions[-1].tolist(), strict=True)
            fitted = (adapted(device, sheet, end, progress) for sheet, end in ends)
            # Reinforced triangles would shorten every time step.
            moving = [replace(sheet.on(sheet.mesh), adapted=sheet.adapted) for sheet in fitted]
        stages = dynamic_frames(device, moving, fractions.tolist(), integrator, progress)
        return [Routed(path) for path in zip(*stages, strict=True)]

    def by_equilibrium(device: Device) -> list[Routed]:
        paths: list[Routed] = []
        for number, (sheet, own) in enumerate(zip(sheets, fractions.T.tolist(), strict=True)):
            part = part_of(progress, number, len(sheets))
            fitted = (adapted if adaptive else fitted_to_curves)(device, sheet, own[-1], part)
            if contact:
                paths.append(fold_with_contact(device, loaded[number], fitted, own, refine, part))
            else:
                paths.append(Routed(EquilibriumFolder(device, fitted, part).frames(own)))
        return paths

    work, at_once = (by_dynamics, sum(sizes)) if solver == "dynamic" else (by_equilibrium, max(sizes))
    paths, used, note = run_on(backend, solver, at_once, work)
    seconds = (time.perf_counter() - began) / len(sheets)
    return [
        model_of(design, path.frames, solver, used, note, seconds, path.route, path.blocked)
        for design, path in zip(loaded, paths, strict=True)
    ]


def part_of(progress: Progress | None, number: int, count: int) -> Progress | None:
    return progress and (lambda share: progress((number + share) / count))


def percents_for(count: int, percent: float | Sequence[float]) -> Floats:
    try:
        percents = np.broadcast_to(np.asarray(percent, float), count)
    except (TypeError, ValueError):
        raise InputError(f"percent must be a number, or one for each design, not {percent!r}") from None
    for each in percents[~(np.abs(percents) <= 100)]:
        raise InputError(f"percent must be from -100 to 100, not {each:g}")
    return percents


def check_size(design: Design) -> None:
    smallest, largest = SHEET_SIZES
    if not smallest <= design.sheet_size <= largest:
        raise InputError(
            f"a sheet of {design.sheet_size:g} m can't be folded; "
            f"give it a size from {smallest:g} to {largest:g} m"
        )


def sheet_of(design: Design, refine: int, arm: Arm) -> Sheet:
    check_size(design)
    spacing, stitched = 1 / refine if refine else None, None
    if design.scene and design.scene.stitches:
        from creaselab.scenes.folding import stitched_mesh

        stitched = stitched_mesh(design, spacing)
    mesh, seams = stitched or (triangulate(design.pattern, design.sheet_size, spacing), None)
    return Sheet.of(mesh, design.material, arm, seams=seams).holding(Holds(design.pins, design.rigid))


def check_options(frames: int, refine: int, **words: str) -> None:
    for name, count, least, most in (("frames", frames, 1, MOST_FRAMES), ("refine", refine, 0, MOST_REFINE)):
        if not isinstance(count, int | np.integer) or not least <= count <= most:
            raise InputError(f"{name} must be a whole number from {least} to {most:,}, not {count}")
    for name, kind in (("solver", Solver), ("backend", Backend), ("arm", Arm), ("integrator", Integrator)):
        if name in words and words[name] not in get_args(kind):
            raise InputError(f"{name} must be one of {', '.join(get_args(kind))}, not {words[name]!r}")


def check_contact(contact: bool, solver: str) -> None:
    if contact and solver == "dynamic":
        raise InputError(
            "the dynamic solver's steps can't be kept from crossing; "
            "fold with contact by the equilibrium solver, or run a scene for motion with contact"
        )
