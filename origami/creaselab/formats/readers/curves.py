"""Turns curves into polylines of even steps that still meet whatever the curves met.

Every curve is a chain of cubic Bézier pieces. It is first traced finely. Where the trace meets another
line it is pinned, and each span between pins is then divided into the fewest equal steps that follow it.
"""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np
import shapely

from creaselab.formats.readers.limits import MAX_SEGMENTS
from creaselab_mesh.arrays import Bools, Floats, Ints
from creaselab_mesh.contacts import cross, lengths_of
from creaselab_mesh.errors import InputError
from creaselab_mesh.indexing import members_of

CHORD_ERROR = 5e-4
"""How far a polyline may stray from its curve, as a share of the drawing's size."""
TRACE_ERROR = 1e-5
"""The same for the fine trace. Lines that come this close to a curve are taken to touch it."""
REACH = 2e-3
"""A line that comes within this share of the drawing's size gets a vertex on the curve to meet."""
MAX_TURN = math.radians(24)
"""The mean turn of a step, which keeps small circles round."""
CORNER = math.radians(3)
"""Pieces that join with a larger kink than this keep their common point."""

_MAX_NEAR_PAIRS = 4_000_000
_ARC_PIECE = math.pi / 6  # A cubic follows this much of a circle to 4e-7 of its radius.

Point = tuple[float, float]


def arc_pieces(centre: Point, first_axis: Point, second_axis: Point, start: float, sweep: float) -> Floats:
    """(n, 4, 2) cubics along centre + first_axis cos t + second_axis sin t, from t = start."""
    count = max(1, math.ceil(round(abs(sweep) / _ARC_PIECE, 6)))
    turns = np.exp(1j * (start + sweep * np.arange(count + 1) / count))
    handle = 4j / 3 * math.tan(sweep / count / 4)
    unit = np.stack([turns[:-1], turns[:-1] * (1 + handle), turns[1:] * (1 - handle), turns[1:]], axis=1)
    pieces: Floats = unit.real[..., None] * first_axis + unit.imag[..., None] * second_axis + centre
    return pieces


def piece_bounds(pieces: Floats) -> Floats:
    """(n, 2, 2) the lower and upper corners of each cubic, to a few parts in a thousand."""
    low, high = pieces[:, 0], pieces[:, 0]
    for t in np.linspace(0, 1, 17)[1:]:
        points = _evaluate(pieces, np.full(len(pieces), t))
        low, high = np.minimum(low, points), np.maximum(high, points)
    return np.stack([low, high], axis=1)


def flatten_curves(pieces: Floats, owners: Ints, lines: Floats) -> tuple[Floats, Ints]:
    """Segments (k, 2, 2) along the cubics (n, 4, 2), and the owner of each.

    Pieces that follow each other smoothly and have one owner are one curve. `lines` (m, 2, 2) are the
    drawing's straight segments.
    """
    drawn = np.ptp(pieces, axis=1).any(axis=1)
    pieces, owners = pieces[drawn], owners[drawn]
    if not len(pieces):
        return np.empty((0, 2, 2)), owners
    corners = np.concatenate([piece_bounds(pieces), lines]).reshape(-1, 2)
    size = float(np.ptp(corners, axis=0).max()) or float(np.ptp(pieces, axis=1).max())
    trace = _trace(pieces, _curve_starts(pieces, owners, size), size)
    pins = _merge_pins(trace, _find_pins(trace, lines, size), size)
    spans = np.flatnonzero(pins.curves[1:] == pins.curves[:-1])
    counts = _step_counts(trace, pins.stations[spans], pins.stations[spans + 1], size)

    span, step = members_of(counts + 1)
    first, last = pins.stations[spans][span], pins.stations[spans + 1][span]
    parameters = np.interp(first + (last - first) * step / counts[span], trace.stations, trace.parameters)
    piece = np.clip(parameters.astype(np.intp), 0, len(pieces) - 1)
    points = _evaluate(pieces[piece], parameters - piece)
    points[step == 0], points[step == counts[span]] = pins.points[spans], pins.points[spans + 1]
    starts = np.flatnonzero(step < counts[span])
    return np.stack([points[starts], points[starts + 1]], axis=1), owners[piece[starts]]


@dataclass(frozen=True)
class _Trace:
    """Fine polylines of all curves, end to end."""

    points: Floats
    curves: Ints
    parameters: Floats
    """The number of the piece plus the parameter within it."""
    stations: Floats
    """Arc length, with a jump between curves so that one increasing array serves them all."""
    ends: Bools


@dataclass(frozen=True)
class _Pins:
    """Points that the polylines must pass through."""

    points: Floats
    curves: Ints
    stations: Floats


def _evaluate(pieces: Floats, t: Floats) -> Floats:
    weights = np.stack([(1 - t) ** 3, 3 * t * (1 - t) ** 2, 3 * t**2 * (1 - t), t**3], axis=1)
    points: Floats = np.einsum("nk,nkd->nd", weights, pieces)
    return points


def _turns(a: Floats, b: Floats) -> Floats:
    turns: Floats = np.abs(np.arctan2(cross(a, b), (a * b).sum(axis=1)))
    return turns


