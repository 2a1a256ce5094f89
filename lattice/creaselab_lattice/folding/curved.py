"""Fits a sheet with curved creases to its fold.

The rulings depend on how far each crease folds, and so can't be read from the flat pattern. A trial fold
shows them, and also the few places, such as cusps, where the load gathers.

Edges inside faces are flipped while that lessens the sum of length times missed angle, which turns them
towards the rulings. The most strained triangles are then stiffened one by one; otherwise the worst would set
the firmness of the whole sheet, and lock it.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from creaselab_kernels._topology import find_pairs
from creaselab_kernels.device import Device
from creaselab_lattice.folding.by_equilibrium import STAGE, EquilibriumFolder
from creaselab_lattice.folding.sheet import MOST_STIFFENING, STRAIN_EXPONENT, Frame, Progress, Sheet
from creaselab_lattice.lattice import TRUE_BENDING, Drive
from creaselab_lattice.measure import fold_angles, triangle_strains
from creaselab_lattice.rulings import follow_rulings, wrapped
from creaselab_lattice.solvers.equilibrium import Equilibrium

FLIPPING_FIRMNESSES = (TRUE_BENDING, 2 * TRUE_BENDING, 6 * TRUE_BENDING)
"""The sheet must bend truly, yet be soft enough to bend across its edges."""
REINFORCING_ROUNDS = 7
TRIAL_ITERATIONS = 4
MOST_EASING = 0.5
AIM = 0.85
"""Of the material's strain limit. Load shifts when a part is stiffened, so this leaves room."""


def fitted_to_curves(
    device: Device, sheet: Sheet, fraction: float, progress: Progress | None = None
) -> Sheet:
    """The sheet with edges along its rulings at `fraction`. One without curves is returned as it is."""
    if not sheet.mesh.curved or not fraction:
        return sheet
    waiting = (lambda *_: progress(0.0)) if progress else None
    plain = Sheet.of(sheet.mesh, sheet.material, seams=sheet.seams)
    trial = EquilibriumFolder(device, plain, waiting)
    (frame,) = trial.fold_softly([fraction])
    trial.solver.restart(plain.lattice)
    return fitted_by(device, trial.solver, frame, sheet, waiting)


def fitted_by(
    device: Device, solver: Equilibrium, frame: Frame, sheet: Sheet, waiting: Callable[[], None] | None
) -> Sheet:
    """`sheet`, on the vertices of a trial fold, with that fold's rulings and reinforcement.
    `solver` is for the trial's lattice."""
    for firmness in FLIPPING_FIRMNESSES:
        frame = with_rulings(relaxed_by(solver, replace(frame, firmness=firmness)))
        solver = Equilibrium(device, frame.sheet.lattice, waiting)
    if sheet.material.strain_limit:
        # Reinforcing leaves the mesh as it is, so one solver serves every round.
        for _ in range(REINFORCING_ROUNDS):
            solver.restart(frame.sheet.lattice)
            frame = reinforced(relaxed_by(solver, frame))
    fitted = replace(sheet, seams=frame.sheet.seams).on(frame.sheet.mesh, frame.sheet.reinforcement)
    return replace(fitted, likely_firmness=frame.firmness)


def relaxed(device: Device, frame: Frame, on_iteration: Callable[[], None] | None) -> Frame:
    return relaxed_by(Equilibrium(device, frame.sheet.lattice, on_iteration), frame)


def relaxed_by(solver: Equilibrium, frame: Frame) -> Frame:
    drive = Drive(frame.fraction, frame.firmness)
    return replace(frame, state=solver.relax(frame.state, drive, STAGE, TRIAL_ITERATIONS).state)


def with_rulings(frame: Frame) -> Frame:
    positions = frame.state.positions.astype(float)
    sheet = frame.sheet.on(follow_rulings(frame.sheet.mesh, positions, frame.fraction))
    hinges = find_pairs(sheet.mesh.edges, sheet.lattice.hinge_ends)
    targets = frame.fraction * sheet.lattice.target_angles
    angles = targets + wrapped(fold_angles(sheet.mesh, positions)[hinges] - targets)
    return replace(frame, sheet=sheet, state=replace(frame.state, angles=angles))


def reinforced(frame: Frame) -> Frame:
    """Firm enough for the less strained half, and more so elsewhere. Else one cusp would lock the sheet."""
    sheet, mesh = frame.sheet, frame.sheet.mesh
    strains, aim = triangle_strains(mesh, frame.state.positions), AIM * sheet.material.strain_limit
    order = np.argsort(strains)
    covered = np.cumsum(mesh.areas[order])
    ordinary = max(float(strains[order[np.searchsorted(covered, covered[-1] / 2)]]), aim)
    firmness = frame.firmness * min((ordinary / aim) ** STRAIN_EXPONENT, MOST_STIFFENING)
    factors = np.clip((strains / ordinary) ** STRAIN_EXPONENT, MOST_EASING, MOST_STIFFENING)
    sheet = sheet.reinforced(np.maximum(sheet.reinforcement * factors, 1))
    return replace(frame, sheet=sheet, firmness=firmness)
