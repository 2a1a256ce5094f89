"""Repairs drifted coordinates.

Kawasaki's theorem comes first, and the move that it needs measures the drift. Each further regularity is
added if it holds to within a few times that drift, and can hold together with those before it.
"""

from __future__ import annotations

import math
import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from numbers import Real

import numpy as np

from creaselab.design import Design
from creaselab.exact import regularities
from creaselab.exact.meetings import meetings_of
from creaselab.exact.projection import NEARLY_EXACT, Equations, project
from creaselab.exact.regularities import REACHES, WIDEST_MISS, Angles, planar
from creaselab.flat.reflection import Complexes, folds, reflect
from creaselab.flat.solver import Poll
from creaselab.formats.patterns import as_design
from creaselab.sequence.attachment import with_vertices_moved
from creaselab_mesh.arrays import Bools, Floats
from creaselab_mesh.audit import audit
from creaselab_mesh.errors import InputError
from creaselab_mesh.foldability import Violation, classify_vertices, violations
from creaselab_mesh.pattern import Pattern
from creaselab_mesh.wording import counted

DEFAULT_LIMIT = 0.01
WIDEST_TURN = math.radians(10)
"""Drift turns no crease further, unless the crease is hardly longer than the drift."""
SHORT_CREASE = 30.0
"""As a multiple of the noise."""
LONGEST_PULL, DOUBTFUL_PULL = 6.0, 35.0
"""Multiples of the noise. What takes a longer move than the first held only by chance. The second is added
if a single vertex gave the measure of the noise, and less the more there were."""
SHORTEST_REMNANT = 0.05
"""Of an edge."""
DIRECTION_STEPS = tuple(tuple(map(math.radians, steps)) for steps in ((22.5, 15), (22.5,), (15,), (45,)))
"""Tried in turn."""
MOST_TIED_VERTICES = 2000
MEETING_ROUNDS = 5
STAGES = 12
"""About how many there are, for `progress`."""
UNMOVED, CLOSED_GAP = 1e-12, 1e-8
"""Shares of the sheet's size."""


class NotDriftError(InputError):
    """A fault that a small move can't mend. `position` is its place on the pattern."""

    def __init__(self, position: Sequence[float], cause: str) -> None:
        x, y = (float(value) + 0.0 for value in position)
        super().__init__(f"the fault at ({x:.6g}, {y:.6g}) is not drift. {cause}")
        self.position = x, y


@dataclass(frozen=True, eq=False)
class Snapped:
    """What `snap` returns. Vertices, edges and faces keep their numbers."""

    design: Design
    """The very design that was given, if it was exact already."""
    moves: Floats = field(repr=False)
    """(V,) how far each vertex went, in the pattern's unit."""
    kept: tuple[str, ...]
    """What nearly held besides the angle rules, and took a further move to make exact."""

    def _repr_png_(self) -> tuple[bytes, dict[str, int]]:
        """A picture of the mended pattern, for Jupyter."""
        return self.design._repr_png_()

    @property
    def message(self) -> str:
        """How far things moved, in plain words."""
        if not (moved := self.moves[self.moves > 0] / self.design.pattern.size).size:
            return "The angle rules hold exactly already, so nothing was moved."
        millimetres = 1000 * self.design.sheet_size
        vertices = f"{len(moved):,} {'vertex' if len(moved) == 1 else 'vertices'}"
        return (
            f"Moved {vertices} by at most {moved.max() * millimetres:.2g} mm "
            f"({100 * moved.max():.2g}% of the sheet), and {moved.mean() * millimetres:.2g} mm on average."
        ) + (f" Also made exact: {', '.join(self.kept)}." if self.kept else "")


