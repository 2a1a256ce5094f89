"""One step of folding: taking some hinges to new angles while the others keep theirs.

Flat paper can leave a state by several ways, and a pull on its creases may choose the wrong one. Unfolding is
never in doubt. So a way is found backwards from the goal, without contact, and then followed with it.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from creaselab_lattice.folding.hands import CarefulHands, Hands
from creaselab_lattice.lattice import State
from creaselab_lattice.measure import count_crossings
from creaselab_mesh.arrays import Bools, Floats, FrozenArrays, Ints

STRIDE = 0.25
"""Radians that a spring's target may lead its hinge by. That bounds the forces."""
SHUT = 0.995 * math.pi
"""Creases are left this far open, so that their faces have room."""
FACE_GRIP, LOOSE_GRIP = 2.0, 0.02
PLANNING_GRIP = 0.3
"""The share of their grip with which other hinges are kept while a way is sought."""
PINCH = 10.0
"""Layers that spring apart can catch a flap. Then every grip is made this many times as firm."""
HARDER, EASIER, HARDEST = 3.0, 1.3, 27.0
"""A grip that makes no headway is raised by the first, up to the last, and eased again by the second."""
THERE, NEAR, LAGGING, LOST = 0.02, 0.2, 0.3, 1.0
"""Radians between a hinge and where it should be."""
HEADWAY, PATIENCE, MOST_STRIDES = 0.1, 2, 150
STRAIN_ON_THE_WAY, STRAIN_AT_REST = 0.025, 0.012
GOOD_MISS, WORST_MISS = math.radians(15), math.radians(30)
"""Of the worst hinge. Within the second a step has been folded, and within the first no more is tried."""
BRUSHING_MISS = math.radians(5)
"""The most that is let pass where the goal itself has paper through paper, or the creases hardly moved."""
LEAST_REACH = 1 / 2


@dataclass(frozen=True, eq=False)
class Manoeuvre(FrozenArrays):
    """Arrays have a value for each of the hands' hinges."""

    before: Floats
    goal: Floats
    grips: Floats
    """With which each is kept at its angle."""
    creases: Bools
    """The others are inside faces, or are free."""
    on_spine: Bools
    """Those on the line of a crease that is turned inside out. They give way, like the pages of a book."""
    shape: Floats | None
    """(N, 3) the goal with no thickness, if flat faces can take those angles."""
    together: Ints
    """(N,) vertices with the same number lie together from now on."""

    @property
    def moved(self) -> Bools:
        return np.asarray(self.before != self.goal)

    @property
    def reversed(self) -> Bools:
        return np.asarray(self.before * self.goal < 0)


class Attempt(NamedTuple):
    state: State
    trail: list[Floats]
    """The shapes on the way, after the one that it began with."""
    miss: float
    """Radians, of the worst hinge that is not free: a face that is bent double is a miss too."""
    reached: float
    """The share of the way that the moved creases went, by length."""
    is_blocked: bool = True
    """Whether a miss is the fault of contact, and not of angles that no sheet can take."""

    @property
    def is_done(self) -> bool:
        return self.miss <= WORST_MISS


