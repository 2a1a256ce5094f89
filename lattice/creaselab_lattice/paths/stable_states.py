"""The shapes near a path that stand with the load off, and the barriers between them.

The load is taken off at the path's ends, after each snap, and wherever the force passes zero. A barrier is
the equilibrium of zero force between two states, found by Brent's method.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from creaselab_kernels.cpu import Cpu
from creaselab_lattice.lattice import Lattice, State
from creaselab_lattice.paths.loading import Loading, PathPoint
from creaselab_lattice.paths.specimen import Specimen, Station
from creaselab_lattice.solvers.balance import padded

NO_FORCE, NO_BARRIER = 1e-9, 1e-9
"""Shares of the path's greatest force, and of its greatest energy or the lattice's scale of energy."""
SAME_PLACE, SAME_ANGLE = 1e-3, 1e-2
"""Two states are one within this share of the path's travel, and these radians on every hinge."""
ROOT_TOLERANCE = 1e-9
"""Of a step."""


@dataclass(frozen=True, eq=False)
class StableState:
    state: State
    displacement: float
    """m"""
    energy: float
    """J: stored, less the work that the dead loads have done since the path began."""


@dataclass(frozen=True, eq=False)
class Barrier:
    """The top of the path between two stable states. Another way between them may be lower."""

    between: tuple[int, int]
    """Of `Landscape.states`, in the order of the path."""
    state: State
    displacement: float
    energy: float
    """J, as a state's is."""
    heights: tuple[float, float]
    """J above each of the two."""
    exact: bool
    """Whether it is an equilibrium with the load off. If the path jumped over that, it is an upper bound."""


class Landscape(NamedTuple):
    states: tuple[StableState, ...]
    barriers: tuple[Barrier, ...]


def stable_states(
    lattice: Lattice,
    loading: Loading,
    path: Sequence[PathPoint],
    on_iteration: Callable[[], None] | None = None,
) -> Landscape:
    """Lets go at the path's ends, after each snap, and wherever its energy is least. `path` is what `follow`
    gave for the same lattice and loading, whole or in part; one along the fraction has no states."""
    if loading.load is None or not path:
        return Landscape((), ())
    specimen = Specimen(Cpu(), lattice, path[0].state, loading, on_iteration)
    specimen.resume(path[0].state)
    first = specimen.examine(path[0].state, path[0].fraction, 0.0)
    assert first
    zero = first.potential - path[0].energy
    travel = float(np.ptp([point.displacement for point in path]))
    negligible = NO_BARRIER * max(lattice.energy_scale, *(point.energy for point in path))
    valleys, crests = crossings(path)

    states: list[StableState] = []
    barriers: dict[frozenset[int], Barrier] = {}
    last, left_at = -1, 0
    for index in sorted({0, len(path) - 1, *valleys, *(n for n, p in enumerate(path) if p.jump == "snap")}):
        beside = unloaded(specimen, path[index - 1], path[index]) if index in valleys else None
        found = specimen.settle((beside or path[index]).state, path[index].fraction, 0.0)
        if not found or found[0].unstable:
            continue
        new = StableState(found[0].state, found[0].displacement, found[0].potential - zero)
        number = next((n for n, old in enumerate(states) if is_same(old, new, travel)), len(states))
        if states and number != last:
            # A valley's point lies beyond its floor, and may be far up the other side.
            end = index if index in valleys else index + 1
            saddles = [unloaded(specimen, path[n - 1], path[n]) for n in crests if left_at < n <= index]
            snaps = any(point.jump == "snap" for point in path[left_at + 1 : end])
            if not saddles and not snaps:
                continue  # a free hinge can stop anywhere
            exact = all(saddles) and not snaps
            tops = [(top.potential - zero, top.state, top.displacement) for top in saddles if top]
            energy, state, displacement = max(
                tops + ([] if exact else summits(path[left_at:end])), key=itemgetter(0)
            )
            heights = energy - states[last].energy, energy - new.energy
            if max(heights) < negligible:
                continue
            pair = frozenset((last, number))
            if pair not in barriers or energy < barriers[pair].energy - negligible:
                barriers[pair] = Barrier((last, number), state, displacement, energy, heights, exact)
        if number == len(states):
            states.append(new)
        last, left_at = number, index
    return Landscape(tuple(states), tuple(barriers.values()))


def crossings(path: Sequence[PathPoint]) -> tuple[set[int], set[int]]:
    """The points just after the force changes sign without a snap: where the energy was least, and most."""
    least = NO_FORCE * max(abs(point.force) for point in path)
    valleys: set[int] = set()
    crests: set[int] = set()
    last_force = 0.0
    for index, (before, after) in enumerate(pairwise(path), 1):
        if abs(after.force) <= least:
            continue
        if last_force * after.force < 0 and after.jump != "snap":
            rising = after.force * (after.displacement - before.displacement) > 0
            (valleys if rising and (before.stable or after.stable) else crests).add(index)
        last_force = after.force
    return valleys, crests


def summits(points: Sequence[PathPoint]) -> list[tuple[float, State, float]]:
    """Each point's energy, and the most that a snap can have passed through, as the load works on it."""
    tops = [(point.energy - point.dead_work, point.state, point.displacement) for point in points]
    for before, after in pairwise(points):
        if after.jump == "snap":
            work = max(0.0, after.force * (after.displacement - before.displacement))
            tops.append((before.energy - before.dead_work + work, before.state, before.displacement))
    return tops


def unloaded(specimen: Specimen, before: PathPoint, after: PathPoint) -> Station | None:
    """The equilibrium between two neighbouring points at which the force is zero."""
    from scipy.optimize import brentq

    start = specimen.examine(before.state, before.fraction, before.force)
    if not start or before.force * after.force >= 0:
        return start
    chord = padded(after.state.positions - before.state.positions)
    start, normal = replace(start, motion=chord), chord * specimen.shares[:, None]

    def at(share: float) -> Station:
        if found := specimen.advance(start, share, before.fraction, None, normal):
            return found
        raise LookupError

    known = {0.0: before.force, 1.0: after.force}
    try:
        return at(
            brentq(lambda s: known[s] if s in known else at(s).force, 0, 1, xtol=ROOT_TOLERANCE, disp=False)
        )
    except LookupError:
        return None


def is_same(one: StableState, other: StableState, travel: float) -> bool:
    turns = np.abs(one.state.angles - other.state.angles).max(initial=0)
    return bool(abs(one.displacement - other.displacement) <= SAME_PLACE * travel and turns < SAME_ANGLE)
