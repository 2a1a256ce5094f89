"""Orders the layers of a flat-folded sheet.

The method is that of Jason Ku's Flat-Folder, as its README gives it: a variable for each two faces that
overlap, rules at the creases, propagation from the mountains and valleys, and a search of what is left.

Transitivity is never listed: bit operations find the triples from which something would follow. The search
learns clauses, and traces a conflict back to its creases. Counting splits what is open into independent
groups, and builds a circuit that gives any state by number. The headers are in cuda_src/host/layers.

Overlaps shallower than a tolerance only touch. It is chosen in the widest range of depths that no overlap
has, between the noise and the detail.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from creaselab.flat.conflicts import Conflict, collision
from creaselab.flat.pieces import pieces_of
from creaselab.flat.reflection import Reflection, folds
from creaselab.flat.states import States
from creaselab_kernels._layers import Rules, Shapes
from creaselab_mesh.arrays import Floats, Ints

Poll = Callable[[], None]
"""Is called now and then, and may raise an exception to cancel."""

NO_PAIRS = np.empty((0, 2), np.int32)

# Shares of the sheet's size. Overlaps shallower than the first are always noise. Rounding to six digits can
# add up to the second without a trace in the gaps, as in a grid of thirds. No tolerance exceeds the third.
FINEST_NOISE, HIDDEN_NOISE, COARSEST_TOLERANCE = 1e-7, 1e-4, 2e-3
# Noise is taken to lie between these multiples of the widest gap between faces that should meet.
LEAST_NOISE_PER_GAP, MOST_NOISE_PER_GAP = 1.0, 6.0
# A stretch of depths that no overlap has parts noise from detail if its ends differ by this factor.
CLEARANCE = 4.0


@dataclass(frozen=True, eq=False)
class Outcome:
    """What a search found."""

    foldable: bool | None
    """None if the time ran out."""
    literals: Ints
    """The state, in the solver's own numbering; empty unless foldable."""
    dead_ends: int
    """How often the search had to go back on a choice."""


class LayerSolver:
    """The rules of one folded sheet. It never changes, so several threads may use it at once.

    `fixed` (n, 2) gives upper and lower faces in advance; two that don't overlap are passed over. "Upper" is
    always towards +z. The faces must meet: ask `conflicts.misfit` first.
    """

    def __init__(self, reflection: Reflection, fixed: Ints, poll: Poll, tolerance: float = 0.0) -> None:
        self.reflection, pattern, pieces = reflection, reflection.pattern, pieces_of(reflection)
        self._axes, self._faces = numbering_across(reflection)
        numbers = np.argsort(self._faces)
        points, ends = self._scaled(pieces.points), self._scaled(pieces.seam_ends)
        shapes = Shapes(
            pattern.face_count,
            points,
            pieces.starts,
            numbers[pieces.faces],
            FINEST_NOISE,
            poll,
        )
        self.tolerance = tolerance or tolerance_for(shapes.depths().astype(float), reflection.gaps.max())
        """As a share of the sheet's size: paper that overlaps by less only touches."""
        self._rules = Rules(
            shapes, ends.reshape(-1, 4), numbers[pieces.seam_faces], pieces.seam_folds, self.tolerance, poll
        )
        self.overlaps = self._rules.pair_count

        self._creases = np.flatnonzero(folds(pattern) & (pattern.assignments != "U"))
        faces = pattern.edge_faces[self._creases]
        # A valley brings the front of each face against the other.
        first_is_lower = (pattern.assignments[self._creases] == "V") == reflection.front_up[faces[:, 0]]
        self._assigned = self._rules.literals(
            numbers[np.where(first_is_lower[:, None], faces[:, ::-1], faces)]
        )
        literals = self._rules.literals(numbers[fixed])
        self._given = np.concatenate([self._assigned, literals[literals >= 0]])

    def solve(self, seconds: float, poll: Poll, also: Ints = NO_PAIRS) -> Outcome:
        """`also` fixes more pairs, for this search alone."""
        literals = self._rules.literals(np.argsort(self._faces)[also])
        return Outcome(*self._rules.solve(np.r_[self._given, literals[literals >= 0]], seconds, poll))

    def orders(self, literals: Ints) -> Ints:
        """(n, 2) each literal's upper and lower face."""
        orders: Ints = self._faces[self._rules.faces(literals)].reshape(-1, 2)
        return orders

    def conflict(self, seconds: float, poll: Poll) -> Conflict:
        """For a sheet that `solve` found not to be foldable."""
        literals, pairs = self._rules.blame(self._given, seconds, poll)
        # Several edges may lie between the same two faces, and one of them is enough.
        _, rows, _ = np.intersect1d(self._assigned, literals, return_indices=True)
        faces = np.unique(self.orders(np.concatenate([2 * pairs, literals])))
        return collision(
            self.reflection.pattern, faces, np.sort(self._creases[rows]), len(rows) < len(literals)
        )

    def states(self, first: Outcome, seconds: float, poll: Poll) -> States | None:
        """All states, beginning with one that was found; None if they take too long or too much memory."""
        circuit = self._rules.compile(self._given, first.literals, seconds, poll)
        return circuit and States(*circuit, poll)

    def state(self, states: States, index: int, poll: Poll) -> Outcome:
        chosen = np.array(states.choices(index), np.int32)
        return Outcome(*self._rules.solve(np.concatenate([self._given, chosen]), math.inf, poll))

    def stacks(self, outcome: Outcome, points: Floats, poll: Poll) -> tuple[Ints, Ints]:
        """For points (n, 2) of the folded plane: where each stack starts, and its faces, bottom first."""
        starts, faces = self._rules.stacks(outcome.literals, self._scaled(points), poll)
        return starts, self._faces[faces]

    def _scaled(self, points: Floats) -> Floats:
        shares = (points - self.reflection.corners[0]) / self.reflection.pattern.size
        return np.ascontiguousarray(shares[..., self._axes])


def numbering_across(reflection: Reflection) -> tuple[list[int], Ints]:
    """The axis along which the folded faces are most spread out and then the other, and the faces along it.

    Faces that overlap then have near numbers, which keeps the solver's rows of bits short. The axes are
    swapped or not, and a mirror image has the same orders.
    """
    corners, firsts = reflection.corners, reflection.pattern.face_starts[:-1]
    low, high = np.minimum.reduceat(corners, firsts), np.maximum.reduceat(corners, firsts)
    axis = int(((high - low).sum(axis=0) / np.ptp(corners, axis=0)).argmin())
    return [axis, 1 - axis], np.argsort((low + high)[:, axis], kind="stable").astype(np.int32)


def tolerance_for(depths: Floats, gap: float) -> float:
    """Edges that should coincide overlap by noise, and detail overlaps by more. The tolerance goes in the
    widest clear stretch between the two."""
    most = loosest_tolerance(gap)
    least = min(max(FINEST_NOISE, LEAST_NOISE_PER_GAP * gap), most)
    doubtful = np.sort(depths[(depths > least) & (depths < most)])
    steps = np.r_[least, doubtful, depths.min(where=depths >= most, initial=1.0)]
    widths = steps[1:] / steps[:-1]
    step = widths.argmax()
    if widths[step] < CLEARANCE:
        return min(math.sqrt(CLEARANCE) * least, most)
    middle = steps[step] * math.sqrt(widths[step])
    return float(min(middle, max(most, math.sqrt(CLEARANCE) * steps[step]), COARSEST_TOLERANCE))


def loosest_tolerance(gap: float) -> float:
    """The most that noise can explain."""
    return min(max(HIDDEN_NOISE, MOST_NOISE_PER_GAP * gap), COARSEST_TOLERANCE)
