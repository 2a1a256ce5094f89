"""How far each step of a path goes, and what it does where its branch ends or turns unstable.

Each step goes along the tangent, and Newton's method finds the equilibrium beside. It is taken again,
shorter, if a tangent misses the other end, if work and energy disagree, if it ends unstable, or if it takes
several creases through flat, where branches cross.

A critical point is bracketed, and the model falls to a stable shape just beyond. From a saddle it is pushed
along its most unstable mode, to the lower side. Arc length follows branches with one unstable motion; where
it makes no headway it goes back, and passes the place by displacement control.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from creaselab_lattice.engine.statics import inner
from creaselab_lattice.paths.loading import Control, Jump, PathError
from creaselab_lattice.paths.specimen import LONGEST_STRIDE, UNSEEN_MOVE, Specimen, Station
from creaselab_lattice.solvers.balance import LEAST_LOAD, padded, total

SHAPE_ERROR = 0.3
"""How far the tangent at either end of a step may miss the other end, as a share of the step."""
CURVE_ERROR = 0.04
"""The same on the curve, as a share of the greatest force and displacement so far."""
FINEST, SMALLEST = 1e-3, 1e-12
"""A critical point is bracketed to a share of its force or displacement, or at least of the whole path."""
AIM, MOST_GROWTH, RETREAT = 0.7, 3.0, 0.35
"""The share of the allowed error that a step aims at, and the factors on a step after success and failure."""
LEAP_LENGTHS = 4.0 ** np.arange(4)
"""In finest steps."""
FLAT, TURN_THROUGH_FLAT, CREASES_AT_A_VERTEX = 1e-6, 2e-3, 4
"""Radians that count as flat, and the most in a step that takes so many creases through it."""
SHORTEST_ARC, LONGEST_DETOUR = 1e-6, 150
"""In radii, and in points that come no nearer to the end."""
LOSS = 1e-3
"""Of a step's work: a step that loses more is a snap."""


class Reached(NamedTuple):
    station: Station
    """Its tangent points onward."""
    asked: bool
    jump: Jump | None = None


