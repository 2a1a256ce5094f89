"""What the flat-folded view says under its picture."""

from __future__ import annotations

from decimal import Decimal
from typing import Literal, NamedTuple

import numpy as np

from creaselab.editing.flat_controls import FlatControls
from creaselab.editing.wording import sentence
from creaselab_mesh.foldability import NEARLY_FLAT
from creaselab_mesh.wording import counted

LONGEST_COUNT = 10**12


class FlatSummary(NamedTuple):
    tone: Literal["working", "good", "doubtful", "failed"]
    headline: str
    detail: str


def summarise_flat(controls: FlatControls) -> FlatSummary:
    model = controls.model
    stale = " The picture is from before the last change." if controls.is_stale else ""
    if controls.remedy:
        return FlatSummary("working", f"{controls.remedy} is at work", "")
    if controls.problem:
        return FlatSummary("failed", "Can't be folded flat", sentence(str(controls.problem)) + stale)
    if not model and controls.is_solving:
        return FlatSummary("working", "Ordering the layers", stale.strip())
    if not model:
        return FlatSummary("doubtful", "Stopped", f"Press F to fold flat again.{stale}")
    if model.conflict:
        return FlatSummary(
            "failed", "Does not fold flat", f"{model.conflict.message} See the marks on the pattern."
        )
    pattern = model.design.pattern
    details = [f"Overlaps: {model.overlaps:,}. Faces: {pattern.face_count:,}."]
    if model.states is None:
        details.append("Counting the states." if controls.is_solving else "The states were not counted.")
    if free := controls.unassigned:
        details.append(f"The solver chose the direction of {counted(free, 'free hinge')}.")
    driven = np.isin(pattern.assignments, ["M", "V"])
    if partial := int((abs(pattern.angles[driven]) < np.pi - NEARLY_FLAT).sum()):
        details.append(
            f"Folded all the way here: {counted(partial, 'crease')} of less than 180\N{DEGREE SIGN}."
        )
    return FlatSummary("good", "Folds flat", " ".join(details))


def count_text(count: int) -> str:
    return f"{count:,}" if count < LONGEST_COUNT else f"{Decimal(count):.2e}"
