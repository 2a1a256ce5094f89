"""The examples that the window offers."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from creaselab.design import Design
from creaselab.editing.exporting import Export, Progress
from creaselab.example_files import example_files
from creaselab.folding import fold
from creaselab.generating import generate
from creaselab.render.view import View
from creaselab_mesh.generators.kinds import KINDS

# The rest of the generators follow these, in their own order.
FIRST = ("crane", "miura", "kresling", "hypar", "waterbomb", "yoshimura", "square-twist", "bird-base")
# A model that folds flat is easier to recognise on its way there.
FULLY, PARTLY = 100, 60
SOLID = ("crane", "kresling", "hypar", "yoshimura")
PICTURE_REFINE = 4


@dataclass(frozen=True)
class Example:
    kind: str
    title: str
    summary: str

    @property
    def percent(self) -> int:
        """How far it is folded when it is shown."""
        return FULLY if self.kind in SOLID else PARTLY

    def design(self) -> Design:
        return generate(self.kind)

    def draw(self, path: Path, pixels: tuple[int, int], background: str) -> Export:
        """Starts on a picture of the folded model."""

        def work(drafts: Sequence[Path], progress: Progress) -> list[str]:
            path.parent.mkdir(parents=True, exist_ok=True)
            model = fold(self.design(), self.percent, backend="cpu", refine=PICTURE_REFINE, progress=progress)
            model.save(*drafts, view=View(pixels=pixels, background=background))
            return []

        return Export([path], work)


def example_designs() -> list[Path]:
    """The files that show what no generator does: steps, bones, curves and cuts."""
    return [path for path in example_files() if path.suffix in (".fold", ".svg") and path.stem not in KINDS]


EXAMPLES = tuple(
    Example(name, KINDS[name].title, KINDS[name].summary) for name in dict.fromkeys([*FIRST, *KINDS])
)
