"""The outlines of DXF entities, as straight lines and cubic pieces seen from above."""

from __future__ import annotations

import cmath
import math
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from ezdxf.entities import factory
from ezdxf.lldxf.const import DXFError
from ezdxf.lldxf.extendedtags import ExtendedTags
from ezdxf.lldxf.tagger import tag_compiler
from ezdxf.math import OCS, ConstructionEllipse

from creaselab.formats.readers.curves import arc_pieces
from creaselab.formats.readers.dxf.records import Record
from creaselab.formats.readers.limits import MAX_SPLINE_POINTS, check_count
from creaselab_mesh.arrays import Floats
from creaselab_mesh.errors import InputError

SHAPES = frozenset({"LINE", "LWPOLYLINE", "POLYLINE", "ARC", "CIRCLE", "ELLIPSE", "SPLINE"})
NO_LINES, NO_PIECES = np.empty((0, 2, 2)), np.empty((0, 4, 2))
# Flags of a POLYLINE, and of its vertices.
CLOSED, IN_SPACE, MESH = 1, 8, 16 | 64
_SPLINE_FRAME = 16
_STRAIGHT_BULGE = 1e-7
_PIECES_OF_A_SPAN = 8
_LEVEL = 1e-2  # A slope that changes no length by over 0.005%.


class Outline(NamedTuple):
    lines: Floats = NO_LINES
    pieces: Floats = NO_PIECES


