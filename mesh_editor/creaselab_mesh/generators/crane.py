"""The traditional crane, folded from the bird base one step at a time.

The crane is its own mirror image in the plane of its spine, the sheet's diagonal, so only the near half is
folded. There a reverse fold is a plain fold towards that plane. Each step goes through all the layers of a
flap and is traced back to the sheet, so the creases and their letters are those that paper would have.
"""

from __future__ import annotations

import cmath
import math
from dataclasses import dataclass

from creaselab_mesh.generators import bases
from creaselab_mesh.generators.bases import (
    CENTRE,
    LOWER_FLANK,
    MOUNTAIN,
    RABBIT_EAR,
    RIGHT_FLANK,
    VALLEY,
    Crease,
)
from creaselab_mesh.pattern import Pattern

FORWARDS, BACKWARDS = VALLEY, MOUNTAIN
ON_LINE = 1e-7
"""A point this near a fold line is on it."""

# Places on the near half of the sheet.
TAIL, WING, BEAK = 0j, 1 + 0j, 1 + 1j

# Places in the side view. The body's peak is at 0, the head goes to the right, and the legs of the bird
# base hang straight down to -i.
FORK = -1j * RABBIT_EAR
"""Where the legs part: the highest point that the neck and tail can turn about."""
NARROWING = math.pi / 16
SHOULDER = -1j * math.tan(NARROWING) / (1 + math.tan(NARROWING))
"""The level at which the body comes out from under the narrowed edges, and the wings are free."""
HEAD_TURN = math.radians(85)


def crane(wings: float, neck: float, tail: float, head: float) -> Pattern:
    creases = bases.half_bird()
    for side, flank, tip, lean in ((1, RIGHT_FLANK, BEAK, neck), (-1, LOWER_FLANK, TAIL, tail)):
        creases += _fold(creases, flank, -1j, math.pi / 2 - side * NARROWING, FORWARDS)
        creases += _fold(creases, tip, FORK, -side * math.radians(lean) / 2, BACKWARDS)
    up_neck = math.radians(90 - neck)
    nape = FORK + cmath.rect((1 - head) * (1 - RABBIT_EAR), up_neck)
    creases += _fold(creases, BEAK, nape, up_neck - HEAD_TURN / 2, BACKWARDS)
    spine = _spine(creases)
    creases += _fold(creases, WING, SHOULDER, 0, math.radians(wings))
    return bases.on_square([*bases.mirrored(creases), *spine])


@dataclass(frozen=True)
class Layer:
    """A convex face of the flat-folded model."""

    sheet: dict[int, complex]
    """Its vertices in counterclockwise order, and where each is on the sheet."""
    view: dict[int, complex]
    """Where each is in the side view."""
    facing: int
    """1 if the front of the paper faces the viewer, else -1."""

    @property
    def sides(self) -> list[tuple[int, int]]:
        loop = list(self.sheet)
        return list(zip(loop, loop[1:] + loop[:1], strict=True))


def _layers(creases: list[Crease]) -> list[Layer]:
    """Folds the near half flat, by reflecting each face in the crease to one that is already placed."""
    pattern = bases.outlined([TAIL, WING, BEAK], creases)
    faces = [{v: complex(*pattern.vertices[v]) for v in face.tolist()} for face in pattern.faces]
    inside_body = CENTRE + 0.01 * (WING - CENTRE)
    body = next(face for face in faces if _covers(face, inside_body))
    layers = [Layer(body, {v: -1j * (z - CENTRE) / (WING - CENTRE) for v, z in body.items()}, 1)]
    faces.remove(body)
    for placed in layers:
        for a, b in placed.sides:
            for face in [face for face in faces if a in face and b in face]:
                shares = {v: (z - face[a]) / (face[b] - face[a]) for v, z in face.items()}
                if placed.facing > 0:
                    shares = {v: share.conjugate() for v, share in shares.items()}
                span = placed.view[b] - placed.view[a]
                layers.append(
                    Layer(face, {v: placed.view[a] + span * shares[v] for v in face}, -placed.facing)
                )
                faces.remove(face)
    return layers


def _covers(face: dict[int, complex], point: complex) -> bool:
    loop = list(face.values())
    return all(((point - loop[k - 1]) / (end - loop[k - 1])).imag > 0 for k, end in enumerate(loop))


def _fold(
    creases: list[Crease], held: complex, through: complex, heading: float, angle: float
) -> list[Crease]:
    """The new creases when the flap with the sheet's point `held` turns about a line in the side view."""
    layers = _layers(creases)
    sheet = {v: z for layer in layers for v, z in layer.sheet.items()}
    heights = {
        v: ((z - through) / cmath.rect(1, heading)).imag for layer in layers for v, z in layer.view.items()
    }
    flap = [min(sheet, key=lambda v: abs(sheet[v] - held))]
    moving_side = math.copysign(1, heights[flap[0]])
    beyond = {v: 0.0 if abs(height) < ON_LINE else height * moving_side for v, height in heights.items()}
    for vertex in flap:
        flap += {v for layer in layers if vertex in layer.sheet for v in layer.sheet if beyond[v] > 0} - {
            *flap
        }

    new = []
    for layer in layers:
        if any(v in flap for v in layer.sheet) and any(beyond[v] < 0 for v in layer.sheet):
            start, end = (
                sheet[a] + (sheet[b] - sheet[a]) * beyond[a] / (beyond[a] - beyond[b])
                for a, b in layer.sides
                if (a in flap) != (b in flap)
            )
            new.append(Crease(start, end, angle * layer.facing))
    return new


def _spine(creases: list[Crease]) -> list[Crease]:
    """Each layer on the diagonal turns backwards there, to join its image in the far half."""
    return [
        Crease(layer.sheet[a], layer.sheet[b], BACKWARDS * layer.facing)
        for layer in _layers(creases)
        for a, b in layer.sides
        if all(abs(layer.sheet[v].real - layer.sheet[v].imag) < ON_LINE for v in (a, b))
    ]
