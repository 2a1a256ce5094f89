"""Whether each inner vertex can fold flat, taken on its own.

The theorems of Kawasaki and Maekawa, and the big-little-big lemma for runs of equal sectors, applied again
after each run is folded away. Together they decide a single vertex exactly. They
don't decide whether the layers of the whole sheet collide.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from creaselab_mesh.arrays import Bools, Floats, Ints
from creaselab_mesh.indexing import following_corners
from creaselab_mesh.pattern import Pattern
from creaselab_mesh.wording import counted

# Files round their coordinates, some to four decimals. So a vertex may be off by this share of the sheet's
# size, which turns a short crease more than a long one.
POSITION_NOISE = 5e-5
# Radians: the least and the most by which the sectors of a vertex are allowed to be off.
LEAST_SLACK, MOST_SLACK = math.radians(0.05), math.radians(1)
# Radians. A crease this near 180 degrees folds flat.
BENT, FEWEST_BENDS = "The crease bends", 4
NEARLY_FLAT = math.radians(0.5)
# More than a full turn, so that one number sorts by vertex and then by direction.
SORTING_STRIDE = 8.0
USED_UP_WORDING = (
    "No choice for the free hinges works here. The smallest angles need as many mountains as valleys beside "
    "them (the big-little-big rule), and then there can't be two more of one kind (Maekawa's theorem)."
)


@dataclass(frozen=True)
class Violation:
    """A reason why the paper can't fold flat at a vertex."""

    vertex: int
    position: tuple[float, float]
    """In the pattern's coordinates."""
    rule: str
    """One of "odd-degree", "kawasaki", "maekawa" and "big-little-big"."""
    message: str
    """The fault and its figures, in plain words."""


@dataclass(frozen=True, eq=False)
class Fans:
    """The creases round some vertices, counterclockwise, one vertex after another."""

    vertices: Ints
    """(n,) each crease's vertex."""
    signs: Ints
    """(n,) 1 for a valley, -1 for a mountain, 0 for a crease that may be either."""
    sectors: Floats
    """(n,) radians from each crease to the next."""
    slack: Floats
    """(V,) radians by which rounding may have changed the sectors at each vertex of the pattern."""

    @cached_property
    def starts(self) -> Ints:
        """(m + 1,) where each fan begins."""
        if not len(self.vertices):
            return np.zeros(1, np.intp)
        changes = np.flatnonzero(self.vertices[1:] != self.vertices[:-1]) + 1
        return np.concatenate([[0], changes, [len(self.vertices)]])

    def only(self, kept: Bools) -> Fans:
        rows = np.flatnonzero(kept)
        return Fans(self.vertices[rows], self.signs[rows], self.sectors[rows], self.slack)


Fault = tuple[int, str, str]


def violations(pattern: Pattern) -> tuple[Violation, ...]:
    """Every fault, by vertex. A free hinge may be a mountain or a valley, whichever suits the vertex."""
    fans = fans_of(pattern, classify_vertices(pattern)[0])
    faults = list(counting_faults(fans))
    sound = np.ones(len(pattern.vertices), bool)
    sound[[vertex for vertex, _, _ in faults]] = False
    faults += crimping_faults(fans.only(sound[fans.vertices]))
    faults.sort()
    positions = pattern.vertices[[vertex for vertex, _, _ in faults]].tolist()
    return tuple(
        Violation(vertex, (x, y), rule, message)
        for (vertex, rule, message), (x, y) in zip(faults, positions, strict=True)
    )


def classify_vertices(pattern: Pattern) -> tuple[Bools, Bools]:
    """(V,) the creased inner vertices that are asked to fold flat, and those with a partial fold."""
    letters = pattern.assignments

    def touched(edges: Bools) -> Bools:
        marks = np.zeros(len(pattern.vertices), bool)
        marks[pattern.edges.compress(edges, axis=0).ravel()] = True
        return marks

    folded = (letters == "M") | (letters == "V")
    inner = touched(folded | (letters == "U")) & ~touched((letters == "B") | (letters == "C"))
    partial = touched(folded & (np.abs(pattern.angles) < math.pi - NEARLY_FLAT))
    return inner & ~partial, inner & partial


