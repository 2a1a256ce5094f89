"""Where a sheet may meet obstacles: at its vertices, and the middles of its edges and faces.

Each such sample is held off the nearest plane that touches the obstacle. The plane, and the normal force
that sets the friction, lag behind the shape, and are taken again until they agree with it.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from creaselab_lattice.cloth.colliders import Collider
from creaselab_lattice.terms.term import Term
from creaselab_lattice.terms.touches import touches
from creaselab_lattice.triangulation import Triangulation
from creaselab_mesh.arrays import Bools, Floats, FrozenArrays, Ints

FIRMNESS = 300.0
"""An obstacle is this many times as stiff as the inertia of what lands on it."""
CREEP = 1e-3
"""m/s: friction is rounded off below this speed."""
LEAST_GAP, LEAST_KEPT = 0.4, 0.9
"""A step leaves this share of the clearance, or else this share of the gap that it found."""
STIFFENING = 10.0
ROUNDING = 1e-6
"""Of the clearance."""


@dataclass(frozen=True, eq=False)
class Samples(FrozenArrays):
    """The vertices come first."""

    corners: Ints
    """(n, 3)"""
    weights: Floats
    """(n, 3)"""
    masses: Floats
    """(n,) kg: the share of the sheet that each stands for."""

    @staticmethod
    def of(mesh: Triangulation, masses: Floats) -> Samples:
        count, edges = len(masses), mesh.edges
        corners = np.vstack(
            [np.repeat(np.arange(count)[:, None], 3, axis=1), edges[:, [0, 1, 1]], mesh.triangles]
        )
        weights = np.repeat([[1, 0, 0], [0.5, 0.5, 0], [1 / 3] * 3], [count, len(edges), len(mesh.areas)], 0)
        shares = (masses[corners] * weights).sum(axis=1)
        return Samples(corners, weights, shares * (masses.sum() / shares.sum()))

    def at(self, vectors: Floats) -> Floats:
        return np.asarray(np.einsum("nc,nck->nk", self.weights, vectors.take(self.corners, axis=0)))

    def chosen(self, rows: Ints) -> Samples:
        return Samples(self.corners[rows], self.weights[rows], self.masses[rows])


class Approach(NamedTuple):
    """How the samples stand to each obstacle as a step begins."""

    gaps: Floats
    """(obstacles, n) m, or less where that is far."""
    carried: Floats
    """(obstacles, n, 3) where they would be at the step's end, if they moved with it."""

    @staticmethod
    def of(colliders: Sequence[Collider], points: Floats, start: float, end: float, reach: float) -> Approach:
        gaps, carried = np.empty((len(colliders), len(points))), np.empty((len(colliders), *points.shape))
        for number, collider in enumerate(colliders):
            before, after = collider.track.at(start), collider.track.at(end)
            carried[number] = after.placed(before.unplaced(points)) if collider.moves else points
            travel = float(np.abs(carried[number] - points).sum(axis=1).max())
            gaps[number] = collider.distances(points, before, reach + 2 * travel)[0]
        return Approach(gaps, carried)

    def travels(self, points: Floats) -> Floats:
        """(obstacles, n) m against each obstacle, if the step ends there."""
        moves = points - self.carried
        return np.asarray(np.sqrt(np.einsum("onk,onk->on", moves, moves)))


class Touching:
    """The `near` pairs (obstacles, n) of obstacle and sample, throughout one step."""

    def __init__(
        self,
        colliders: Sequence[Collider],
        samples: Samples,
        near: Bools,
        approach: Approach,
        clearance: float,
        seconds: float,
        end: float,
    ) -> None:
        self._owners, self._rows = np.nonzero(near)
        self._samples, self._clearance = samples.chosen(self._rows), clearance
        self._colliders = [(each, each.track.at(end)) for each in colliders]
        self._first_gaps, self._starts = approach.gaps[near], approach.carried[near]
        self._stiffness = FIRMNESS / seconds**2 * self._samples.masses
        self._frictions = np.array([each.friction for each in colliders])[self._owners]
        self._creep = CREEP * seconds
        self._pressed = self._stiffness * np.maximum(clearance - self._first_gaps, 0)

    def __len__(self) -> int:
        return len(self._rows)

    def foresee(self, guess: Floats) -> Floats:
        """Takes planes as far towards `guess` (N, 3) as is surely outside, and gives a guess above them."""
        points = self._samples.at(guess)
        moves = points - self._starts
        safe = np.maximum(self._first_gaps, 0)
        shares = safe / np.maximum(np.linalg.norm(moves, axis=1), safe + ROUNDING * self._clearance)
        self._take_planes(self._starts + shares[:, None] * moves)
        depths = np.vecdot(self._feet - points, self._normals)
        lifts = depths - np.maximum(self._clearance - self._first_gaps, ROUNDING * self._clearance)
        sunk = np.flatnonzero((lifts > 0) & (self._rows < len(guess)))
        guess = guess.copy()
        np.add.at(guess, self._rows[sunk], lifts[sunk, None] * self._normals[sunk])
        return guess

    def follow(self, positions: Floats) -> bool:
        """Takes planes and forces from a solution. False if that came too near, which is then made harder."""
        points = self._samples.at(positions)
        self._pressed = self._stiffness * np.maximum(np.vecdot(self._feet - points, self._normals), 0)
        planes = self._normals, self._feet
        gaps = self._take_planes(points)
        least = np.minimum(LEAST_GAP * self._clearance, LEAST_KEPT * self._first_gaps)
        close = gaps < least - ROUNDING * self._clearance
        # From inside a thin obstacle, the nearest way out may be through it.
        through = np.vecdot(planes[1] - points, planes[0]) > self._clearance * (1 + ROUNDING)
        self._normals[through], self._feet[through] = planes[0][through], planes[1][through]
        self._stiffness = np.where(close | through, STIFFENING, 1) * self._stiffness
        return not (close | through).any()

    def term(self) -> Term:
        heights = np.vecdot(self._starts - self._feet, self._normals)
        places = self._starts - heights[:, None] * self._normals
        corners, weights, grips = (
            self._samples.corners,
            self._samples.weights,
            self._frictions * self._pressed,
        )
        return touches(corners, weights, self._normals, places, self._stiffness, grips, self._creep)

    def _take_planes(self, points: Floats) -> Floats:
        gaps, self._normals = np.empty(len(points)), np.empty_like(points)
        for (collider, pose), own in zip(self._colliders, self._spans(), strict=True):
            gaps[own], self._normals[own] = collider.distances(points[own], pose)
        self._feet = points + (self._clearance - gaps)[:, None] * self._normals
        return gaps

    def _spans(self) -> Iterator[slice]:
        bounds = np.searchsorted(self._owners, np.arange(len(self._colliders) + 1)).tolist()
        return map(slice, bounds[:-1], bounds[1:])
