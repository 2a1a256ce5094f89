"""Implicit time steps, which stay stable however stiff the lattice is.

A backward Euler step is the shape of least energy once inertia is counted as a spring to where each vertex
would coast. The second-order method is two such steps (Alexander's L-stable SDIRK, 1977), so it needs no
earlier state, and survives remeshing.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import replace
from typing import Literal

from creaselab_kernels.device import Device
from creaselab_lattice.engine.guarded import Guard
from creaselab_lattice.lattice import Drive, Inertia, Lattice, State
from creaselab_lattice.solvers.equilibrium import Relaxed
from creaselab_lattice.solvers.guarded import equilibrium_for
from creaselab_mesh.arrays import Floats

Method = Literal["sdirk2", "euler"]

STAGE = 1 - math.sqrt(0.5)
"""The share of the step that each stage of the second-order method spans."""
TOLERANCE, MOST_ITERATIONS = 1e-7, 50


def coasting(masses: Floats, positions: Floats, velocities: Floats, span: float, drag: float) -> Inertia:
    """Of backward Euler for `span` seconds."""
    slowing = 1 + drag * span
    return Inertia(masses * (slowing / span**2), positions + velocities * (span / slowing))


def second_start(
    positions: Floats, velocities: Floats, reached: Floats, rest: float
) -> tuple[Floats, Floats]:
    """Where the second stage starts, from the first's velocities and the `rest` of the step in seconds."""
    return positions + rest * reached, velocities + (1 - STAGE) / STAGE * (reached - velocities)


class Implicit:
    def __init__(
        self,
        device: Device,
        lattice: Lattice,
        method: Method = "sdirk2",
        drag: float = 0.0,
        on_iteration: Callable[[], None] | None = None,
        guard: Guard | None = None,
    ) -> None:
        """`drag`, in 1/s, slows each vertex in proportion to its momentum."""
        self.equilibrium = equilibrium_for(device, lattice, guard, on_iteration)
        self._masses, self._method, self._drag = lattice.masses, method, drag

    def step(
        self,
        state: State,
        drive: Drive,
        seconds: float,
        tolerance: float = TOLERANCE,
        most_iterations: int = MOST_ITERATIONS,
    ) -> Relaxed:
        """The drive is held throughout. The energy that comes back is what the terms store."""

        def backward_euler(guess: State, positions: Floats, velocities: Floats, span: float) -> Relaxed:
            inertia = coasting(self._masses, positions, velocities, span, self._drag)
            relaxed = self.equilibrium.relax(
                guess, replace(drive, inertia=inertia), tolerance, most_iterations
            )
            moved = (relaxed.state.positions - positions) / span
            return relaxed._replace(state=replace(relaxed.state, velocities=moved, time=state.time + seconds))

        if self._method == "euler":
            return backward_euler(state, state.positions, state.velocities, seconds)
        first = backward_euler(state, state.positions, state.velocities, STAGE * seconds)
        start = second_start(state.positions, state.velocities, first.state.velocities, (1 - STAGE) * seconds)
        second = backward_euler(first.state, *start, STAGE * seconds)
        return second._replace(converged=first.converged and second.converged)