def _nearest(points: Floats, segments: Floats) -> Floats:
    """The point of each segment that is nearest to its point."""
    along = segments[:, 1] - segments[:, 0]
    square = (along**2).sum(axis=1)
    share = np.clip(((points - segments[:, 0]) * along).sum(axis=1), 0, square) / np.where(square, square, 1)
    nearest: Floats = segments[:, 0] + share[:, None] * along
    return nearest


def _curve_starts(pieces: Floats, owners: Ints, size: float) -> Bools:
    def leaving(controls: Floats) -> Floats:
        handles = controls[:, 1:] - controls[:, :1]
        first: Ints = (lengths_of(handles) > TRACE_ERROR * size).argmax(axis=1)
        return handles[np.arange(len(handles)), first]

    apart = (pieces[1:, 0] != pieces[:-1, 3]).any(axis=1) | (owners[1:] != owners[:-1])
    kinked = _turns(-leaving(pieces[:-1, ::-1]), leaving(pieces[1:])) > CORNER
    return np.concatenate([[True], apart | kinked])


def _trace(pieces: Floats, starts: Bools, size: float) -> _Trace:
    # Wang's bound: n equal steps of the parameter stray by at most 3/4 of the second difference over n².
    bend = lengths_of(np.diff(pieces, n=2, axis=1)).max(axis=1)
    counts = np.maximum(np.ceil(np.sqrt(0.75 * bend / (TRACE_ERROR * size))), 2).astype(np.intp)
    if counts.sum() > 2 * MAX_SEGMENTS:
        raise InputError(f"tracing the curves takes over {2 * MAX_SEGMENTS:,} points, which is the limit")
    stops = np.append(starts[1:], True)
    piece, step = members_of(counts + stops)
    t = step / counts[piece]
    points = _evaluate(pieces[piece], t)
    first = starts[piece] & (step == 0)
    strides = np.where(first, size, lengths_of(points - np.roll(points, 1, axis=0)))
    return _Trace(points, np.cumsum(starts)[piece] - 1, piece + t, np.cumsum(strides), first | (t == 1))


