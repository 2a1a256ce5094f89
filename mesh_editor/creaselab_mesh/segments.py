"""Whole-array geometry of line segments, which are arrays (n, 2, 2) of both ends."""

from __future__ import annotations

import numpy as np

from creaselab_mesh.arrays import Floats
from creaselab_mesh.contacts import cross

# The sine of the largest angle between lines that count as parallel.
PARALLEL = 1e-6
# A crossing may miss a segment by this share of its length.
OVERSHOOT = 1e-9


def clipped(segments: Floats, low: Floats, high: Floats) -> Floats:
    """The part of each segment inside a box; one that misses it has no length. Ends inside stay exact."""
    starts, spans = segments[:, 0], segments[:, 1] - segments[:, 0]
    level = spans == 0
    with np.errstate(over="ignore"):
        to_low, to_high = ((bound - starts) / np.where(level, 1, spans) for bound in (low, high))
    enter = np.where(level, 0, np.minimum(to_low, to_high)).max(axis=1).clip(0, 1)[:, None]
    leave = np.where(level, 1, np.maximum(to_low, to_high)).min(axis=1).clip(0, 1)[:, None]
    missed = (enter >= leave) | (level & ((starts < low) | (starts > high))).any(axis=1, keepdims=True)
    first = starts + enter * spans
    last = np.where(leave == 1, segments[:, 1], starts + leave * spans)
    return np.stack([first, np.where(missed, first, last)], axis=1)


def nearest_points(segments: Floats, point: Floats) -> Floats:
    """(n, 2) the point of each segment that is nearest to `point`."""
    starts, spans = segments[:, 0], segments[:, 1] - segments[:, 0]
    squares = (spans * spans).sum(axis=1)
    shares = ((point - starts) * spans).sum(axis=1) / np.where(squares > 0, squares, 1)
    feet: Floats = starts + shares.clip(0, 1)[:, None] * spans
    return feet


def crossing_points(these: Floats, those: Floats) -> Floats:
    """(m, 2) every point where one of `these` meets one of `those`. Each lies exactly on the first."""
    starts, spans = these[:, None, 0], these[:, None, 1] - these[:, None, 0]
    offsets, others = those[None, :, 0] - starts, those[None, :, 1] - those[None, :, 0]
    sines = cross(spans, others)
    askew = sines**2 > PARALLEL**2 * (spans**2).sum(axis=2) * (others**2).sum(axis=2)
    here, there = (cross(offsets, span) / np.where(askew, sines, 1) for span in (others, spans))
    meeting = askew & (np.maximum(np.abs(here - 0.5), np.abs(there - 0.5)) <= 0.5 + OVERSHOOT)
    points: Floats = (starts + here[..., None] * spans)[meeting]
    return points
