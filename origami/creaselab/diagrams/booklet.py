"""A design's diagrams as files."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from types import MappingProxyType
from typing import TYPE_CHECKING, Literal

from creaselab.design import Design
from creaselab.formats.atomic import check_writable, write_files
from creaselab.formats.patterns import as_design
from creaselab.render.view import View
from creaselab_mesh.errors import InputError

if TYPE_CHECKING:
    from creaselab.diagrams.pages import Entry

PageSize = Literal["a4", "letter"]
PAGE_SIZES = MappingProxyType({"a4": (210.0, 297.0), "letter": (215.9, 279.4)})
DIAGRAM_SUFFIXES = (".svg", ".pdf")
NO_STEPS = (
    "the design has no steps; record some in the editor's Steps pane or in Python, "
    "or use `fold` to move all its creases at once"
)
UNEMBEDDED = (
    "The PDF leaves Chinese, Japanese and Korean letters to the viewer, and some viewers show none; "
    "install a TrueType font that has them, and it will be embedded."
)


def save_diagrams(
    design: Design | str | os.PathLike[str],
    *paths: str | os.PathLike[str],
    page: PageSize = "a4",
    view: View | None = None,
) -> tuple[str, ...]:
    """Writes numbered diagrams of a design's steps as .svg or .pdf, without playing them. Returns warnings.

    If a step can't be folded, the diagrams end at it, and a warning says why. `view` gives the paper's
    colours, and the direction from which a model that is not flat is seen.
    """
    files = list(map(Path, paths))
    for path in files:
        check_diagram_path(path)
    booklet = Booklet(as_design(design, "save_diagrams"), page, view or View())
    write_files({path: booklet.encoded(path.suffix.lower()) for path in files})
    return (*filter(None, [booklet.failure]), *booklet.warnings(files))


def check_diagram_path(path: Path) -> None:
    check_writable(path)
    if path.suffix.lower() not in DIAGRAM_SUFFIXES:
        cause = f"diagrams can't be saved as {path.suffix}" if path.suffix else "the name has no suffix"
        raise InputError(f"{path}: {cause}; use {' or '.join(DIAGRAM_SUFFIXES)}")


@dataclass(frozen=True, eq=False)
class Booklet:
    design: Design
    page: PageSize
    view: View
    blocked: int | None = None
    """The index of a step that playing could not fold."""

    def __post_init__(self) -> None:
        if not self.design.steps:
            raise InputError(NO_STEPS)
        if not isinstance(self.page, str) or self.page.lower() not in PAGE_SIZES:
            raise InputError(f"page: must be {' or '.join(PAGE_SIZES)}, not {self.page!r:.60}")

    @property
    def size(self) -> tuple[float, float]:
        return PAGE_SIZES[self.page.lower()]

    @property
    def failure(self) -> str:
        """Why one of the steps can't be folded even by paper of no thickness, or empty."""
        from creaselab.sequence.states import progress_of

        return str(progress_of(self.design).failure or "")

    @cached_property
    def entries(self) -> list[Entry]:
        from creaselab.diagrams.pages import Entry, room_on
        from creaselab.diagrams.panels import panels_of
        from creaselab.sequence.states import progress_of

        progress, steps = progress_of(self.design), self.design.steps
        view = self.design._appearance.shown_in(self.view)
        count = len(progress.stages[: self.blocked])
        *drawn, last = panels_of(
            progress.stages[:count], progress.states[: count + 1], view, room_on(self.size[0])
        )
        entries = [Entry(panel, index + 1, steps[index].caption) for index, panel in enumerate(drawn)]
        if count == len(steps):
            return [*entries, Entry(last, None, "Finished!")]
        return [*entries, Entry(last, count + 1, f"This step can't be folded.\n{steps[count].caption}")]

    def encoded(self, suffix: str) -> bytes:
        from creaselab.diagrams.pages import lay_out

        (width, height), title, author = self.size, self.design.title, self.design.author
        if suffix == ".svg":
            from creaselab.diagrams.svg import encode_svg

            return encode_svg(lay_out(self.entries, title, author, width, None)[0], title)
        from creaselab.diagrams.pdf import encode_pdf

        return encode_pdf(lay_out(self.entries, title, author, width, height), self.design)

    def warnings(self, paths: Sequence[Path]) -> list[str]:
        """Of text that those of the paths that are diagrams can't show."""
        from creaselab.diagrams.pages import is_too_long
        from creaselab.formats.writers.pdf_text import is_printable, needs_viewers_fonts
        from creaselab.render.fonts import tidied

        captions = {
            f"step {number}'s caption": step.caption for number, step in enumerate(self.design.steps, 1)
        }
        long = [name for name, text in captions.items() if is_too_long(text, self.size[0])]
        warnings = [f"The page has no room for all of {name}." for name in long]
        if any(path.suffix.lower() == ".pdf" for path in paths):
            texts = {"the title": self.design.title, "the author": self.design.author, **captions}
            if odd := [name for name, text in texts.items() if not is_printable(tidied(text))]:
                warnings.append(f"The PDF shows ? for some letters of {', '.join(odd)}; SVG keeps them.")
            if needs_viewers_fonts(tidied(" ".join(texts.values()))):
                warnings.append(UNEMBEDDED)
        return warnings
