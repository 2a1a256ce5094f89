"""Loads on bodies that are free to slide or turn.

A free body that is squeezed would sooner turn round and be pulled. That is no instability of the structure,
so the load's torque is kept at zero: a linear constraint, and one that carries no force at equilibrium.
"""

from __future__ import annotations

import numpy as np

from creaselab_lattice.analysis.rigid import RigidMotions, independent
from creaselab_lattice.engine.constrained import combined, measures
from creaselab_lattice.paths.loading import PathError
from creaselab_lattice.solvers.balance import total
from creaselab_mesh.arrays import Floats

IMBALANCE = 1e-6
"""The share of a load that may be left unbalanced by rounding."""
LARGEST_ALIGNMENT, ALIGNING_STEPS = 0.35, 8
"""Radians that a free body may turn to come into line with a load."""


def refuse_sliding(bodies: list[RigidMotions], forces: Floats | None, name: str) -> None:
    for body in bodies if forces is not None else ():
        assert forces is not None
        directions, own = body.slides().twists[:, :3], forces[body.members, :3]
        net = directions.T @ (directions @ own.sum(axis=0))
        if np.linalg.norm(net) > IMBALANCE * total(own):
            raise PathError(
                f"{name} would push a body along {spelt(net)}, and no support holds it that way; "
                "add a support, or an opposite load"
            )


def aligned(
    bodies: list[RigidMotions], positions: Floats, load: Floats, shares: Floats
) -> tuple[Floats, Floats, Floats]:
    """The positions with each free body turned until the load has no torque on it, the load without the
    imbalance that rounding leaves, and the constraints (k, N, 4) that keep it so."""
    rows = [np.empty((0, *load.shape))]
    for body in bodies:
        size = total(load[body.members])
        if not size or not len(body.twists):
            continue
        positions = turned_into_line(body, positions, load, size)
        velocities = body.velocities(positions)
        momenta = velocities * shares[:, None]
        inertia = np.einsum("anc,bnc->ab", velocities, momenta)
        moments, axes = np.linalg.eigh(inertia)
        moving = moments > IMBALANCE * shares[body.members].sum()
        inverse = (axes[:, moving] / moments[moving]) @ axes[:, moving].T
        load = load - combined(momenta, inverse @ measures(velocities, load))
        rows.append(independent(body.turned(load), 10 * IMBALANCE * float(np.linalg.norm(load))))
    return positions, load, np.concatenate(rows)


def turned_into_line(body: RigidMotions, positions: Floats, load: Floats, size: float) -> Floats:
    torque = measures(body.velocities(positions), load)
    turn, left = 0.0, torque
    for _ in range(ALIGNING_STEPS):
        change = -np.einsum("anc,bnc->ab", body.turned(load), body.velocities(positions)) / body.radius
        if np.abs(change).max() * body.radius < IMBALANCE * size:
            break
        amounts = -np.linalg.lstsq(change, left, IMBALANCE)[0]
        turn += float(np.linalg.norm((amounts @ body.twists)[3:])) / body.radius
        if turn > LARGEST_ALIGNMENT:
            break
        positions = body.applied(amounts, positions)
        left = measures(body.velocities(positions), load)
    if np.linalg.norm(left) > IMBALANCE * size:
        raise PathError(
            f"the load would turn a body about {spelt((torque @ body.twists)[3:])}, and no support holds it "
            "that way; add a support, or a load with the opposite torque"
        )
    return positions


def spelt(direction: Floats) -> str:
    return "({:g}, {:g}, {:g})".format(*np.round(direction / np.linalg.norm(direction), 2) + 0.0)
