"""Tools that set the work out: the sheet's shape, the symmetry, and the image to trace."""

from __future__ import annotations

import numpy as np

from creaselab_mesh.arrays import Floats
from creaselab_mesh.constructions import regular_polygon
from creaselab_mesh.generators.parameters import Parameter
from creaselab_mesh.plane import box, chain, heading, length, shift
from creaselab_mesh.symmetry import HIGHEST_ORDER, Symmetry
from creaselab_mesh.tools import asking
from creaselab_mesh.tools.asking import aids, dots
from creaselab_mesh.tools.changes import Change, MoveImage, Reshape
from creaselab_mesh.tools.tool import NO_PREVIEW, Ask, Asking, Bench, Pick, Preview, Tool


def _outline(polygon: Floats) -> Preview:
    return Preview(aids=chain(polygon, closed=True))


def _polygon(bench: Bench) -> Asking[Change]:
    corners = [(yield from asking.point("Click the first corner of the new sheet."))]
    while True:
        enough = len(corners) >= 3
        pick = yield Ask(
            "Click the next corner" + (", or the first one or Enter to close the sheet." if enough else "."),
            "point",
            dots(*corners) + Preview(aids=chain(np.array(corners))),
            lambda pick: aids([corners[-1], pick.point], [pick.point, corners[0]]),
            origin=corners[-1],
            by_drag=True,
            optional=enough,
        )
        if pick.last or (enough and length(pick.point - corners[0]) <= pick.radius):
            return Reshape(np.array(corners))
        asking.need_apart(bench, corners[-1], pick.point)
        corners.append(pick.point)


def _regular(bench: Bench) -> Asking[Change]:
    sides: int = bench.options["sides"]
    centre = yield from asking.point(f"Click the centre of the new sheet of {sides} sides.")
    corner = yield from asking.next_point(
        bench, "Click one of its corners.", centre, lambda at: _outline(regular_polygon(sides, centre, at))
    )
    return Reshape(regular_polygon(sides, centre, corner))


def _rectangle(bench: Bench) -> Asking[Change]:
    corner = yield from asking.point("Click, or drag from, a corner of the new sheet.")
    prompt = "Click the opposite corner."
    opposite = yield from asking.next_point(bench, prompt, corner, lambda at: _outline(box(corner, at)))
    return Reshape(box(corner, opposite))


def _mirror_symmetry(bench: Bench) -> Asking[Change]:
    axis = yield from asking.axis(bench, "the line to draw symmetrically about", NO_PREVIEW, aids)
    return Symmetry((float(axis[0, 0]), float(axis[0, 1])), 1, heading(axis[1] - axis[0]))


def _turning_symmetry(bench: Bench) -> Asking[Change]:
    order: int = bench.options["order"]

    def about(centre: Floats, mirror: float | None = None) -> Symmetry:
        return Symmetry((float(centre[0]), float(centre[1])), order, mirror)

    def shown(symmetry: Symmetry) -> Preview:
        return Preview(aids=symmetry.axes(bench.sheet.pattern.size))

    def mirrored(point: Floats) -> Symmetry:
        return about(centre, heading(point - centre))

    prompt = f"Click the centre to repeat everything {order} times round."
    centre = yield from asking.point(prompt, preview=lambda at: shown(about(at)))
    if not bench.options["mirrors"]:
        return about(centre)
    prompt = "Click a point on one of the mirror lines."
    return mirrored((yield from asking.next_point(bench, prompt, centre, lambda at: shown(mirrored(at)))))


def _place_image(bench: Bench) -> Asking[Change]:
    def carried(which: str, shown: Preview, start: Floats) -> Asking[Floats]:
        def offered(pick: Pick) -> Preview:
            return aids([start, pick.point])

        prompt = f"Click where {which} belongs on the sheet."
        return (yield Ask(prompt, "point", shown + dots(start), offered, by_drag=True)).point

    one = (yield Ask("Click, or drag from, a point of the image.", "spot")).point
    one_goes = yield from carried("that point", NO_PREVIEW, one)
    shown = dots(one, one_goes) + aids([one, one_goes])
    prompt = "Click a second point of the image to scale and turn it too, or press Enter to only move it."
    other = yield Ask(prompt, "spot", shown, optional=True)
    if other.last:
        return MoveImage(shift(one_goes - one))
    asking.need_apart(bench, one, other.point)
    other_goes = yield from carried("the second point", shown, other.point)
    asking.need_apart(bench, one_goes, other_goes)
    ratio = complex(*(other_goes - one_goes)) / complex(*(other.point - one))
    linear = np.array([[ratio.real, -ratio.imag], [ratio.imag, ratio.real]])
    return MoveImage(np.column_stack([linear, one_goes - linear @ one]))


_SIDES = Parameter("sides", "sides of the sheet", 6, 3, 256, ("N",))
_ORDER = Parameter("order", "times round the centre", 4, 2, HIGHEST_ORDER, ("N",))
_MIRRORS = Parameter("mirrors", "as many mirror lines too", False)

POLYGON_SHEET = Tool("polygon-sheet", "Polygon sheet", _polygon, once=True)
REGULAR_SHEET = Tool("regular-sheet", "Regular sheet", _regular, (_SIDES,), once=True)
RECTANGLE_SHEET = Tool("rectangle-sheet", "Rectangular sheet", _rectangle, once=True)
MIRROR_SYMMETRY = Tool("symmetry-line", "Mirror in a line", _mirror_symmetry, once=True)
TURNING_SYMMETRY = Tool(
    "symmetry-point", "Turn about a point", _turning_symmetry, (_ORDER, _MIRRORS), once=True
)
PLACE_IMAGE = Tool("place-image", "Place the image", _place_image, once=True)