class Folder:
    def __init__(self, careful: CarefulHands, careless: Hands) -> None:
        self._careful, self._careless = careful, careless

    def perform(self, state: State, manoeuvre: Manoeuvre) -> Attempt:
        """The first attempt that is good, or else the best."""
        attempts, made = self._attempts(state, manoeuvre), []
        if manoeuvre.shape is not None and count_crossings(self._careful.mesh, manoeuvre.shape):
            # More force would only crumple the faces until the creases seemed right.
            attempt = next(attempts)
            return attempt if attempt.miss <= BRUSHING_MISS else attempt._replace(miss=math.inf)
        for attempt in attempts:
            if attempt.miss <= GOOD_MISS:
                return attempt
            made.append(attempt)
        best = min(made, key=lambda attempt: attempt.miss)
        return best if best.is_done else max(made, key=lambda attempt: attempt.reached)

    def _attempts(self, state: State, manoeuvre: Manoeuvre) -> Iterator[Attempt]:
        self._careful.trail.clear()
        self._careful.together = manoeuvre.together
        if manoeuvre.shape is None:
            yield self._compromise(state, manoeuvre)
            return
        usual, moved = manoeuvre.grips, manoeuvre.moved
        giving = np.where(manoeuvre.creases & ~moved, LOOSE_GRIP, usual)
        # A flap that is tucked in has to lift what covers it, so the creases that are not moved may give way.
        for grips in (usual, PINCH * usual, giving):
            start = state
            if manoeuvre.reversed.any():
                pages = np.where(manoeuvre.on_spine, LOOSE_GRIP, grips)
                start = self._opened(state, manoeuvre, manoeuvre.reversed, pages)
            yield self._finish(self._led(start, manoeuvre, grips), manoeuvre)
        for grips in (giving, np.minimum(giving, LOOSE_GRIP)):
            yield self._finish(
                last(pull(self._careful, state, manoeuvre.goal, moved, grips), state), manoeuvre
            )
        if (popped := self._popped(manoeuvre)).any():
            start = self._opened(state, manoeuvre, popped | manoeuvre.reversed, giving)
            yield self._finish(self._led(start, manoeuvre, usual), manoeuvre)

    def _popped(self, manoeuvre: Manoeuvre) -> Bools:
        """The creases round each point that is pushed through, from a peak to a pit or back."""
        mesh = self._careful.mesh
        ends, sums = mesh.edges[self._careful.hinges], np.zeros((len(mesh.points), 2))
        np.add.at(sums, ends, np.column_stack([manoeuvre.before, manoeuvre.goal])[:, None])
        sums[mesh.edges[mesh.assignments == "B"]] = 0
        return np.asarray((sums.prod(axis=1) < -THERE)[ends].any(axis=1) & manoeuvre.creases)

    def _opened(self, state: State, manoeuvre: Manoeuvre, opening: Bools, grips: Floats) -> State:
        """A crease or a point can only be turned inside out while it lies flat."""
        flat = np.where(opening, 0.0, manoeuvre.before)
        return last(pull(self._careful, state, flat, opening, grips, NEAR / 2), state)

    def _led(self, state: State, manoeuvre: Manoeuvre, grips: Floats) -> State:
        """Along the way by which the goal would unfold to this state."""
        assert manoeuvre.shape is not None
        end = State(manoeuvre.shape, state.velocities, manoeuvre.goal)
        changing = manoeuvre.moved | (np.abs(state.angles - manoeuvre.goal) > LAGGING)
        back = pull(self._careless, end, state.angles, changing, PLANNING_GRIP * manoeuvre.grips, NEAR / 2)
        way = spaced([end.angles, *(each.angles for each in back), state.angles])[::-1]
        return follow(self._careful, state, way, grips)

    def _compromise(self, state: State, manoeuvre: Manoeuvre) -> Attempt:
        """Where no sheet can take the angles, the goal is as near as one without contact gets."""
        free = list(pull(self._careless, state, manoeuvre.goal, manoeuvre.moved, manoeuvre.grips, hardest=1))
        way = spaced([state.angles, *(each.angles for each in free)])
        attempt = self._finish(follow(self._careful, state, way, manoeuvre.grips), manoeuvre, way[-1])
        if attempt.is_done and attempt.reached < LEAST_REACH:
            return attempt._replace(miss=math.inf, is_blocked=False)
        return attempt

    def _finish(self, state: State, manoeuvre: Manoeuvre, possible: Floats | None = None) -> Attempt:
        hands, goal = self._careful, manoeuvre.goal if possible is None else possible
        astray = manoeuvre.moved | (np.abs(state.angles - goal) > LAGGING)
        state = last(pull(hands, state, goal, astray, manoeuvre.grips, NEAR), state)
        for _ in range(PATIENCE):
            targets = state.angles + (goal.clip(-SHUT, SHUT) - state.angles).clip(-STRIDE, STRIDE)
            state = hands.press(state, targets, manoeuvre.grips, STRAIN_AT_REST)
        trail, hands.trail[:] = [*hands.trail, state.positions], []
        lengths = hands.lengths * manoeuvre.moved
        left, whole = (np.abs(manoeuvre.goal - each) @ lengths for each in (state.angles, manoeuvre.before))
        miss = np.abs(state.angles - goal)[manoeuvre.grips > LOOSE_GRIP].max(initial=0)
        # Rounding can take a vertex through paper if it is squeezed between joined corners.
        if count_crossings(hands.mesh, state.positions):
            return Attempt(state, trail, math.inf, -math.inf)
        reached = float(1 - left / whole) if whole else 1.0
        # A small turn is within the worst miss before it has begun.
        is_stuck = possible is None and reached < LEAST_REACH and left > BRUSHING_MISS * lengths.sum()
        return Attempt(state, trail, math.inf if is_stuck else float(miss), reached)


