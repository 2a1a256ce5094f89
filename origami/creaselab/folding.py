"""`fold`: from a design to a folded model."""

from __future__ import annotations

import math
import os
import time
from collections.abc import Callable
from typing import Literal, get_args

import numpy as np

from creaselab.design import Design
from creaselab.formats.patterns import load
from creaselab.model import Model, model_of
from creaselab_kernels.cpu import Cpu
from creaselab_kernels.device import BackendError
from creaselab_lattice.engine.motion import Integrator
from creaselab_lattice.folding.by_dynamics import dynamic_frames
from creaselab_lattice.folding.by_equilibrium import EquilibriumFolder
from creaselab_lattice.folding.sheet import Sheet
from creaselab_lattice.terms.arms import Arm
from creaselab_lattice.triangulate import triangulate
from creaselab_mesh.errors import InputError

Solver = Literal["equilibrium", "dynamic"]
Backend = Literal["auto", "cpu", "cuda"]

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
    integrator: Integrator = "verlet",
    progress: Callable[[float], None] | None = None,
) -> Model:
    """Drives every crease to `percent` of its target angle; a negative percent swaps mountain and valley.

    `frames` over 1 keeps that many states, evenly spaced from the flat sheet. `refine` is how many lattice
    edges span the sheet, so that faces can bend; 0 adds no vertex. `integrator` is the dynamic solver's.
    `progress` is told what share is done, and may raise an exception to cancel.
    A fold that does not converge is still returned, and its report says so.
    """
    check_options(percent, frames, refine, solver=solver, backend=backend, arm=arm, integrator=integrator)
    if not isinstance(design, Design):
        design = load(design)
    if backend == "cuda":
        raise BackendError("there is no CUDA back end; use the CPU")
    began = time.perf_counter()
    sheet = sheet_of(design, refine, arm)
    device = Cpu()
    fractions = np.linspace(percent / 100, 0, frames)[::-1].tolist()
    if solver == "equilibrium":
        states = EquilibriumFolder(device, sheet, progress).frames(fractions)
    else:
        rows = [[fraction] for fraction in fractions]
        states = [each for (each,) in dynamic_frames(device, [sheet], rows, integrator, progress)]
    return model_of(design, states, solver, device.name, time.perf_counter() - began)


def sheet_of(design: Design, refine: int, arm: Arm) -> Sheet:
    smallest, largest = SHEET_SIZES
    if not smallest <= design.sheet_size <= largest:
        raise InputError(
            f"a sheet of {design.sheet_size:g} m can't be folded; "
            f"give it a size from {smallest:g} to {largest:g} m"
        )
    mesh = triangulate(design.pattern, design.sheet_size, 1 / refine if refine else None)
    return Sheet.of(mesh, design.material, arm)


def check_options(percent: float, frames: int, refine: int, **words: str) -> None:
    if math.isnan(percent) or abs(percent) > 100:
        raise InputError(f"percent must be from -100 to 100, not {percent:g}")
    for name, count, least, most in (("frames", frames, 1, MOST_FRAMES), ("refine", refine, 0, MOST_REFINE)):
        if not isinstance(count, int | np.integer) or not least <= count <= most:
            raise InputError(f"{name} must be a whole number from {least} to {most:,}, not {count}")
    for name, kind in (("solver", Solver), ("backend", Backend), ("arm", Arm), ("integrator", Integrator)):
        if words[name] not in get_args(kind):
            raise InputError(f"{name} must be one of {', '.join(get_args(kind))}, not {words[name]!r}")