def snap(
    design: Design | str | os.PathLike[str],
    *,
    limit: float = DEFAULT_LIMIT,
    progress: Callable[[float], None] | None = None,
) -> Snapped:
    """Moves the vertices as little as makes Kawasaki's theorem, and what else nearly holds, exact.

    Raises `NotDriftError` if a vertex would move by more than the share `limit` of the sheet's
    size, or if `check` would still find a fault. `progress` may raise an exception to cancel.
    """
    if not isinstance(limit, Real) or not 0 < float(limit) <= 1:
        raise InputError(f"limit: must be a share of the sheet's size above 0 and up to 1, not {limit!r}")
    design = as_design(design, "snap")
    pattern = design.pattern
    refuse_any([fault for fault in violations(pattern) if fault.rule in ("odd-degree", "maekawa")])
    fit = Fit(pattern, limit, progress or (lambda _: None))
    if fit.noise:
        fit.keep_regularities()
        fit.keep_meetings()
    vertices = fit.vertices()
    snapped = replace(pattern, vertices=vertices)
    refuse_any(violations(snapped))
    moves = np.hypot(*(vertices - pattern.vertices).T)
    if not moves.any():
        return Snapped(design, moves, ())
    if (fault := audit(snapped)) and not audit(pattern):
        raise NotDriftError(
            pattern.vertices[moves.argmax()], f"Moving this vertex spoils the sheet: {fault}."
        )
    return Snapped(with_pattern(design, snapped), moves, tuple(dict.fromkeys(fit.kept)))


def refuse_any(faults: Sequence[Violation]) -> None:
    if faults:
        more = f" The pattern has {counted(len(faults) - 1, 'more fault')}." if faults[1:] else ""
        raise NotDriftError(faults[0].position, faults[0].message + more)


def with_pattern(design: Design, pattern: Pattern) -> Design:
    """Pins and steps go with the nearest vertex, so that one on a corner stays on the paper."""
    old, pins = design.pattern.vertices, []
    for pin in design.pins:
        nearest = np.hypot(*(old - pin.point).T).argmin()
        pins.append(
            replace(pin, point=tuple((pin.point - old[nearest] + pattern.vertices[nearest]).tolist()))
        )
    steps = with_vertices_moved(design.steps, old, pattern.vertices)
    return replace(design, pattern=pattern, pins=tuple(pins), steps=steps)


def could_fold_flat(pattern: Pattern, points: Complexes, partial: Bools) -> bool:
    """Whether the vertices with partial folds nearly obey the angle rules too, as a half-folded Miura's do.

    A crease that runs through a vertex of its own may be a curve, however little it bends there.
    """
    creases = folds(pattern)[:, None] & partial[pattern.edges]
    degrees = np.bincount(pattern.edges[creases], minlength=len(partial))[partial]
    if (degrees % 2 == 1).any() or (degrees < 4).any():
        return False
    return bool((abs(regularities.kawasaki(pattern, points, creases).misses(points)) < WIDEST_MISS).all())