class Stepper:
    def __init__(self, specimen: Specimen, control: Control, start: Station) -> None:
        self._specimen, self._control, self._start = specimen, control, start
        self._by_force = control.kind == "force"
        self._span = float(np.abs(np.diff([self._value(start), *control.values])).sum())
        self._size = self._longest = self._span / control.steps
        lattice, load = specimen.lattice, specimen.load
        length = 1.0 if load is None else lattice.radius * total(load)
        self._peak_force = LEAST_LOAD * lattice.energy_scale / length
        self._peak_displacement = UNSEEN_MOVE * length
        self._creases = lattice.target_angles != 0
        self._leaps = 0

    def by_value(self) -> Iterator[Reached]:
        """Steps in the force, the displacement or the fraction, along stable branches."""
        here = self._start
        for value in self._control.values:
            for reached in self._steps_to(here, value):
                here = reached.station
                yield reached

    def by_arc_length(self) -> Iterator[Reached]:
        """Steps across planes normal to the tangent (Riks), whichever way the force and displacement go."""
        here = self._start
        for value in self._control.values:
            way = math.copysign(1, value - here.displacement)
            while here.displacement != value:
                front = here = self._unit(self._towards(here, way))
                for reached in self._arcs_to(here, value):
                    here = reached.station
                    if way * (here.displacement - front.displacement) > 0 and here.is_stable(held=True):
                        front = here
                    yield reached
                for reached in self._steps_past(front, here, value) if here.displacement != value else ():
                    here = reached.station
                    yield reached

    def _steps_to(self, here: Station, value: float) -> Iterator[Reached]:
        while remaining := value - self._value(here):
            steps = math.ceil(abs(remaining) / self._size * (1 - FINEST))
            target = value if steps == 1 else self._value(here) + remaining / steps
            step, jump = target - self._value(here), None
            here = self._towards(here, step)
            there = self._specimen.advance(here, abs(step), *self._setting(here, target))
            error = self._error(here, self._towards(there, step), abs(step)) if there else math.inf
            if there and error <= 1 and there.is_stable(held=not self._by_force):
                # A step cut short by a value says nothing against the size.
                size, self._leaps = max(abs(step) * growth(error), self._size * (steps == 1)), 0
            elif self._is_finest(here, abs(step)):
                there, target, jump = self._leap(here, target, value, lost=error <= 1)
                size = MOST_GROWTH * abs(step)
            else:
                self._size = RETREAT * abs(step)
                continue
            here, self._size = self._accept(self._towards(there, step), target), min(self._longest, size)
            yield Reached(here, target == value, jump)

    def _arcs_to(self, here: Station, value: float) -> Iterator[Reached]:
        """Ends early at a bifurcation, at a kink, or in the maze of unstable branches that a shell has."""
        radius, least_gap, detour = self._specimen.lattice.radius, abs(value - here.displacement), 0
        size = LONGEST_STRIDE * radius / 2
        while here.displacement != value and detour < LONGEST_DETOUR:
            size = min(size, self._longest / max(abs(here.displacement_rate), SMALLEST))
            there, length, arrived = self._arc(here, size, value)
            error = self._error(here, there, length) if there else math.inf
            if not there or error > 1:
                if length < SHORTEST_ARC * radius:
                    return
                size = RETREAT * length
                continue
            if forks(here, there) or there.unstable > 1:
                # A long step can also have landed on another branch.
                if length < UNSEEN_MOVE * radius:
                    return
                size = RETREAT * length
                continue
            here, size = self._accept(there, value if arrived else there.displacement), size * growth(error)
            gap = abs(value - here.displacement)
            least_gap, detour = min(gap, least_gap), 0 if gap < least_gap else detour + 1
            yield Reached(here, arrived)

    def _steps_past(self, front: Station, last: Station, value: float) -> Iterator[Reached]:
        """Gets past what stopped the arcs at `last`, by displacement from the furthest stable point."""
        adrift, self._size = last is not front, self._longest
        for reached in self._steps_to(front, value):
            past = (
                reached.jump
                or reached.asked
                or abs(reached.station.displacement - front.displacement) > 2 * self._longest
            )
            if not adrift:
                yield reached
            elif past:
                yield reached._replace(jump="snap")
            if past:
                return

    def _arc(self, here: Station, size: float, value: float) -> tuple[Station | None, float, bool]:
        """One step, cut short if it would pass the displacement `value`; its length; and whether it was."""
        specimen, remaining = self._specimen, value - here.displacement
        normal = here.motion * specimen.shares[:, None]
        arrived = remaining * here.displacement_rate > 0 and abs(remaining) < (1 + RETREAT) * size * abs(
            here.displacement_rate
        )
        there = None if arrived else specimen.advance(here, size, here.fraction, None, normal)
        arrived = arrived or bool(there and (value - there.displacement) * remaining <= 0)
        if arrived:
            if remaining * here.displacement_rate <= 0:
                return None, size, False
            length = remaining / here.displacement_rate
            there, size = (
                specimen.advance(here, length, here.fraction, None),
                min(length, (1 + RETREAT) * size),
            )
        if there:
            there = self._unit(there.scaled(math.copysign(1, inner(normal, there.motion))))
        return there, size, arrived

    def _leap(
        self, here: Station, target: float, limit: float, *, lost: bool
    ) -> tuple[Station, float, Jump | None]:
        """Lets the structure fall to a stable equilibrium at `target`, or a little further towards `limit`:
        just past a critical point, the way down can be too slight to find. Gives the value reached."""
        specimen, start = self._specimen, self._value(here)
        for step in ((target - start) * LEAP_LENGTHS).tolist():
            target = start + step if abs(step) < abs(limit - start) * (1 - FINEST) else limit
            fraction, force = self._setting(here, target)
            found = specimen.settle(
                specimen.displaced(here, target) if force is None else here.state, fraction, force
            )
            if target == limit or (found and found[0].is_stable(held=force is None)):
                break
        if not found:
            name = "displacement" if self._control.kind == "arc-length" else self._control.kind
            unit = {"force": " N", "displacement": " m"}.get(name, "")
            raise PathError(f"no equilibrium was found beyond a {name} of {self._value(here):.6g}{unit}")
        there, kicked = found
        forked = (kicked or lost) and there.is_stable(held=force is None)
        jump: Jump | None = "snap" if snapped(here, there) else "bifurcation" if forked else None
        # Where small steps keep failing for no such reason, they grow, so that the path still ends.
        self._leaps = 0 if jump else self._leaps + 1
        return there, target, jump

    def _error(self, here: Station, there: Station, amount: float) -> float:
        """How far the tangents miss, as a share of what is allowed."""
        size = self._specimen.size
        chord = padded(there.state.positions - here.state.positions)
        allowed = SHAPE_ERROR * size(chord) + UNSEEN_MOVE * self._specimen.lattice.radius
        force_scale = CURVE_ERROR * max(self._peak_force, abs(there.force))
        travel_scale = CURVE_ERROR * max(self._peak_displacement, abs(there.displacement))
        error = max(
            max(
                size(chord - amount * end.motion) / allowed,
                abs(there.force - here.force - amount * end.force_rate) / force_scale,
                abs(there.displacement - here.displacement - amount * end.displacement_rate) / travel_scale,
            )
            for end in (here, there)
        )
        # Branches cross where a vertex is flat, so smoothly that a long step takes the wrong one.
        before, after = (end.state.angles[self._creases] for end in (here, there))
        turns = np.abs(after - before)[before * after < -(FLAT**2)]
        if len(turns) >= CREASES_AT_A_VERTEX:
            error = max(error, float(turns.max()) / TURN_THROUGH_FLAT)
        # A step that tangents bridge well can still have passed over a small snap.
        slack = force_scale * abs(there.displacement - here.displacement) + travel_scale * abs(
            there.force - here.force
        )
        return max(error, abs(loss(here, there)) / (slack / 4 + here.rounding + there.rounding))

    def _is_finest(self, here: Station, amount: float) -> bool:
        finest = FINEST * 2.0 ** min(self._leaps, 1 / FINEST)
        force, travel = amount * abs(here.force_rate), amount * abs(here.displacement_rate)
        step = force if self._by_force else travel
        if step <= SMALLEST * self._span:
            return True
        if step > finest * max(abs(self._value(here)), FINEST * self._span):
            return False
        # A stiff structure can go far past a critical force within the least displacement.
        stiff = not self._by_force and here.force_rate * here.displacement_rate > 0
        return not stiff or force <= finest * self._peak_force

    def _accept(self, station: Station, value: float) -> Station:
        self._peak_force = max(self._peak_force, abs(station.force))
        self._peak_displacement = max(self._peak_displacement, abs(station.displacement))
        return station if self._by_force else replace(station, displacement=value)

    def _setting(self, here: Station, target: float) -> tuple[float, float | None]:
        """The fraction and force."""
        if self._control.kind == "fraction":
            return target, 0.0
        return here.fraction, target if self._by_force else None

    def _value(self, station: Station) -> float:
        return station.force if self._by_force else station.displacement

    def _towards(self, station: Station, step: float) -> Station:
        """With a tangent along which the controlled value changes by 1, the way of `step`."""
        rate = station.force_rate if self._by_force else station.displacement_rate
        return station.scaled(math.copysign(1, step) / rate) if rate else station

    def _unit(self, station: Station) -> Station:
        return station.scaled(1 / self._specimen.size(station.motion))


def growth(error: float) -> float:
    return min(MOST_GROWTH, math.sqrt(AIM / error)) if error else MOST_GROWTH


def forks(here: Station, there: Station) -> bool:
    """Whether stability changed otherwise than at a peak of the force, which changes one motion's."""
    return abs(there.unstable - here.unstable) != (here.force_rate * there.force_rate < 0)


def loss(here: Station, there: Station) -> float:
    """J: the work done over a step, by the trapezium rule, that is not stored."""
    work = (here.force + there.force) / 2 * (there.displacement - here.displacement)
    return work - (there.potential - here.potential)


def snapped(here: Station, there: Station) -> bool:
    """Whether more energy was lost than any curve that runs one way between the two could account for."""
    doubt = abs(there.force - here.force) + LOSS * abs(here.force)
    return (
        loss(here, there)
        > doubt * abs(there.displacement - here.displacement) + here.rounding + there.rounding
    )