def fans_of(pattern: Pattern, chosen: Bools) -> Fans:
    letters, ends, (x, y) = pattern.assignments, pattern.edges.ravel(), pattern.vertices.T
    signs = (letters == "V").view(np.int8) - (letters == "M").view(np.int8)
    sides = np.flatnonzero(np.repeat((signs != 0) | (letters == "U"), 2) & chosen[ends])
    tails, heads = ends[sides], ends[sides ^ 1]
    across, up = x[heads] - x[tails], y[heads] - y[tails]
    directions = np.arctan2(up, across)
    noise = POSITION_NOISE * max(np.ptp(x), np.ptp(y)) / np.sqrt(across * across + up * up)
    slack = np.bincount(tails, noise, len(x)).clip(LEAST_SLACK, MOST_SLACK)
    order = np.argsort(tails * SORTING_STRIDE + directions)
    fans = Fans(tails[order], signs[sides[order] >> 1], directions[order], slack)
    sectors = fans.sectors[following_corners(fans.starts)] - fans.sectors
    sectors[fans.starts[1:] - 1] += math.tau
    return Fans(fans.vertices, fans.signs, sectors, slack)


def counting_faults(fans: Fans) -> Iterator[Fault]:
    """An odd number of creases, Kawasaki's theorem and Maekawa's."""
    firsts, degrees = fans.starts[:-1], np.diff(fans.starts)
    vertices, odd = fans.vertices[firsts], degrees % 2 == 1
    for vertex, degree in zip(vertices[odd].tolist(), degrees[odd].tolist(), strict=True):
        yield vertex, "odd-degree", odd_wording(degree)

    alternate = fans.sectors.copy()
    alternate[::2] = 0
    misses = np.abs(np.add.reduceat(alternate, firsts) - math.pi)
    bent = ~odd & (misses > fans.slack[vertices])
    for vertex, degree, miss in zip(
        *(part[bent].tolist() for part in (vertices, degrees, misses)), strict=True
    ):
        yield vertex, "kawasaki", kawasaki_wording(degree, round(math.degrees(miss), 2))

    *figures, uneven = tallies(fans)
    for vertex, *counts in np.column_stack(figures)[uneven & ~odd].tolist():
        yield vertex, "maekawa", maekawa_wording(*counts)


def crimping_faults(fans: Fans) -> Iterator[Fault]:
    """Folds away, round after round, each run of equal sectors that lies between two larger ones.

    The run's creases must be half mountains and half valleys. If they are odd in number, one is left over,
    and it is of the kind that there was more of.
    """
    first_round = True
    while len(fans.vertices):
        opening, closing, members, runs = smallest_runs(fans)
        counts = np.bincount(runs, minlength=len(opening))
        valleys, mountains = (
            np.bincount(runs[fans.signs[members] == s], minlength=len(counts)) for s in (1, -1)
        )
        free, lead, spare = counts - valleys - mountains, valleys - mountains, counts % 2
        failed = np.flatnonzero(np.abs(lead) > free + spare)
        vertices = fans.vertices[opening]
        for run in failed[np.unique(vertices[failed], return_index=True)[1]].tolist():
            figures = int(counts[run]), int(mountains[run]), int(valleys[run])
            sector = round(math.degrees(fans.sectors[opening[run]]), 2)
            yield int(vertices[run]), "big-little-big", crimp_wording(*figures, sector, first_round)

        going_on = np.zeros(len(fans.slack), bool)
        going_on[vertices] = True
        going_on[vertices[failed]] = False
        signs, sectors, kept = fans.signs.copy(), fans.sectors.copy(), going_on[fans.vertices]
        kept[members] = False
        left = spare == 1
        kept[closing[left]] = going_on[vertices[left]]
        signs[closing[left]] = ((np.abs(lead - 1) <= free).astype(int) - (np.abs(lead + 1) <= free))[left]
        # Where no crease is left, the sectors on both sides become one, less the part that is tucked in.
        gains = np.zeros(len(sectors))
        gains[closing[~left]] = (fans.sectors[closing] - fans.sectors[opening])[~left]
        rows = np.flatnonzero(kept)
        fans = with_gains(Fans(fans.vertices, signs, sectors, fans.slack), rows, gains, going_on)
        # The free hinges that could have met Maekawa's theorem may have been used up.
        vertices, _, _, _, uneven = tallies(fans)
        yield from ((vertex, "big-little-big", USED_UP_WORDING) for vertex in vertices[uneven].tolist())
        degrees = np.diff(fans.starts)
        fans = fans.only(np.repeat(~uneven & (degrees > 2), degrees))
        first_round = False


def smallest_runs(fans: Fans) -> tuple[Ints, Ints, Ints, Ints]:
    """Each run's first and last crease; then all the runs' creases, and the run of each."""
    following = following_corners(fans.starts)
    steps, slack = fans.sectors[following] - fans.sectors, fans.slack[fans.vertices]
    # What one sector gains by rounding, its neighbour loses.
    changes = np.flatnonzero(np.abs(steps) > 2 * slack)
    vertices = fans.vertices[changes]
    bounds = Fans(vertices, changes, steps[changes], fans.slack).starts
    later = changes[following_corners(bounds)]
    smallest = (steps[changes] < 0) & (steps[later] > 0)
    opening, closing = following[changes[smallest]], following[later[smallest]]
    members, runs = [closing], [np.arange(len(opening))]
    crease, run = opening, runs[0]
    while len(run):
        members.append(crease)
        runs.append(run)
        crease = following[crease]
        unfinished = crease != closing[run]
        crease, run = crease[unfinished], run[unfinished]
    return opening, closing, np.concatenate(members), np.concatenate(runs)


