"""Folds the creases while the seams draw shut, and sets the model down.

As in `fold`, a softened sheet leads the way, and each frame is stiffened from it.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from creaselab.scenes.contact import contact_of, parted
from creaselab.scenes.keys import under
from creaselab.scenes.structure import Structure
from creaselab_kernels.device import Device
from creaselab_lattice.contact.barrier import Contact
from creaselab_lattice.folding.by_equilibrium import ROUGH, STAGE, STAGE_ITERATIONS
from creaselab_lattice.folding.sheet import MOST_STIFFENING
from creaselab_lattice.lattice import TRUE_BENDING, Drive, Lattice, State
from creaselab_lattice.paths.loading import Loading, PathError
from creaselab_lattice.paths.specimen import Specimen
from creaselab_lattice.paths.touching import at_rest
from creaselab_lattice.seams import bowed
from creaselab_lattice.solvers.equilibrium import Equilibrium
from creaselab_lattice.solvers.guarded import equilibrium_for
from creaselab_mesh.arrays import Floats

LEADING_FIRMNESS = 3.0
LONGEST_STRIDE = 0.1
"""Of the whole assembly."""
STIFFENING_ITERATIONS = 30
SHUT = 1e-9
"""Of the model's size: a seam with no more slack has nothing to draw."""
UNHELD_WEIGHT = 1e-8
"""In keeping the model in place, how much the rest counts against what is to be supported."""
LEVEL = 1e-3
"""A place whose width is under this share of its length is a straight line."""


def needs_assembly(structure: Structure) -> bool:
    slack = np.abs(structure.seams.gaps(structure.placed)).max(initial=0)
    folds = structure.scene.assembly.fold and structure.surface.angles.any()
    return bool(folds or slack > SHUT * np.ptp(structure.placed))


def assemble(device: Device, structure: Structure, on_iteration: Callable[[], None]) -> Iterator[State]:
    """A state for each step, from the bodies as they were placed. The last is at rest."""
    steps = structure.scene.assembly.steps
    lattice = structure.seams.sewn_into(structure.unsewn, shut=True)
    soft = replace(State.at_rest(lattice), positions=parted(structure, lattice.rest_positions))
    contact = contact_of(structure, lattice, rubbing=False)
    yield set_down(structure, soft, lattice.masses)
    if not needs_assembly(structure):
        return
    strides = math.ceil(1 / (steps * LONGEST_STRIDE))
    fractions = np.arange(1, steps * strides + 1) / (steps * strides)
    solver, bows = (
        equilibrium_for(device, lattice, contact, on_iteration),
        with_bows(structure) - structure.placed,
    )
    share = contact.safe_share(soft.positions, soft.positions + bows) if contact else 1
    soft = replace(soft, positions=soft.positions + share * bows)
    openings = seam_openings(device, structure, fractions, on_iteration)
    for number, (fraction, opening) in enumerate(zip(fractions.tolist(), openings, strict=True), 1):
        if len(opening):
            solver.rewrite(structure.seams.opened(opening).sewn_into(structure.unsewn, shut=True))
        soft = solver.relax(soft, Drive(fraction, LEADING_FIRMNESS), ROUGH, STAGE_ITERATIONS).state
        if number % strides == 0 and fraction < 1:
            shown = solver.relax(soft, Drive(fraction, TRUE_BENDING), STAGE, STAGE_ITERATIONS)
            yield set_down(structure, shown.state, lattice.masses)
    firmness = LEADING_FIRMNESS
    while (firmness := firmness * MOST_STIFFENING) < MOST_STIFFENING * lattice.full_firmness:
        soft = solver.relax(soft, Drive(1.0, firmness), STAGE, STIFFENING_ITERATIONS).state
    try:
        last = settled(device, lattice, soft, contact, on_iteration)
    except PathError:
        yield set_down(structure, soft, lattice.masses)
        raise PathError("assembly found no stable shape before its iterations ran out") from None
    yield set_down(structure, last, lattice.masses)


def settled(
    device: Device, lattice: Lattice, state: State, contact: Contact | None, on_iteration: Callable[[], None]
) -> State:
    """To the last digits and checked for stability, unless that leads into contact."""
    if not (contact and len(contact.touches(state.positions).gaps)):
        free = Specimen(device, lattice, state, Loading(Drive(1.0)), on_iteration).begin(state).state
        if not contact or contact.is_clear(state.positions, free.positions):
            return free
    return at_rest(equilibrium_for(device, lattice, contact, on_iteration), state, Drive(1.0))