def pull(
    hands: Hands,
    state: State,
    goal: Floats,
    driven: Bools,
    grips: Floats,
    enough: float = THERE,
    hardest: float = HARDEST,
) -> Iterator[State]:
    """Draws the driven hinges to the goal in proportion, until they are there or no grip makes headway."""
    goal, weights = goal.clip(-SHUT, SHUT), hands.lengths * driven
    best, stalls, grip = math.inf, 0, 1.0
    for _ in range(MOST_STRIDES):
        left = goal - state.angles
        furthest = float(np.abs(left[driven]).max(initial=0))
        if furthest < enough:
            return
        mean = float(np.average(np.abs(left), weights=weights))
        stalls = stalls + 1 if mean > best - HEADWAY * min(mean, STRIDE) else 0
        best = min(best, mean)
        if stalls >= PATIENCE:
            if grip >= hardest or furthest < NEAR:
                return
            grip, stalls = grip * HARDER, 0
        elif not stalls:
            grip = max(1.0, grip / EASIER)
        leads = np.where(driven, left * min(1.0, STRIDE / furthest), left.clip(-2 * STRIDE, 2 * STRIDE))
        state = hands.press(state, state.angles + leads, np.where(driven, grip, grips), STRAIN_ON_THE_WAY)
        yield state


def follow(hands: Hands, state: State, way: list[Floats], grips: Floats) -> State:
    """Through each set of angles in turn, as far as the paper keeps up."""
    least = np.where(np.ptp(way, axis=0) > LAGGING, np.maximum(grips, 1.0), grips)
    guided, effort = least >= 1, np.ones(len(grips))
    for angles in way[1:]:
        targets = angles.clip(-SHUT, SHUT)
        while True:
            state = hands.press(state, targets, least * effort, STRAIN_ON_THE_WAY)
            lags = np.abs(state.angles - targets) * guided
            behind = (lags > NEAR) & (effort < HARDEST)
            if not behind.any():
                break
            effort[behind] *= HARDER
        if lags.max() > LOST:
            break
        effort = np.where(lags < NEAR / 2, np.maximum(1.0, effort / EASIER), effort)
    return state


def spaced(way: list[Floats]) -> list[Floats]:
    """The same way in even strides."""
    angles = np.array(way)
    gone = np.r_[0, np.abs(np.diff(angles, axis=0)).max(axis=1, initial=0).cumsum()]
    stops = np.linspace(0, gone[-1], math.ceil(gone[-1] / STRIDE) + 1)
    return list(np.array([np.interp(stops, gone, hinge) for hinge in angles.T]).reshape(-1, len(stops)).T)


def last(states: Iterator[State], default: State) -> State:
    return [default, *states][-1]
