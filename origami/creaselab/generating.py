"""Parametric crease patterns."""

from __future__ import annotations

from collections.abc import Sequence

from creaselab.design import Design
from creaselab_mesh.generators.kinds import kind_named


def generate(kind: str, **parameters: float | Sequence[float]) -> Design:
    """A pattern such as `generate("miura", cells=(10, 10), angle=75)`. Angles are in degrees.

    `creaselab generate --help` lists the kinds, and `creaselab generate KIND --help` their parameters.
    An unknown name or a value out of range raises `InputError`.
    """
    chosen = kind_named(kind)
    return Design(chosen.build(parameters), title=chosen.title)
