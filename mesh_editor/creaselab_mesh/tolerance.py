"""Chooses how far apart two things may be and still be meant to touch.

One file's noise is larger than another's detail, so no constant works. The search starts at rounding
error and climbs only on evidence: a loose end that nearly meets something, or a near miss not much
wider than those already closed.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from creaselab_mesh.arrays import Floats
from creaselab_mesh.contacts import lengths_of
from creaselab_mesh.drawing import Drawing
from creaselab_mesh.errors import InputError
from creaselab_mesh.noding import Network, network_of, node
from creaselab_mesh.straighten import straighten

# Shares of the drawing's longer side.
ROUNDING = 2.0**-24
SLIVER = 1e-5
FINE = 2.0**-12
WIDEST_GAP = 2.0**-8
# Shares of the mean spacing of its lines, which protect a dense drawing.
FINE_OF_SPACING = 1 / 64
WIDEST_GAP_OF_SPACING = 1 / 4
# A near miss up to this many times the tolerance belongs to the same noise.
NOISE_SPREAD = 4.0
# Noise makes this many times more near misses than chance does.
NOISE_EXCESS = 4.0
STEP = 2.0
# Far from the origin, coordinates are coarse. In units of their last place.
ROUNDING_STEPS = 8
SMALLEST_SIZE, LARGEST_COORDINATE = 1e-60, 1e60


@dataclass(frozen=True)
class Scales:
    """The lengths by which a drawing is judged, in its own unit."""

    rounding: float
    """Closer than this is the same place."""
    sliver: float
    """A segment shorter than this was not drawn on purpose."""
    fine: float
    """A near miss closer than this is suspect in any drawing."""
    widest_gap: float
    """No wider gap is closed unless the user asks."""


@dataclass(frozen=True, eq=False)
class Trial:
    """What one tolerance makes of a drawing."""

    tolerance: float
    network: Network
    faults: int
    """Loose ends, and drawn segments that vanished."""
    near_misses: Floats
    """The distance from each vertex to the nearest other vertex or edge, where that is small."""
    loose_gaps: Floats
    """The near misses of loose ends, which fall short of something or overshoot it."""


def scales_of(segments: Floats) -> Scales:
    points = segments.reshape(-1, 2)
    largest = float(np.abs(points).max())
    if largest > LARGEST_COORDINATE:
        raise InputError(f"a coordinate is as large as {largest:.3g}; the limit is {LARGEST_COORDINATE:g}")
    extent = np.ptp(points, axis=0)
    size, length = float(extent.max()), float(lengths_of(segments[:, 1] - segments[:, 0]).sum())
    if min(size, length) < SMALLEST_SIZE:
        raise InputError("the lines have no length")
    rounding = max(ROUNDING * size, ROUNDING_STEPS * float(np.spacing(largest)))
    if rounding > WIDEST_GAP * size:
        raise InputError(f"the drawing is too small ({size:.3g}) for its distance from the origin")
    spacing = float(extent.prod()) / length
    return Scales(
        rounding=rounding,
        sliver=SLIVER * size,
        fine=min(FINE * size, FINE_OF_SPACING * spacing),
        widest_gap=max(min(WIDEST_GAP * size, WIDEST_GAP_OF_SPACING * spacing), rounding),
    )


def join_lines(drawing: Drawing, scales: Scales, tolerance: float | None) -> tuple[Network, float]:
    """The drawing split where its lines meet, and the tolerance that was used."""
    start = network_of(drawing)
    if tolerance is None:
        trial = without_rungs(drawing, start, scales, search(drawing, start, scales))
    else:
        trial = attempt(drawing, start, scales, max(tolerance, scales.rounding))
    network, tolerance = trial.network, trial.tolerance
    if tolerance > scales.rounding and len(network.pieces):
        straight = straighten(network, drawing, tolerance, scales.rounding)
        if not np.array_equal(straight.points, network.points):
            network, _ = node(straight, max(tolerance / STEP, scales.rounding), 0)
    return network, tolerance


def search(drawing: Drawing, start: Network, scales: Scales) -> Trial:
    best = latest = attempt(drawing, start, scales, scales.rounding)
    # Half the gaps at a time, so that the number of trials stays small.
    while len(latest.loose_gaps) and latest.tolerance < scales.widest_gap:
        wanted = max(float(np.median(latest.loose_gaps)), latest.tolerance)
        latest = attempt(drawing, start, scales, min(STEP * wanted, scales.widest_gap))
        best = latest if latest.faults < best.faults else best

    # Noise also leaves tiny edges and slivers where no end is loose. Try to close all, and then fewer.
    ceiling, known = scales.widest_gap, best.tolerance if best.tolerance > scales.rounding else 0
    while True:
        noise = min(max(scales.fine, NOISE_SPREAD * best.tolerance), ceiling)
        if not stands_out(best.near_misses, noise, scales.widest_gap):
            noise = min(noise, max(min(scales.sliver, scales.fine), NOISE_SPREAD * known))
        misses = best.near_misses[best.near_misses <= noise]
        tolerance = min(STEP * max(float(misses.max(initial=0)), best.tolerance), ceiling)
        if not len(misses) or tolerance <= best.tolerance:
            return best
        latest = attempt(drawing, start, scales, tolerance)
        if latest.faults <= best.faults:
            best = latest
        else:
            ceiling = tolerance / STEP


def without_rungs(drawing: Drawing, start: Network, scales: Scales, trial: Trial) -> Trial:
    """Closes the flat creases that are hardly longer than the noise, as where rulings run into a cusp.

    Other short lines are detail, but a flat crease only says where the paper may bend.
    """
    flat = drawing.assignments == "F"
    lengths = lengths_of(drawing.segments[:, 1] - drawing.segments[:, 0])
    reach = min(STEP * trial.tolerance, scales.widest_gap)
    kept = np.unique(trial.network.sources)
    rungs = kept[flat[kept] & (lengths[kept] < reach)]
    if trial.tolerance <= scales.rounding or not len(rungs):
        return trial
    wider = attempt(drawing, start, scales, max((float(lengths[rungs].max()) + reach) / 2, trial.tolerance))
    lost = np.setdiff1d(kept, wider.network.sources)
    loose_before, loose_after = ((each.network.degrees == 1).sum() for each in (trial, wider))
    return wider if len(lost) and flat[lost].all() and loose_after <= loose_before else trial


def stands_out(misses: Floats, noise: float, widest: float) -> bool:
    """Whether misses crowd below `noise`. Exact lines at odd angles miss by every distance alike."""
    expected = noise / widest
    return bool((misses <= noise).sum() >= len(misses) * min(NOISE_EXCESS * expected, (1 + expected) / 2))


def attempt(drawing: Drawing, start: Network, scales: Scales, tolerance: float) -> Trial:
    network, contacts = node(start, tolerance, scales.widest_gap)
    drawn_lengths = lengths_of(drawing.segments[:, 1] - drawing.segments[:, 0])
    vanished = drawn_lengths > scales.sliver
    vanished[network.sources] = False
    clearances = np.full(len(network.points), np.inf)
    np.minimum.at(clearances, contacts.vertices, contacts.distances)
    np.minimum.at(clearances, network.edges.ravel(), np.repeat(network.lengths, 2))
    loose, near = network.degrees == 1, clearances <= scales.widest_gap
    faults = int(loose.sum() + vanished.sum())
    # The two ends of a short segment are close on purpose.
    detail = np.full(len(network.points), np.inf)
    surviving = drawn_lengths[network.sources[network.opens_chain]]
    np.minimum.at(
        detail,
        network.chain_ends.ravel(),
        np.repeat(np.where(surviving > scales.sliver, surviving, np.inf), 2),
    )
    missed = near & (STEP * clearances < detail)
    return Trial(tolerance, network, faults, clearances[missed], clearances[near & loose])