def with_gains(fans: Fans, rows: Ints, gains: Floats, going_on: Bools) -> Fans:
    """The fans with only these creases, each having taken in the gains of the creases dropped after it."""
    vertices, sectors = fans.vertices[rows], fans.sectors[rows]
    givers = np.flatnonzero((gains != 0) & going_on[fans.vertices])
    if len(rows):
        takers = np.searchsorted(rows, givers) - 1
        wrapped = (takers < 0) | (vertices[takers] != fans.vertices[givers])
        takers[wrapped] = np.searchsorted(vertices, fans.vertices[givers[wrapped]], side="right") - 1
        real = vertices[takers] == fans.vertices[givers]
        sectors += np.bincount(takers[real], gains[givers[real]], len(rows))
    return Fans(vertices, fans.signs[rows], sectors, fans.slack)


def tallies(fans: Fans) -> tuple[Ints, Ints, Ints, Ints, Bools]:
    """Each fan's vertex, its mountains, valleys and free hinges, and whether they can't differ by two."""
    firsts = fans.starts[:-1]
    valleys, mountains = (np.add.reduceat(fans.signs == sign, firsts, dtype=np.intp) for sign in (1, -1))
    free = np.diff(fans.starts) - valleys - mountains
    return fans.vertices[firsts], mountains, valleys, free, np.abs(np.abs(valleys - mountains) - 2) > free


def odd_wording(degree: int) -> str:
    if degree == 1:
        return (
            "A crease stops here, in the middle of the paper. Carry it on to another vertex or to the edge."
        )
    return (
        f"{degree} creases meet here. Each one turns the paper over, so to come round to the same side "
        "a flat vertex needs an even number. Add a crease or take one away."
    )


def curve_advice(faults: Sequence[Violation]) -> str:
    """Empty unless creases bend as often as a curve does."""
    if sum(fault.message.startswith(BENT) for fault in faults) < FEWEST_BENDS:
        return ""
    return "A curved crease can't fold flat: give it an angle of less than 180 degrees, such as 90."


@lru_cache
def kawasaki_wording(degree: int, miss: float) -> str:
    if degree == 2:
        return (
            f"{BENT} by {in_degrees(miss)} here. With no other crease at the bend, it must run "
            "straight to fold flat (Kawasaki's theorem)."
        )
    return (
        f"Going round this vertex, every other angle adds up to {in_degrees(180 + miss)}, and the rest to "
        f"{in_degrees(180 - miss)}. To fold flat, both must be 180° (Kawasaki's theorem). "
        f"Turn a crease by {in_degrees(miss)}."
    )


@lru_cache
def maekawa_wording(mountains: int, valleys: int, free: int) -> str:
    found = f"{counted(mountains, 'mountain')} and {counted(valleys, 'valley')}"
    flips = (abs(abs(mountains - valleys) - 2) - free) // 2
    hinges = f", and {counted(free, 'free hinge')} can't make up for that" if free else ""
    return (
        f"{found[0].upper()}{found[1:]} meet here{hinges}. To fold flat, there must be exactly two more of "
        f"one kind than of the other (Maekawa's theorem). Flip {counted(flips, 'crease')}."
    )


@lru_cache
def crimp_wording(creases: int, mountains: int, valleys: int, sector: float, first_round: bool) -> str:
    if creases == 2:
        fault = (
            f"an angle of {in_degrees(sector)} lies between two larger ones, and both of its creases are "
            f"{'mountains' if mountains else 'valleys'}. The larger flaps would run into each other, so one "
            "crease must be a mountain and the other a valley"
        )
    else:
        fault = (
            f"{creases - 1} equal angles of {in_degrees(sector)} lie between two larger ones, and their "
            f"{creases} creases include {counted(mountains, 'mountain')} and {counted(valleys, 'valley')}. "
            "The larger flaps would run into each other unless the two numbers "
            f"{'differ by one' if creases % 2 else 'are equal'}"
        )
    opening = "Here" if first_round else "Once the smallest angles here are folded away,"
    return f"{opening} {fault} (the big-little-big rule)."


def in_degrees(angle: float) -> str:
    return f"{angle:g}°"
