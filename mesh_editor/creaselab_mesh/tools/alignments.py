"""A tool for each of the seven axioms, made from one table of what it asks for."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Literal

from creaselab_mesh import axioms
from creaselab_mesh.arrays import Floats
from creaselab_mesh.drawing import Drawing
from creaselab_mesh.errors import InputError
from creaselab_mesh.tools import asking
from creaselab_mesh.tools.changes import Add, Change
from creaselab_mesh.tools.tool import NO_PREVIEW, Ask, Asking, Bench, Pick, Preview, Tool

Question = tuple[Literal["point", "line"], str]


def _align(
    solve: Callable[..., list[Floats]], questions: tuple[Question, ...], bench: Bench
) -> Asking[Change]:
    given: list[Floats] = []

    def value_of(pick: Pick) -> Floats:
        return asking.picked_line(bench, pick).segment if pick.line else pick.point

    def solutions(last: Pick) -> list[Drawing]:
        folds = solve(*given, value_of(last), bench.sheet.tolerance)
        if not folds:
            raise InputError("no fold does that")
        if not (on_paper := [chords for fold in folds if len(chords := bench.sheet.chords(fold))]):
            raise InputError("the fold that does that does not cross the paper")
        return [bench.pen.draw(chords) for chords in on_paper]

    def offered(pick: Pick) -> Preview:
        return asking.offer(solutions(pick))

    shown = NO_PREVIEW
    for number, (wants, what) in enumerate(questions, 1):
        last = number == len(questions)
        by_drag = bool(given) and wants == questions[number - 2][0] == "point"
        pick = yield Ask(f"Click {what}.", wants, shown, offered if last else None, by_drag=by_drag)
        shown += asking.marks(value_of(pick)) if pick.line else asking.dots(pick.point)
        if not last:
            given.append(value_of(pick))
    return Add((yield from asking.choice(solutions(pick), shown)))


def _tool(number: int, label: str, solve: Callable[..., list[Floats]], *questions: Question) -> Tool:
    return Tool(f"axiom-{number}", label, partial(_align, solve, questions))


_MOVER: Question = ("point", "the point that moves")
_TARGET: Question = ("line", "the line that it lands on")
_PIVOT: Question = ("point", "the point that the fold passes through")
_RAIL: Question = ("line", "the line that the fold is perpendicular to")

AXIOMS = (
    _tool(
        1,
        "Fold through two points",
        axioms.through_points,
        ("point", "a point that the fold passes through"),
        ("point", "a second point that it passes through"),
    ),
    _tool(2, "Fold point to point", axioms.point_to_point, _MOVER, ("point", "the point that it lands on")),
    _tool(3, "Fold line to line", axioms.line_to_line, ("line", "the line that moves"), _TARGET),
    _tool(4, "Fold through a point, across a line", axioms.perpendicular_through, _PIVOT, _RAIL),
    _tool(5, "Fold point to line, through a point", axioms.point_to_line_through, _MOVER, _TARGET, _PIVOT),
    _tool(
        6,
        "Fold two points to two lines",
        axioms.points_to_lines,
        ("point", "the first point that moves"),
        _TARGET,
        ("point", "the second point that moves"),
        ("line", "the line that the second point lands on"),
    ),
    _tool(7, "Fold point to line, across a line", axioms.point_to_line_perpendicular, _MOVER, _TARGET, _RAIL),
)
