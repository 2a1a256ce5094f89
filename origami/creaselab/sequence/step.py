"""The steps by which a model is made, as a design stores them."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable
from dataclasses import KW_ONLY, dataclass, replace
from numbers import Real
from typing import Any, Literal, TypeVar, get_args

from numpy.typing import ArrayLike

from creaselab_lattice.pins import coordinates
from creaselab_mesh.errors import InputError
from creaselab_mesh.tolerance import LARGEST_COORDINATE

Item = TypeVar("Item")
Point = tuple[float, float]
Segment = tuple[Point, Point]
Kind = Literal["fold", "crease", "turn", "rotate"]
Technique = Literal["valley", "mountain", "inside reverse", "outside reverse", "squash", "petal"]


@dataclass(frozen=True, init=False)
class Move:
    """These creases go to this angle."""

    segments: tuple[Segment, ...]
    """On the flat sheet, in the pattern's coordinates. A crease belongs if it lies along one of them."""
    angle: float
    """Degrees from -180 to 180. A valley, as seen from the sheet's front, is positive."""

    def __init__(self, segments: ArrayLike, angle: float) -> None:
        """`segments` is one pair of points, or any number of pairs."""
        object.__setattr__(self, "segments", as_segments("a move's segments", segments))
        object.__setattr__(self, "angle", as_degrees("a move's angle", angle, 180))
        if not self.segments:
            raise InputError("a move needs at least one segment")


@dataclass(frozen=True)
class Step:
    """One numbered step. The viewer looks down on the sheet's front, with y up."""

    kind: Kind
    """One of "fold", "crease" (fold and unfold), "turn" (turn over) and "rotate"."""
    caption: str = ""
    moves: tuple[Move, ...] = ()
    """What a "fold" or a "crease" does. They happen together."""
    hold: Point | None = None
    """A point of the sheet whose face keeps still. By default, the largest part that no move divides."""
    _: KW_ONLY
    angle: float = 90.0
    """Degrees counterclockwise: how far to "rotate", or the direction of the axis to "turn" over about."""
    technique: Technique | None = None
    """What a folder calls the step, as the viewer sees it. Diagrams choose their arrows by it."""
    made: tuple[Segment, ...] = ()
    """The creases that the step added to the pattern, which go again if it is removed."""

    def __post_init__(self) -> None:
        if self.kind not in get_args(Kind):
            raise InputError(f"a step's kind must be one of {_listed(Kind)}, not {self.kind!r:.60}")
        if self.technique is not None and self.technique not in get_args(Technique):
            raise InputError(
                f"a step's technique must be one of {_listed(Technique)}, not {self.technique!r:.60}"
            )
        if not isinstance(self.caption, str):
            raise InputError(f"a step's caption must be text, not {self.caption!r:.60}")
        object.__setattr__(self, "moves", all_of(Move, "a step's moves", self.moves))
        if bool(self.moves) != (self.kind in ("fold", "crease")):
            raise InputError(f"a {self.kind} step {'takes no moves' if self.moves else 'needs a move'}")
        if self.hold is not None:
            object.__setattr__(self, "hold", as_point("a step's hold", self.hold))
        object.__setattr__(self, "angle", as_degrees("a step's angle", self.angle, 360))
        object.__setattr__(self, "made", as_segments("the creases that a step made", self.made))

    def _carried(self, carry: Callable[[Point], Point]) -> Step:
        """The same step on a sheet whose points have moved."""

        def moved(segments: tuple[Segment, ...]) -> tuple[Segment, ...]:
            return tuple((carry(start), carry(end)) for start, end in segments)

        return replace(
            self,
            moves=tuple(Move(moved(move.segments), move.angle) for move in self.moves),
            hold=self.hold and carry(self.hold),
            made=moved(self.made),
        )


def name_of(index: int, step: Step) -> str:
    """How messages refer to the step with this index, which counts from 0."""
    caption = " ".join(step.caption.split()).rstrip(".")
    return f"step {index + 1} ({caption})" if caption else f"step {index + 1}"


def all_of(kind: type[Item], what: str, values: object) -> tuple[Item, ...]:
    items = tuple(values) if isinstance(values, Iterable) else (values,)
    for item in items:
        if not isinstance(item, kind):
            raise InputError(f"{what} must each be a {kind.__name__}, not {item!r:.60}")
    return items


def as_point(what: str, values: object) -> Point:
    x, y = coordinates(what, values, 2)
    if max(abs(x), abs(y)) > LARGEST_COORDINATE:
        raise InputError(f"{what} has a coordinate over {LARGEST_COORDINATE:g}")
    return x, y


def as_segments(what: str, values: Any) -> tuple[Segment, ...]:
    """From one pair of points, or any number of pairs."""
    try:
        pairs = [(start, end) for start, end in values]
    except (TypeError, ValueError):
        raise InputError(f"{what} must be pairs of points, not {values!r:.60}") from None
    if len(pairs) == 2 and isinstance(pairs[0][0], Real):
        pairs = [(pairs[0], pairs[1])]
    segments = tuple((as_point(f"a point of {what}", a), as_point(f"a point of {what}", b)) for a, b in pairs)
    for start, end in segments:
        if start == end:
            raise InputError(f"one of {what} starts and ends at {written(start)}")
    return segments


def as_degrees(what: str, value: object, most: float) -> float:
    if isinstance(value, bool) or not isinstance(value, Real) or not -most <= value <= most:  # type: ignore[operator]
        raise InputError(f"{what} must be from {-most:g} to {most:g} degrees, not {value!r:.60}")
    return float(value) + 0.0


def written(point: Iterable[float]) -> str:
    """A point for a message, without the noise of rounding."""
    x, y = point
    noise = 1e-9 * math.hypot(x, y)
    return "({:.4g}, {:.4g})".format(*(value if abs(value) > noise else 0 for value in (x, y)))


def _listed(choices: object) -> str:
    return ", ".join(get_args(choices))
