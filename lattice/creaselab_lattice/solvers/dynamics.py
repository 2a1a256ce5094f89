"""Explicit motion with an automatic stable step, and FIRE to bring it to rest."""

from __future__ import annotations

from collections.abc import Sequence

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
STILL, STILL_BURSTS = 1e-5, 3
"""A body is at rest when no vertex moves over this share of its radius, for this many bursts running."""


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
        self._radii = np.array([lattice.radius for lattice in lattices])
        masses = np.array([lattice.masses.sum() for lattice in lattices])
        self.slow_rates: Floats = np.sqrt([lattice.stiffness for lattice in lattices] / masses)
        """rad/s: about how fast each body swings as a whole. Drag damps that swing."""
        self.times = np.array([state.time for state in states])
        self.steps = np.zeros(len(lattices), int)
        self._still_bursts = np.zeros(len(lattices), int)

        controls["fraction"], controls["firmness"] = drive.fraction, drive.firmness
        controls["drag"], controls["mass_kept"] = 2 * self.slow_rates, 1
        controls["mass_per_stiffness"] = ADDED_MASS * masses / self._motion.survey().stiffness
        self._survey = self._motion.survey()
        controls["mass_per_stiffness"] = 0
        if integrator == "verlet":
            self._motion.step(integrator, 1)  # of no length, to find the first forces

    @property
    def blown_up(self) -> Bools:
        finite: Bools = np.isfinite(self._survey.stiffness)
        return ~finite

    @property
    def at_rest(self) -> Bools:
        return self._still_bursts >= STILL_BURSTS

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
        self._still_bursts[body] = 0

    def settle(self, active: Bools) -> None:
        """One burst of FIRE. Bodies that are not `active` stay where they are."""
        self._controls["time_step"][~active] = self._controls["longest_step"][~active] = 0
        self._motion.survey()
        self._motion.coast(BURST)
        self._survey = self._motion.survey()
        self.steps += active * BURST
        self._still_bursts = np.where(self._survey.moved < STILL * self._radii, self._still_bursts + 1, 0)

    def positions(self, body: int) -> Floats:
        return self._motion.positions(body)

    def state(self, body: int) -> State:
        return self._motion.state(body, float(self.times[body]))

    def _stable_step(self, survey: Survey) -> Floats:
        """The root of (frequency x dt)^2 + 2 damping x dt = 4. Verlet's prediction doubles the damping."""
        damping = (survey.damping + self._controls["drag"]) * (2 if self._integrator == "verlet" else 1)
        step: Floats = SAFETY * 4 / (damping + np.hypot(damping, 2 * survey.frequency))
        return step
