"""Refines a sheet where a trial fold bends its faces.

The real fold then runs from flat on the last lattice, so every state of it has one numbering and is at rest.
"""

from __future__ import annotations

import math
from dataclasses import replace

import numpy as np

from creaselab_kernels.device import Device
from creaselab_lattice.folding.by_equilibrium import EquilibriumFolder
from creaselab_lattice.folding.curved import fitted_by, relaxed
from creaselab_lattice.folding.sheet import Frame, Progress, Sheet
from creaselab_lattice.lattice import TRUE_BENDING
from creaselab_lattice.remesh.remesher import remesh
from creaselab_lattice.remesh.sheet import AdaptiveSheet
from creaselab_lattice.remesh.sizing import Sizing
from creaselab_lattice.seams import Seams
from creaselab_lattice.solvers.equilibrium import Equilibrium
from creaselab_lattice.triangulation import Triangulation

SIZING_FIRMNESS = 2 * TRUE_BENDING
"""Softer, faces stretch where they should bend. Firmer, a coarse lattice locks and hides the bend."""
ROUNDS = 2
GROWTH, LEAST_ALLOWANCE = 1.5, 500
"""How many vertices may be added: this many for each first one, or else this many in all."""
FINER, FINEST = 4, 50
"""The shortest edge is this many times under a typical first one, and under the sheet's diagonal."""
COARSEST = 5
"""The longest edge is this many times under the diagonal, since a face that is one triangle shows no bend."""
ANGLE = 0.04
"""Radians. So small that splitting ends with the allowance, which goes to the sharpest bends first."""
ASPECT = 0.7
"""Rulings are not known yet, and thin triangles that miss them lock."""
ADDED_STRAIN = 0.005


def adapted(device: Device, sheet: Sheet, fraction: float, progress: Progress | None = None) -> Sheet:
    """The sheet with more vertices where it bends at `fraction`, and with edges along its rulings."""
    if not fraction:
        return sheet
    waiting = (lambda *_: progress(0.0)) if progress else None
    plain = replace(sheet, arm="triangle").on(sheet.mesh)
    (frame,) = EquilibriumFolder(device, plain, waiting).fold_softly([fraction])
    frame = relaxed(device, replace(frame, firmness=TRUE_BENDING), waiting)
    for number in range(1, ROUNDS + 1):
        frame = relaxed(device, replace(frame, firmness=SIZING_FIRMNESS), waiting)
        frame = refined(frame, sizing_for(sheet.mesh, number / ROUNDS))
    solver = Equilibrium(device, frame.sheet.lattice, waiting)
    return replace(fitted_by(device, solver, frame, sheet, waiting), adapted=True)


def sizing_for(first: Triangulation, share: float) -> Sizing:
    """For a round that may use `share` of the allowance. A soft sheet's strain does not count."""
    count = len(first.points)
    typical = math.sqrt(2 * np.average(first.areas, weights=first.areas))
    return Sizing(
        shortest=min(typical / FINER, first.diagonal / FINEST),
        longest=first.diagonal / COARSEST,
        aspect=ASPECT,
        angle=ANGLE,
        speed=math.inf,
        wrinkle=math.inf,
        added_strain=ADDED_STRAIN,
        most_vertices=count + round(share * max(GROWTH * count, LEAST_ALLOWANCE)),
    )


def refined(frame: Frame, sizing: Sizing) -> Frame:
    old, seams = frame.sheet, frame.sheet.seams
    moving = AdaptiveSheet.of(old.mesh).in_state(old.lattice, frame.state)
    if seams:
        moving = replace(moving, stitches=seams.pairs, seams=np.zeros(len(seams.pairs), int))
    result = remesh(moving, sizing)
    new, averaged = result.sheet, result.stitches.averaged
    if seams:
        seams = Seams(new.stitches, averaged(seams.kappas), averaged(seams.rest_lengths))
    sheet = replace(old, seams=seams).on(new.mesh)
    return replace(frame, sheet=sheet, state=new.state(sheet.lattice))
