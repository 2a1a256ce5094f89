"""The examples that the window offers. They are generated, so that an installed copy has them too."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from creaselab.design import Design
from creaselab.editing.exporting import Export, Progress
from creaselab.folding import fold
from creaselab.generating import generate
from creaselab.render.view import View
from creaselab_mesh.generators.kinds import KINDS

# The rest of the generators follow these, in their own order.
FIRST = ("crane", "miura", "kresling", "hypar", "waterbomb", "yoshimura", "square-twist", "bird-base")
# A model that folds flat is easier to recognise on its way there.
PICTURE_PERCENT = 60
PICTURE_PERCENTS = {"crane": 100, "kresling": 100, "hypar": 100, "yoshimura": 100}
PICTURE_REFINE = 4


@dataclass(frozen=True)
class Example:
    kind: str
    title: str
    summary: str

    def design(self) -> Design:
        return generate(self.kind)

    def draw(self, path: Path, pixels: tuple[int, int], background: str) -> Export:
        """Starts on a picture of the folded model."""

        def work(drafts: Sequence[Path], progress: Progress) -> list[str]:
            path.parent.mkdir(parents=True, exist_ok=True)
            percent = PICTURE_PERCENTS.get(self.kind, PICTURE_PERCENT)
            model = fold(self.design(), percent, backend="cpu", refine=PICTURE_REFINE, progress=progress)
            model.save(*drafts, view=View(pixels=pixels, background=background))
            return []

        return Export([path], work)


EXAMPLES = tuple(
    Example(name, KINDS[name].title, KINDS[name].summary) for name in dict.fromkeys([*FIRST, *KINDS])
)
