"""Explicit motion with an automatic stable step, and FIRE to bring it to rest.

Gershgorin's bounds on stiffness and damping give the step. Vertices on slivers get extra mass, so that they
don't set it.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from creaselab_kernels.device import Device
from creaselab_lattice.engine.motion import Integrator, Motion, Survey
from creaselab_lattice.lattice import Drive, Lattice, State
from creaselab_mesh.arrays import Bools, Floats

BURST = 100
"""Steps between looks at the lattices."""
SAFETY = 0.9
"""Of the stable step, since the stiffness changes during a burst."""
ADDED_MASS = 0.25
"""The most mass, as a share of the whole, that is added to keep slivers from setting the step."""
ENERGY_FLOOR = 1e-2
"""Below this share of a lattice's energy scale, the tolerance stops shrinking with the energy."""
SHORTEST_WATCH, WATCH_SHARE = 4, 0.25
"""A body is at rest when its energy has stopped falling for this many bursts, and for this share of the
time that it has been settling: the longer that took, the slower its softest motions are."""


class Dynamics:
    """Moves one or more lattices, the bodies, in shared launches. Each moves just as it would alone."""

    def __init__(
        self,
        device: Device,
        lattices: Sequence[Lattice],
        states: Sequence[State],
        drive: Drive,
        integrator: Integrator = "verlet",
    ) -> None:
        self._motion = Motion(device, lattices, states)
        self._controls = controls = self._motion.controls
        self._integrator = integrator
        self._energy_floors = ENERGY_FLOOR * np.array([lattice.energy_scale for lattice in lattices])
        masses = np.array([lattice.masses.sum() for lattice in lattices])
        self.slow_rates: Floats = np.sqrt([lattice.stiffness for lattice in lattices] / masses)
        """rad/s: about how fast each body swings as a whole. Drag damps that swing."""
        self.times = np.array([state.time for state in states])
        self.steps = np.zeros(len(lattices), int)
        self._lowest_energies: list[list[float]] = [[] for _ in lattices]

        controls["fraction"], controls["firmness"] = drive.fraction, drive.firmness
        controls["drag"], controls["mass_kept"] = 2 * self.slow_rates, 1
        controls["mass_per_stiffness"] = ADDED_MASS * masses / self._motion.survey().stiffness
        self._survey, self._survey_is_stale = self._motion.survey(), False
        controls["mass_per_stiffness"] = 0
        if integrator == "verlet":
            self._motion.step(integrator, 1)  # of no length, to find the first forces

    @property
    def blown_up(self) -> Bools:
        finite: Bools = np.isfinite(self._survey.energy + self._survey.stiffness)
        return ~finite

    def at_rest(self, body: int, tolerance: float) -> bool:
        """Whether the energy has lately fallen by less than `tolerance` of itself."""
        lowest = self._lowest_energies[body]
        watch = max(SHORTEST_WATCH, int(WATCH_SHARE * len(lowest)))
        if len(lowest) <= watch:
            return False
        return bool(lowest[-1 - watch] - lowest[-1] < tolerance * (lowest[-1] + self._energy_floors[body]))

    def advance(self, until: ArrayLike, fraction: ArrayLike, steps: int = BURST) -> Bools:
        """One burst towards the times `until`, when the drive is to be `fraction`. Says who has arrived."""
        remaining = np.where(self.blown_up, 0, np.asarray(until) - self.times)
        moving = remaining > 0
        bursts = np.ceil(remaining / (steps * np.where(moving, self._stable_step(self._survey), 1))).clip(1)
        self._controls["time_step"] = remaining / (bursts * steps)
        self._controls["fraction_per_step"] = (
            moving * (fraction - self._controls["fraction"]) / (bursts * steps)
        )
        self._motion.step(self._integrator, steps)
        self.times = np.where(bursts == 1, until, self.times + remaining / bursts)
        self.steps += moving * steps
        self._survey = self._motion.survey()
        arrived: Bools = bursts == 1
        return arrived

    def start_settling(self, body: int, drive: Drive) -> None:
        """From here on the body's masses follow its stiffness, which is fastest, and its clock stops."""
        control = self._controls[body]
        control["fraction"], control["fraction_per_step"] = drive.fraction, 0
        control["firmness"] = drive.firmness
        control["mass_kept"], control["mass_per_stiffness"] = 0, 1
        control["time_step"] = control["longest_step"] = 2 * SAFETY
        control["kept"] = control["pushed"] = control["steps_downhill"] = 0
        self._lowest_energies[body] = []
        self._survey_is_stale = True

    def settle(self, active: Bools) -> None:
        """One burst of FIRE. Bodies that are not `active` stay where they are."""
        self._controls["time_step"][~active] = self._controls["longest_step"][~active] = 0
        if self._survey_is_stale:
            self._motion.survey()
        self._motion.coast(BURST)
        self._survey, self._survey_is_stale = self._motion.survey(), False
        self.steps += active * BURST
        for lowest, energy in zip(self._lowest_energies, self._survey.energy.tolist(), strict=True):
            lowest.append(min([energy, *lowest[-1:]]))

    def positions(self, body: int) -> Floats:
        return self._motion.positions(body)

    def fraction(self, body: int) -> float:
        return float(self._controls["fraction"][body])

    def state(self, body: int) -> State:
        state = self._motion.state(body, float(self.times[body]))
        # FIRE's velocities are in no real unit.
        settling = not self._controls["mass_kept"][body]
        return replace(state, velocities=np.zeros_like(state.velocities)) if settling else state

    def _stable_step(self, survey: Survey) -> Floats:
        """The root of (frequency x dt)^2 + 2 damping x dt = 4. Verlet's prediction doubles the damping."""
        damping = (survey.damping + self._controls["drag"]) * (2 if self._integrator == "verlet" else 1)
        step: Floats = SAFETY * 4 / (damping + np.hypot(damping, 2 * survey.frequency))
        return step
