"""A design's steps, as paper went through them."""

from __future__ import annotations

from dataclasses import dataclass

from creaselab.formats.models import STEP_WRITERS
from creaselab.model import Model


@dataclass(frozen=True, eq=False)
class Playback(Model):
    """What `steps` returns: a `Model` whose frames run from the flat sheet through every step, as the viewer
    sees them. It also saves diagrams, as .svg or .pdf."""

    _writers = STEP_WRITERS

    failed: int | None = None
    """The index of the step that could not be folded, if any. `report.reason` says what blocks it, and the
    last frames show how far it got."""

    @property
    def ends(self) -> tuple[int, ...]:
        """The frame at which each step that was folded ends. Frame 0 is the flat sheet."""
        return self._folded.step_ends