def _near_pairs(segments: Floats, curved: int, tracks: Ints, reach: float) -> tuple[Ints, Ints]:
    """Each of the first `curved` segments, paired with the segments of later tracks within reach."""
    shapes = np.asarray(shapely.linestrings(segments))
    tree = shapely.STRtree(shapes)
    batch = max(1, _MAX_NEAR_PAIRS // len(segments))  # So that no one answer can exhaust the memory.
    pairs, total = [], 0
    for start in range(0, curved, batch):
        near = tree.query(shapes[start : min(start + batch, curved)], predicate="dwithin", distance=reach)
        near[0] += start
        pairs.append(near[:, tracks[near[0]] < tracks[near[1]]])
        total += pairs[-1].shape[1]
        if total > _MAX_NEAR_PAIRS:
            raise InputError(f"the curves meet other lines at over {_MAX_NEAR_PAIRS:,} places, the limit")
    own, other = np.concatenate(pairs, axis=1)
    return own, other


def _find_pins(trace: _Trace, lines: Floats, size: float) -> _Pins:
    """Where a line or curve ends on a curve, crosses it or touches it. A track is one curve or line."""
    tails = np.flatnonzero(trace.curves[1:] == trace.curves[:-1])
    sides = np.column_stack([tails, tails + 1])
    segments = np.concatenate([trace.points[sides], lines])
    tracks = np.concatenate([trace.curves[tails], trace.curves[-1] + 1 + np.arange(len(lines))])
    ends = np.concatenate([trace.ends[sides], np.ones((len(lines), 2), bool)])
    own, other = _near_pairs(segments, len(tails), tracks, REACH * size)
    order = np.lexsort((own, tracks[other], tracks[own]))
    own, other = own[order], other[order]
    # An encounter is an unbroken stretch along which two tracks stay within reach.
    fresh = np.ones(len(own), bool)
    fresh[1:] = (np.diff(own) > 1) | (np.diff(tracks[own]) != 0) | (np.diff(tracks[other]) != 0)
    encounters = np.cumsum(fresh) - 1

    on_own, on_other = _closest_points(segments[own], segments[other])
    best = _least(encounters, lengths_of(on_own - on_other))
    ended = np.zeros(len(best), bool)
    found = []
    for host, guest in ((own, other), (other, own)):
        for side in (0, 1):
            rows = np.flatnonzero(ends[guest, side])
            gaps = lengths_of(
                _nearest(segments[guest[rows], side], segments[host[rows]]) - segments[guest[rows], side]
            )
            rows, gaps = rows[gaps <= REACH * size], gaps[gaps <= REACH * size]
            rows = rows[_least(encounters[rows], gaps)]
            ended[encounters[rows]] = True
            found.append((host[rows], segments[guest[rows], side]))
    # A curve that leaves another at a tangent stays near it for a while, yet meets it only at its end.
    best = best[~ended]
    found += [(own[best], on_other[best]), (other[best], on_other[best])]
    found.append(_ends_on_own_curve(trace, tails, size))

    hosts, targets = (np.concatenate(column) for column in zip(*found, strict=True))
    hosts, targets = hosts[hosts < len(tails)], targets[hosts < len(tails)]
    feet = _nearest(targets, segments[hosts])
    touching = lengths_of(feet - targets) <= 2 * TRACE_ERROR * size
    stations = trace.stations[tails[hosts]] + lengths_of(feet - segments[hosts, 0])
    # A real gap is left open: closing gaps, and saying so, is part of finding the faces.
    return _Pins(np.where(touching[:, None], targets, feet), tracks[hosts], stations)


def _ends_on_own_curve(trace: _Trace, tails: Ints, size: float) -> tuple[Ints, Floats]:
    """The segments on which a curve ends after looping back like a figure 6, and those ends."""
    hosts, targets = [], []
    segments = np.stack([trace.points[tails], trace.points[tails + 1]], axis=1)
    for tips in np.flatnonzero(trace.ends).reshape(-1, 2).T:
        tip = tips[trace.curves[tails]]
        gaps = lengths_of(_nearest(trace.points[tip], segments) - trace.points[tip])
        away = np.abs(trace.stations[[tails, tails + 1]] - trace.stations[tip]).min(axis=0)
        rows = np.flatnonzero((gaps <= REACH * size) & (away > 2 * REACH * size))
        rows = rows[_least(tip[rows], gaps[rows])]
        hosts.append(rows)
        targets.append(trace.points[tip[rows]])
    return np.concatenate(hosts), np.concatenate(targets)


def _least(groups: Ints, values: Floats) -> Ints:
    """The index of the least value in each group."""
    order = np.lexsort((values, groups))
    return order[np.unique(groups[order], return_index=True)[1]]


def _closest_points(a: Floats, b: Floats) -> tuple[Floats, Floats]:
    """The closest points of each pair of segments."""
    along, across = a[:, 1] - a[:, 0], b[:, 1] - b[:, 0]
    area = cross(along, across)
    reach = np.clip(cross(b[:, 0] - a[:, 0], across) * np.sign(area), 0, np.abs(area))
    on_a = a[:, 0] + (reach / np.where(area, np.abs(area), 1))[:, None] * along
    on_b = _nearest(on_a, b)
    return _nearest(on_b, a), on_b


def _merge_pins(trace: _Trace, pins: _Pins, size: float) -> _Pins:
    """The curves' ends and the pins between them, in order, with one pin kept of any that crowd."""
    tips = trace.stations[trace.ends].reshape(-1, 2)
    clear = np.abs(tips[pins.curves] - pins.stations[:, None]).min(axis=1) > REACH * size
    kept, last = [], -math.inf
    for index in np.flatnonzero(clear)[np.argsort(pins.stations[clear])]:
        if pins.stations[index] - last > REACH * size:
            kept.append(index)
            last = pins.stations[index]
    stations = np.concatenate([tips.ravel(), pins.stations[kept]])
    order = np.argsort(stations, kind="stable")
    return _Pins(
        np.concatenate([trace.points[trace.ends], pins.points[kept]])[order],
        np.concatenate([trace.curves[trace.ends], pins.curves[kept]])[order],
        stations[order],
    )


def _step_counts(trace: _Trace, starts: Floats, stops: Floats, size: float) -> Ints:
    """For each span, a number of equal steps that keeps within `CHORD_ERROR` and `MAX_TURN`."""
    strides = np.diff(trace.points, axis=0)
    turns = np.where(trace.ends, 0, np.pad(_turns(strides[:-1], strides[1:]), 1))
    turned = np.cumsum(turns) - turns / 2
    turn = np.interp(stops, trace.stations, turned) - np.interp(starts, trace.stations, turned)
    lengths = stops - starts
    # No step is made shorter than the reach for roundness alone, but a loop needs three.
    counts = np.minimum(
        np.ceil(turn / MAX_TURN), np.maximum(lengths // (REACH * size), 1 + turn // (math.pi * 2 / 3))
    )
    counts = np.maximum(counts, 1)

    inner = np.flatnonzero(~trace.ends)
    span = np.searchsorted(starts, trace.stations[inner], side="right") - 1
    allowed = (CHORD_ERROR - 4 * TRACE_ERROR) * size
    while len(inner):
        stride = (lengths / counts)[span]
        step = np.minimum(
            (trace.stations[inner] - starts[span]) // np.where(stride, stride, 1), counts[span] - 1
        )
        stations = (starts[span] + step * stride)[:, None] + stride[:, None] * (0, 1)
        chords = np.stack([np.interp(stations, trace.stations, axis) for axis in trace.points.T], axis=2)
        errors = np.zeros(len(starts))
        np.maximum.at(errors, span, lengths_of(_nearest(trace.points[inner], chords) - trace.points[inner]))
        coarse = errors > allowed
        # The error falls with the square of the step. Growing by a little less finds the fewest steps.
        wanted = np.maximum(np.floor(counts * (errors / allowed) ** 0.4), np.ceil(counts * 1.03))
        counts = np.where(coarse, wanted, counts)
        inner, span = inner[coarse[span]], span[coarse[span]]
    whole: Ints = counts.astype(np.intp)
    return whole