@contextmanager
def blamed_on(record: Record) -> Iterator[None]:
    """ezdxf raises many kinds of error for an entity whose numbers make no sense."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{record.place}, {record.kind}: {error}") from None
    except (DXFError, ArithmeticError, LookupError, ValueError, TypeError, AssertionError):
        raise InputError(f"{record.place}: this {record.kind} is incomplete or impossible") from None


def load_entity(record: Record) -> Any:
    # The compiler looks one tag ahead of every point.
    return factory.load(ExtendedTags(list(tag_compiler(iter([*record.tags, record.tags[0]])))[:-1]))


def outline_of(record: Record, vertices: list[Record]) -> Outline:
    """Of one of `SHAPES`. `vertices` are those that follow a POLYLINE."""
    if record.kind == "LINE":
        values = {tag.code: tag.value for tag in record.tags}
        return Outline(np.array([values[code] for code in (10, 20, 11, 21)], float).reshape(1, 2, 2))
    if record.kind == "SPLINE":
        return _spline(record)
    if record.kind == "POLYLINE":
        drawn = (vertex for vertex in vertices if not vertex.value(70, 0) & _SPLINE_FRAME)
        corners = [(vertex.value(10), vertex.value(20), vertex.value(42, 0.0)) for vertex in drawn]
        return _polyline(record, corners)
    entity = load_entity(record)
    if record.kind == "LWPOLYLINE":
        return _polyline(record, entity.get_points("xyb"))
    if record.kind == "ELLIPSE":
        ellipse = entity.construction_tool()
    else:
        arc = entity.dxf
        angles = (arc.start_angle, arc.end_angle) if record.kind == "ARC" else (0, 360)
        if not arc.radius:
            return Outline()
        ellipse = ConstructionEllipse.from_arc(arc.center, abs(arc.radius), arc.extrusion, *angles)
    centre, major, minor = (
        (axis.x, axis.y) for axis in (ellipse.center, ellipse.major_axis, ellipse.minor_axis)
    )
    return Outline(pieces=arc_pieces(centre, major, minor, ellipse.start_param, ellipse.param_span))


def is_tilted(record: Record, vertices: list[Record]) -> bool:
    """Whether a shape rises from the level, so that it is longer than it looks from above."""
    if record.kind == "LINE":
        values = {tag.code: tag.value for tag in record.tags}
        points = [[values.get(code + end, 0.0) for code in (10, 20, 30)] for end in (0, 1)]
    elif record.kind == "POLYLINE" and record.value(70, 0) & IN_SPACE:
        points = [[vertex.value(code, 0.0) for code in (10, 20, 30)] for vertex in vertices]
    elif record.kind == "SPLINE":
        axes = ([value for code, value in record.tags if code - axis in (0, 1)] for axis in (10, 20, 30))
        points = [list(point) for point in zip(*axes, strict=False)]
    else:
        lean = math.hypot(record.value(210, 0.0), record.value(220, 0.0))
        return bool(lean > _LEVEL * abs(record.value(230, 1.0)))
    *across, height = [max(axis) - min(axis) for axis in zip(*points, strict=True)] or [0.0]
    return bool(height > _LEVEL * math.hypot(*across))


def _polyline(record: Record, corners: list[tuple[float, float, float]]) -> Outline:
    """`corners` are x, y, and the bulge of the next side: the tangent of a quarter of its turn."""
    flags = record.value(70, 0)
    lines, pieces = [], [NO_PIECES]
    for (x, y, bulge), (next_x, next_y, _) in pairwise(corners + corners[:1] if flags & CLOSED else corners):
        start, end = complex(x, y), complex(next_x, next_y)
        if start == end:
            continue
        if abs(bulge) < _STRAIGHT_BULGE:
            lines.append((x, y, next_x, next_y))
            continue
        centre = (start + end) / 2 + 1j * (end - start) * (1 / bulge - bulge) / 4
        radius, first = cmath.polar(start - centre)
        arc = arc_pieces((centre.real, centre.imag), (radius, 0), (0, radius), first, 4 * math.atan(bulge))
        arc[0, 0], arc[-1, 3] = (x, y), (next_x, next_y)
        pieces.append(arc)
    outline = Outline(np.array(lines, float).reshape(-1, 2, 2), np.concatenate(pieces))
    normal = (record.value(210, 0.0), record.value(220, 0.0), record.value(230, 1.0))
    if normal == (0, 0, 1) or not any(normal) or flags & IN_SPACE:
        return outline
    # A mirrored polyline is saved in a plane that faces away.
    plane = OCS(normal)
    axes = np.array([plane.ux.xyz, plane.uy.xyz, plane.uz.xyz])[:, :2]
    return Outline(*(part @ axes[:2] + record.value(38, record.value(30, 0.0)) * axes[2] for part in outline))


def _spline(record: Record) -> Outline:
    check_count(sum(tag.code in (10, 11) for tag in record.tags), MAX_SPLINE_POINTS, "points in one spline")
    spline = load_entity(record).construction_tool()
    if spline.degree <= 3 and spline.is_clamped and len(set(spline.weights())) <= 1:
        if spline.degree == 1:
            points = np.array([(point.x, point.y) for point in spline.control_points])
            return Outline(np.stack([points[:-1], points[1:]], axis=1))
        if not spline.is_rational:
            pieces = np.array([[(p.x, p.y) for p in piece] for piece in spline.bezier_decomposition()])
            if spline.degree == 2:
                pieces = np.array([[3, 0, 0], [1, 2, 0], [0, 2, 1], [0, 0, 3]]) / 3 @ pieces
            return Outline(pieces=pieces)
    return Outline(pieces=_fitted_pieces(spline))


def _fitted_pieces(spline: Any) -> Floats:
    """Cubics through four points each of a spline that is no chain of cubics itself."""
    from scipy.interpolate import BSpline  # ezdxf's evaluation assumes that the knots are clamped.

    knots, degree = np.array(spline.knots()), spline.degree
    weights = np.array(spline.weights() or [1.0] * spline.count)
    weighted = np.array([(point.x, point.y, 1.0) for point in spline.control_points]) * weights[:, None]
    spans = np.unique(knots[degree : len(knots) - degree])
    steps = 3 * _PIECES_OF_A_SPAN
    samples = np.interp(np.arange(steps * (len(spans) - 1) + 1) / steps, np.arange(len(spans)), spans)
    values = BSpline(knots, weighted, degree)(samples)
    points = values[:, :2] / values[:, 2:]
    thirds = np.stack([points[:-1:3], points[1::3], points[2::3], points[3::3]], axis=1)
    pieces: Floats = np.array([[6, 0, 0, 0], [-5, 18, -9, 2], [2, -9, 18, -5], [0, 0, 0, 6]]) / 6 @ thirds
    return pieces