class Fit:
    """Starts where the angle rules hold. Each further set of equations is kept if it can hold with the rest.

    Every step goes to the nearest point of a smaller set, so the last is also the nearest to the drawing.
    """

    def __init__(self, pattern: Pattern, limit: float, progress: Callable[[float], None]) -> None:
        self.pattern, self._limit, self._progress, self._stage = pattern, limit, progress, 0
        self.drawn = self.points = (pattern.vertices - pattern.vertices[0]) @ np.array([1, 1j]) / pattern.size
        self.kept: list[str] = []
        flat, partial = classify_vertices(pattern)
        self._folds_flat = could_fold_flat(pattern, self.drawn, partial)
        self._creases: Bools = folds(pattern)[:, None] & (flat | partial & self._folds_flat)[pattern.edges]
        rules = regularities.kawasaki(pattern, self.drawn, self._creases)
        self._equations: list[Equations] = [rules]
        self.noise = 0.0
        self._pull = LONGEST_PULL + DOUBTFUL_PULL / math.sqrt(max(len(rules.targets), 1))
        if abs(rules(self.drawn)[0]).max(initial=0) > NEARLY_EXACT:
            self._obey(rules)
        if self._folds_flat and CLOSED_GAP < (gap := self._widest_gap()) <= limit:
            self.noise = self.noise or gap / REACHES[0]

    def vertices(self) -> Floats:
        """A coordinate that only the arithmetic has changed stays as it was."""
        moves = planar(self.points - self.drawn)
        return self.pattern.vertices + self.pattern.size * np.where(abs(moves) > UNMOVED, moves, 0)

    def keep_regularities(self) -> None:
        pattern, drawn, noise, letters = self.pattern, self.drawn, self.noise, self.pattern.assignments
        self._keep("", regularities.exact_border(pattern, drawn))
        for name, candidates in (
            ("straight borders", regularities.straight_lines(pattern, drawn, letters == "B")),
            ("straight lines", regularities.straight_lines(pattern, drawn, ~np.isin(letters, ["B", "J"]))),
        ):
            self._keep(name, candidates.nearly_holding(drawn, noise))
        base = regularities.upright(pattern, self.points, noise)
        self._keep_symmetry(regularities.turn_symmetry(pattern, self.points, noise))
        self._keep_symmetry(regularities.mirror_symmetry(pattern, self.points, noise, base))
        for steps in DIRECTION_STEPS:
            directions = regularities.regular_directions(pattern, self.points, noise, base, steps)
            if self._keep("regular directions", directions):
                break
        sectors = regularities.equal_sectors(pattern, drawn, self._creases)
        self._keep("equal angles", sectors.nearly_holding(self.points, noise))

    def keep_meetings(self) -> None:
        """Each round takes noise away, so the next may see more."""
        if not self._folds_flat or self._widest_gap() > self._limit:
            return
        for _ in range(MEETING_ROUNDS):
            before = self.points
            for corners, edges in ((True, True), (True, False), (False, False)):
                meetings = meetings_of(reflect(self._as_moved()), self.noise, corners=corners, edges=edges)
                name = "corners that meet when folded" if corners else "closing round holes"
                if self._move(name, meetings.equations, meetings.unknowns):
                    break
            if abs(self.points - before).max() <= NEARLY_EXACT:
                return

    def _as_moved(self) -> Pattern:
        return replace(self.pattern, vertices=planar(self.points))

    def _widest_gap(self) -> float:
        return float(reflect(self._as_moved()).gaps.max())

    def _poll(self) -> Poll:
        self._stage += 1
        return lambda: self._progress(min(self._stage / STAGES, 1.0))

    def _obey(self, rules: Angles) -> None:
        """Makes the angle rules hold, and judges the noise by how far that moves things."""
        drawn, edges = self.drawn, self.pattern.edges
        points, cause = project(drawn, [rules], self._poll()), "No small move of the vertices mends it."
        if points is not None:
            moves = abs(points - drawn)
            self.points, self.noise = points, float(np.linalg.norm(moves) / math.sqrt(len(rules.targets)))
            old, new = (each[edges[:, 1]] - each[edges[:, 0]] for each in (drawn, points))
            turn = abs(np.angle(new / old))[abs(old) > SHORT_CREASE * self.noise].max(initial=0)
            if moves.max() > self._limit:
                cause = f"A vertex would move by {moves.max():.2%} of the sheet, over the limit."
            elif turn > WIDEST_TURN:
                cause = f"A crease would turn by {math.degrees(turn):.0f}\N{DEGREE SIGN}."
            else:
                return
        worst = abs(rules(drawn)[0]).argmax()
        miss = math.degrees(abs(rules.misses(drawn)[worst]))
        raise NotDriftError(
            self.pattern.vertices[np.unique(edges[self._creases])[worst]],
            f"Its angles miss Kawasaki's theorem by {miss:.3g}\N{DEGREE SIGN}. {cause}",
        )

    def _keep(self, name: str, equations: Equations | None) -> bool:
        if equations is None or not len(equations(self.points)[0]) or not self._move(name, [equations]):
            return False
        self._equations.append(equations)
        return True

    def _keep_symmetry(self, equations: Equations | None) -> None:
        """Its equations tie distant parts together, which makes a large pattern slow to solve. There they
        are dropped once met: the least move that mends a symmetric fault is symmetric anyway."""
        if self._keep("symmetry", equations) and len(self.points) > MOST_TIED_VERTICES:
            self._equations.pop()

    def _move(self, name: str, equations: list[Equations], unknowns: Complexes | None = None) -> bool:
        start = self.points if unknowns is None else np.concatenate([self.points, unknowns])
        found = project(start, [*self._equations, *equations], self._poll(), len(start) - len(self.points))
        if found is None:
            return False
        points = found[: len(self.points)]
        pull = abs(points - self.points).max()
        old, new = (abs(np.diff(each[self.pattern.edges])) for each in (self.drawn, points))
        if pull > self._pull * self.noise or abs(points - self.drawn).max() > self._limit:
            return False
        if (new < SHORTEST_REMNANT * old).any():
            return False
        if name and pull > NEARLY_EXACT:
            self.kept.append(name)
        self.points = points
        return True
