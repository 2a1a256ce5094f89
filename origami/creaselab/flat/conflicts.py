"""Why a pattern does not fold flat."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace

import numpy as np

from creaselab.flat.reflection import Reflection, folds
from creaselab_mesh.arrays import Ints
from creaselab_mesh.foldability import Violation, violations
from creaselab_mesh.pattern import Pattern
from creaselab_mesh.wording import counted

# Shares of the sheet's size. Rounding can turn a very short crease by degrees, so a vertex whose faces meet
# within the first is not at fault. Faces that miss by the second don't meet, even if no vertex is to blame.
NARROWEST_GAP, WIDEST_GAP = 2e-4, 5e-3
ANGLE_RULES = ("odd-degree", "kawasaki")


@dataclass(frozen=True)
class Conflict:
    """A small part of a pattern that keeps it from folding flat. There may be others."""

    faces: tuple[int, ...]
    """Indices into the pattern's faces."""
    creases: tuple[int, ...]
    """Indices into the pattern's edges."""
    position: tuple[float, float]
    """A point among them, in the pattern's coordinates."""
    message: str
    """The fault, in plain words."""


def misfit(reflection: Reflection) -> Conflict | None:
    """A place where the folded faces don't meet, whatever the order of the layers."""
    pattern, gaps = reflection.pattern, reflection.gaps
    if gaps.max() <= NARROWEST_GAP:
        return None
    suspects = set(pattern.edges[gaps > NARROWEST_GAP].ravel().tolist())
    for fault in vertex_faults(pattern):
        if fault.rule in ANGLE_RULES and fault.vertex in suspects:
            return at_vertex(pattern, fault)
    if gaps.max() <= WIDEST_GAP:
        return None
    edge = int(gaps.argmax())
    miss = (
        "with the wrong side up, since an odd number of creases lie on the way round"
        if math.isinf(gaps[edge])
        else f"{gaps[edge]:.1%} of the sheet's size apart"
    )
    message = (
        f"Folded flat, the paper does not close: it comes back to this edge {miss}. Look at the creases "
        "round a hole or a cut, or for angles that are each a little off."
    )
    return conflict_of(pattern, pattern.edge_faces[edge], np.array([edge]), message)


def collision(pattern: Pattern, faces: Ints, creases: Ints, fixed: bool) -> Conflict:
    """`faces` have no order once `creases` fold as assigned and, if `fixed`, some pairs are given."""
    if faults := [fault for fault in vertex_faults(pattern) if fault.rule not in ANGLE_RULES]:
        return at_vertex(pattern, faults[0])
    fault = f"{counted(len(faces), 'face')} can't be stacked without passing through each other"
    if fixed:
        message = f"{fault}, in the order that was fixed for some of them."
    elif len(creases):
        message = f"{fault}. The directions of {counted(len(creases), 'crease')} are enough to cause that."
    else:
        message = f"{fault}, whichever way the creases fold."
    if not len(creases):
        creases = np.flatnonzero(folds(pattern) & np.isin(pattern.edge_faces, faces).all(axis=1))
    return conflict_of(pattern, faces, creases, message)


def vertex_faults(pattern: Pattern) -> tuple[Violation, ...]:
    """With every crease folded all the way."""
    return violations(replace(pattern, angles=np.full(len(pattern.edges), math.pi)))


def at_vertex(pattern: Pattern, fault: Violation) -> Conflict:
    edges = (pattern.edges == fault.vertex).any(axis=1)
    creases = np.flatnonzero(edges & folds(pattern))
    conflict = conflict_of(pattern, pattern.edge_faces[edges], creases, fault.message)
    return replace(conflict, position=fault.position)


def conflict_of(pattern: Pattern, faces: Ints, creases: Ints, message: str) -> Conflict:
    faces = np.unique(faces[faces >= 0])
    points = pattern.vertices[pattern.edges[creases]].mean(axis=1)
    if not len(creases):
        points = pattern.vertices[pattern.faces[faces[0]]]
    x, y = points[np.linalg.norm(points - points.mean(axis=0), axis=1).argmin()].tolist()
    return Conflict(tuple(faces.tolist()), tuple(creases.tolist()), (x, y), message)