def seam_openings(
    device: Device, structure: Structure, fractions: Floats, on_iteration: Callable[[], None]
) -> Floats:
    """(fractions, S) m: how far each stitch is to stand open.

    A seam that closed at an even pace would fight the creases, and could push vertices inside out. So it
    follows the gap that they would leave by themselves, and takes up evenly only what they never close.
    """
    seams = structure.seams
    gaps = np.tile(seams.gaps(structure.placed), (len(fractions), 1))
    if len(seams.pairs) and structure.unsewn.target_angles.any():
        solver, state = Equilibrium(device, structure.unsewn, on_iteration), State.at_rest(structure.unsewn)
        for number, fraction in enumerate(fractions.tolist()):
            state = solver.relax(state, Drive(fraction, LEADING_FIRMNESS), ROUGH, STAGE_ITERATIONS).state
            # Unsewn bodies drift apart, so only a body's own seams can be read this way.
            gaps[number, structure.own_stitches] = seams.gaps(state.positions)[structure.own_stitches]
    return np.asarray(gaps - np.outer(fractions, gaps[-1]))


def with_bows(structure: Structure) -> Floats:
    """The placed bodies, of which each sheet that must curl with no crease to lead it is bent a little."""
    positions = structure.placed.copy()
    for body, part in enumerate(structure.parts):
        own = [seam.pairs for seam in structure.layout.seams if seam.bodies == (body, body)]
        if own and part.mesh and not part.solid and not part.mesh.angles.any():
            positions[structure.span(body)] = part.shape.placed(bowed(part.points, np.concatenate(own)))
    return positions


def set_down(structure: Structure, state: State, masses: Floats) -> State:
    """Moves each group of stitched bodies rigidly to where it belongs."""
    scene, positions = structure.scene, state.positions.copy()
    weights = UNHELD_WEIGHT * masses / masses.sum()
    for support in scene.supports:
        patch = structure.patch(support)
        # A clamp holds the slope too, so the triangles beside it count.
        triangles = structure.surface.triangles
        beside = triangles[np.isin(triangles, patch.vertices).sum(axis=1) >= 2]
        weights[beside if support.hold == "clamped" else []] += 1
        weights[patch.vertices] += 1
    for group in np.unique(structure.groups):
        own = structure.groups == group
        positions[own] = fitted(positions[own], structure.placed[own], weights[own])
    groups = structure.groups
    contact = contact_of(structure, structure.unsewn) if np.ptp(groups) else None
    if contact and (scene.assembly.stand_on or contact.safe_share(state.positions, positions) < 1):
        # Apart, they could be set down in each other.
        positions, groups = fitted(state.positions, structure.placed, weights).copy(), 0 * groups
    if scene.assembly.stand_on:
        with under("assembly.stand_on"):
            foot = structure.patch(scene.assembly.stand_on)
        own = groups == groups[foot.vertices[0]]
        positions[own] = stood(positions[own], positions[foot.vertices], foot.weights)
    return replace(state, positions=positions)


def fitted(positions: Floats, targets: Floats, weights: Floats) -> Floats:
    """Moved rigidly to lie nearest the targets (Kabsch 1976)."""
    if np.array_equal(positions, targets):
        return positions
    centre, goal = (np.average(points, axis=0, weights=weights) for points in (positions, targets))
    left, _, right = np.linalg.svd((weights[:, None] * (positions - centre)).T @ (targets - goal))
    left[:, 2] *= np.linalg.det(left @ right)
    return np.asarray((positions - centre) @ left @ right + goal)


def stood(positions: Floats, foot: Floats, weights: Floats) -> Floats:
    """Turned by the least angle that levels the foot with the rest above it, and centred on the foot."""
    from scipy.spatial.transform import Rotation

    centre = np.average(foot, axis=0, weights=weights)
    spreads, axes = np.linalg.eigh((weights[:, None] * (foot - centre)).T @ (foot - centre))
    # Of the directions in which the foot has no extent, up is that in which the rest lies.
    thin = axes[:, spreads <= max(spreads[0], LEVEL**2 * spreads[2])]
    up = thin @ (thin.T @ (positions.mean(axis=0) - centre))
    if np.linalg.norm(up) < LEVEL * np.ptp(positions):
        up = thin[:, np.abs(thin[2]).argmax()]
        up = up * np.copysign(1, up[2])
    turn = Rotation.align_vectors([0, 0, 1], up)[0]
    return np.asarray(turn.apply(positions - centre))
