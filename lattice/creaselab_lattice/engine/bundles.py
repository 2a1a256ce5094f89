"""Regroups a sheet's elements for motion, so that a step fetches each vertex half as often.

A rotational spring takes the linear spring along it, and the membrane on its left. Several that have the same
membrane share its stiffness. The energy is unchanged, and whatever does not fit stays in its own table.
"""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from creaselab_kernels._topology import find_pairs
from creaselab_lattice.terms.term import QUAD, Term
from creaselab_mesh.arrays import Bools, Floats, Ints

BUNDLE = "Bundle"
PARTS = ("VertexArmSpring", "LinearSpring", "Membrane")
TURNING_ROUNDS = 2
RUN = 8
"""Rows whose fields lie together on the device, as `Source::field` reads them."""


def bundled(terms: list[Term], angle_numbers: list[Ints]) -> tuple[list[Term], list[Ints]]:
    """One term for each table, and where their angles stand in the states, before and after."""
    tables = {term.kernel: term for term in terms}
    numbers = dict(zip(tables, angle_numbers, strict=True))
    hinges, springs, triangles = (tables[kernel] for kernel in PARTS)
    if not all(len(term.stencil) for term in (hinges, springs, triangles)):
        return terms, angle_numbers

    along = find_pairs(np.sort(springs.stencil), np.sort(hinges.stencil[:, :2]))
    sides = sides_beside(hinges.stencil, triangles.stencil)
    # Where two hinges lie along one spring, one of them takes it.
    takers = np.full(len(springs.stencil) + 1, -1)
    takers[along] = np.arange(len(along))
    fits = (along >= 0) & (takers[along] == np.arange(len(along))) & (sides >= 0).all(axis=1)
    chosen, along, sides = np.flatnonzero(fits), along[fits], sides[fits]
    turned = turned_round(sides // 3, len(triangles.stencil))
    side = np.where(turned, sides[:, 1], sides[:, 0])

    stencil = hinges.stencil[chosen].astype(np.int32)
    stencil[turned] = stencil[turned][:, [1, 0, 3, 2]]
    fields = [
        *hinge_fields(hinges, chosen, turned),
        *spring_fields(springs, along),
        *triangle_fields(triangles, side),
    ]
    columns = stencil.view(QUAD)[:, 0], np.stack(fields, axis=1, dtype=np.float32)
    tables[BUNDLE] = Term(BUNDLE, stencil, columns, hinges.softness[chosen])
    numbers[BUNDLE], numbers[hinges.kernel] = numbers[hinges.kernel][fits], numbers[hinges.kernel][~fits]
    for term, taken in ((hinges, chosen), (springs, along), (triangles, side // 3)):
        tables[term.kernel] = without(term, taken)
    return list(tables.values()), list(numbers.values())


def sides_beside(hinges: Ints, triangles: Ints) -> Ints:
    """(H, 2) the sides 3 t + c that run along each hinge and back, with its arm's tip opposite; or -1."""
    sides, opposite = triangles[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2), triangles[:, [2, 0, 1]].ravel()
    found = find_pairs(sides, hinges[:, [0, 1, 1, 0]].reshape(-1, 2)).reshape(-1, 2)
    return np.where(opposite[found] == hinges[:, 2:], found, -1)


def turned_round(beside: Ints, triangle_count: int) -> Bools:
    """Which hinges are to take the triangle on their right, since it is on the left of none."""
    turned, everyone = np.zeros(len(beside), bool), np.arange(len(beside))
    for _ in range(TURNING_ROUNDS):
        left, right = np.where(turned, beside.T[::-1], beside.T)
        wanted = np.bincount(left, minlength=triangle_count)[right] == 0
        # Each triangle keeps one hinge, if it can one that no other wants.
        keepers, takers = np.full((2, triangle_count), -1)
        keepers[left] = everyone
        keepers[left[~wanted]] = everyone[~wanted]
        spare = np.flatnonzero(wanted & (keepers[left] != everyone))
        takers[right[spare]] = spare
        turned[takers[takers >= 0]] ^= True
    return turned


def hinge_fields(hinges: Term, chosen: Ints, turned: Bools) -> list[NDArray[Any]]:
    springs, left, right, targets = hinges.columns
    arms = left["distance"][chosen], right["distance"][chosen]
    distances = np.where(turned, arms[::-1], arms)
    return [springs["k"][chosen], springs["d"][chosen], *distances, targets[chosen]]


def spring_fields(springs: Term, chosen: Ints) -> list[NDArray[Any]]:
    rows, lengths = springs.columns
    return [column[chosen] for column in (rows["k"], rows["d"], lengths, springs.softness)]


def triangle_fields(triangles: Term, sides: Ints) -> list[Floats]:
    """The membrane is isotropic, so its rest shape may be laid out from any side."""
    rows, shapes = triangles.columns
    a, b, c, shear = shapes.T
    corners = np.column_stack([np.zeros_like(a), 1 / a, (1j - b / a) / c])
    own, corner = np.divmod(sides, 3)
    base, reach = (corners[own, (corner + step) % 3] - corners[own, corner] for step in (1, 2))
    length = np.abs(base)
    tip = reach * base.conj() / length
    shares = 1 / np.bincount(own)[own]
    shape = 1 / length, -tip.real / (length * tip.imag), 1 / tip.imag
    return [*shape, shares * rows["bulk"][own], shares * shear[own], triangles.softness[own]]


def without(term: Term, taken: Ints) -> Term:
    kept = np.ones(len(term.stencil), bool)
    kept[taken] = False
    return Term(
        term.kernel, term.stencil[kept], tuple(each[kept] for each in term.columns), term.softness[kept]
    )


def in_runs(column: NDArray[Any]) -> NDArray[Any]:
    """A bundle's column as the kernel reads it: one stream from memory, with nothing to transpose."""
    return column.reshape(-1, RUN, column.shape[1]).swapaxes(1, 2) if column.ndim == 2 else column
