"""What is saved: a pattern with its paper."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import KW_ONLY, dataclass, field, replace
from pathlib import Path
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from creaselab.appearance import Appearance
from creaselab.limits import MOST_STEPS
from creaselab.sequence.step import Move, Step, all_of
from creaselab_lattice.material import MATERIALS, Material
from creaselab_lattice.pins import Pin, coordinates
from creaselab_lattice.skin.rig import Rig
from creaselab_mesh.arrays import Floats, FrozenArrays
from creaselab_mesh.drawing import Repair
from creaselab_mesh.errors import InputError
from creaselab_mesh.pattern import Pattern
from creaselab_mesh.symmetry import Symmetry

if TYPE_CHECKING:
    from creaselab.scenes.schema import Scene
    from creaselab.tracing import Tracing

DEFAULT_SHEET_SIZE = 0.15
NOTEBOOK_PIXELS = 480
# Metres. Far past any real sheet, but short of where its energies overflow.
SMALLEST_SHEET, LARGEST_SHEET = 1e-20, 1e20
METRES_PER_UNIT = MappingProxyType(
    {"mm": 1e-3, "cm": 1e-2, "m": 1.0, "in": 0.0254, "pt": 0.0254 / 72, "um": 1e-6, "nm": 1e-9}
)


@dataclass(frozen=True, eq=False)
class Extras:
    """What a FOLD file held that creaselab does not use, kept for when the design is saved as FOLD."""

    pattern: Pattern
    """The pattern whose numbering the keys and frames refer to."""
    keys: Mapping[str, Any]
    frames: tuple[Mapping[str, Any], ...] = ()


@dataclass(frozen=True, eq=False)
class Design(FrozenArrays):
    """A crease pattern, the paper that it is drawn on, and its credits."""

    pattern: Pattern
    _: KW_ONLY
    material: Material = MATERIALS["copy-paper"]
    sheet_size: float = DEFAULT_SHEET_SIZE
    """The longer side of the sheet's bounding box, in metres."""
    title: str = ""
    author: str = ""
    repairs: tuple[Repair, ...] = field(default=(), repr=False)
    """What was mended or dropped when the design was read. Not saved."""
    guides: Floats = field(default_factory=lambda: np.empty((0, 2, 2)), repr=False)
    """(n, 2, 2) auxiliary segments, in the pattern's coordinates. They neither fold nor divide faces."""
    pins: tuple[Pin, ...] = ()
    rigid: tuple[tuple[float, float], ...] = ()
    """A point inside each face that is held rigid, in the pattern's coordinates."""
    _extras: Extras | None = field(default=None, repr=False)
    _tracing: Tracing | None = field(default=None, repr=False)
    """The image that the editor shows under the pattern."""
    scene: Scene | None = field(default=None, repr=False)
    """Stitches, supports, loads and further bodies. Its first body, if it lists any, is this design."""
    rig: Rig = field(default=Rig(), repr=False)
    """The bones that `pose` shapes the folded model with."""
    steps: tuple[Step, ...] = field(default=(), repr=False)
    """How the model is made, from the flat sheet on."""
    _appearance: Appearance = field(default=Appearance(), repr=False)
    """The paper's colours and textures, for pictures whose `View` gives none."""
    _symmetry: Symmetry = field(default=Symmetry(), repr=False)
    """What the editor draws with when it opens the design."""

    def __post_init__(self) -> None:
        super().__post_init__()
        object.__setattr__(self, "pins", tuple(self.pins))
        object.__setattr__(self, "steps", all_of(Step, "a design's steps", self.steps))
        if len(self.steps) > MOST_STEPS:
            raise InputError(f"a design has {len(self.steps):,} steps, and {MOST_STEPS:,} is the limit")
        object.__setattr__(
            self, "rigid", tuple(coordinates("a rigid face's point", at, 2) for at in self.rigid)
        )
        if not isinstance(self.rig, Rig):
            raise InputError(f"a design's rig must be a Rig, not {self.rig!r:.60}")
        if self.scene is not None:
            from creaselab.scenes.schema import scene_for_design

            object.__setattr__(self, "scene", scene_for_design(self.scene))
        if self.guides.shape[1:] != (2, 2) or not np.isfinite(self.guides).all():
            raise InputError("guides must be an array of shape (n, 2, 2) with finite coordinates")
        if not SMALLEST_SHEET <= self.sheet_size <= LARGEST_SHEET:
            raise InputError(
                f"a sheet size of {self.sheet_size:g} m is outside {SMALLEST_SHEET:g} to {LARGEST_SHEET:g} m"
            )

    def _repr_png_(self) -> tuple[bytes, dict[str, int]]:
        """A picture of the crease pattern, for Jupyter, and how wide to show it."""
        from creaselab.formats.writers.png import write_png

        return write_png(self).data, {"width": NOTEBOOK_PIXELS}

    def _read_from(self, path: Path) -> Design:
        """A saved scene names other files from its own folder, and a scene in memory names them in full."""
        return replace(self, scene=self.scene._read_from(path)) if self.scene else self

    def _written_to(self, path: Path) -> Design:
        return replace(self, scene=self.scene._written_to(path)) if self.scene else self

    # The edits are imported on first use: they build on this class, and reading a file needs none of them.

    @staticmethod
    def blank(corners: ArrayLike = ((0, 0), (1, 0), (1, 1), (0, 1))) -> Design:
        """A sheet without creases: the unit square, or any polygon (n, 2)."""
        from creaselab.editing.scripting import blank

        return blank(corners)

    def add_lines(self, segments: ArrayLike, kind: str, angle: float = 180) -> Design:
        """A design with these lines too: one pair of points, or (n, 2, 2), in the pattern's coordinates.

        `kind` is "mountain", "valley", "border", "cut", "free hinge", "flat crease" or "guide", or the
        FOLD letter. `angle` is how far a mountain or valley folds, in degrees. Lines split where they
        cross, end where the paper does, and replace what they cover.
        """
        from creaselab.editing.scripting import add_lines

        return add_lines(self, segments, kind, angle)

    def erase_lines(self, segments: ArrayLike) -> Design:
        """A design without the edges and guides that lie along these segments."""
        from creaselab.editing.scripting import erase_lines

        return erase_lines(self, segments)

    def assign_lines(self, segments: ArrayLike, kind: str, angle: float = 180) -> Design:
        """A design in which the edges and guides that lie along these segments have this kind and angle."""
        from creaselab.editing.scripting import assign_lines

        return assign_lines(self, segments, kind, angle)

    # Steps. Lines and points are as the viewer sees the model after the last step, unless they say "sheet".

    def fold_along(
        self,
        line: ArrayLike,
        technique: str = "valley",
        *,
        layers: int | Literal["all"] = 1,
        flap: ArrayLike | None = None,
        angle: float = 180,
        unfold: bool = False,
        caption: str | None = None,
    ) -> Design:
        """A design with one more step, a fold along the line through two points, and with its creases.

        `technique` is "valley", "mountain", "inside reverse" or "outside reverse"; or "squash" or "petal",
        for which the line is the hinge. `layers` counts flaps from the top, or from the back if negative.
        `flap` is a point on what moves. Without it, the side with less paper moves, or else the left one.
        """
        from creaselab.sequence.recording import fold_along

        return fold_along(
            self, line, technique, layers=layers, flap=flap, angle=angle, unfold=unfold, caption=caption
        )

    def fold_onto(
        self,
        start: ArrayLike,
        end: ArrayLike,
        technique: str = "valley",
        *,
        layers: int | Literal["all"] = 1,
        flap: ArrayLike | None = None,
        angle: float = 180,
        unfold: bool = False,
        caption: str | None = None,
    ) -> Design:
        """As `fold_along`, by the fold that brings a point onto a point, or an edge onto a line.

        An edge or a line is a pair of points. The flap is the one at `start`, unless `flap` picks another.
        """
        from creaselab.sequence.recording import crease_between

        line, moving = crease_between(self, start, end, caption)
        flap = moving if flap is None else flap
        return self.fold_along(
            line, technique, layers=layers, flap=flap, angle=angle, unfold=unfold, caption=caption
        )

    def move_creases(
        self,
        moves: Move | Iterable[Move],
        *,
        hold: ArrayLike | None = None,
        unfold: bool = False,
        caption: str | None = None,
    ) -> Design:
        """A design with one more step, which takes creases of the flat sheet to their angles together.

        Those that are not there yet are drawn. The face at the sheet's point `hold` keeps still.
        """
        from creaselab.sequence.recording import move_creases

        return move_creases(self, moves, hold, unfold, caption)

    def turn_over(self, axis: float = 90, *, caption: str = "Turn over.") -> Design:
        """A design with one more step. The axis is in degrees: 90 swaps left and right, 0 top and bottom."""
        return replace(self, steps=(*self.steps, Step("turn", caption, angle=axis)))

    def rotate(self, angle: float, *, caption: str = "Rotate.") -> Design:
        """A design with one more step, which rotates the model counterclockwise by so many degrees."""
        return replace(self, steps=(*self.steps, Step("rotate", caption, angle=angle)))

    def locate(self, point: ArrayLike) -> tuple[float, float]:
        """Where the viewer sees a point of the sheet, after the last step."""
        from creaselab.sequence.recording import locate

        return locate(self, point)

    def with_steps(self, steps: Iterable[Step]) -> Design:
        """A design with these steps instead, and with its creases as they leave them.

        The creases of new steps are drawn, and those that only the old steps made and used are erased.
        """
        from creaselab.sequence.timeline import with_steps

        return with_steps(self, steps)

    def _refolded(self, pattern: Pattern) -> tuple[Design, str]:
        """With the same lines folded otherwise. The steps follow, and the note says which changed."""
        if not self.steps:
            return replace(self, pattern=pattern), ""
        from creaselab.sequence.attachment import after_edit

        return after_edit(self, replace(self, pattern=pattern))
