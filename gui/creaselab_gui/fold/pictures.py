"""Gets each shot drawn: quickly while things move, and as the PNG export draws it once they keep still."""

from __future__ import annotations

import os
from collections.abc import Callable
from typing import TYPE_CHECKING, Generic, NamedTuple, TypeVar

from PySide6.QtGui import QGuiApplication, QImage

from creaselab.editing.background import Background
from creaselab.render.shot import Shot, SoftwarePainter

if TYPE_CHECKING:
    from creaselab_gui.fold.opengl import OpenGlPainter

OPENGL_VARIABLE = "CREASELAB_OPENGL"
Subject = TypeVar("Subject")
"""What a shot was made from. It comes back with the picture."""


class OpenGlError(Exception):
    """Says why OpenGL can't be used."""


class Picture(NamedTuple, Generic[Subject]):
    image: QImage
    shot: Shot
    shown: Subject
    is_fine: bool


class Pictures(Generic[Subject]):
    """`latest` is the newest that is ready. `wake` is called, on another thread, when that has changed."""

    def __init__(self, wake: Callable[[], None]) -> None:
        self.latest: Picture[Subject] | None = None
        self.why_no_opengl = ""
        self._opengl: OpenGlPainter | None = None
        self._wanted: Shot | None = None
        # A thread each, or a draft would wait for a fine picture that is no longer wanted.
        self._painters = {
            fine: (Background(f"creaselab-draw-{fine:d}", wake), SoftwarePainter()) for fine in (False, True)
        }

    @property
    def renderer(self) -> str:
        """What draws the moving pictures, for the user."""
        if self.why_no_opengl:
            return f"the software renderer, since {self.why_no_opengl}"
        return f"OpenGL on {self._opengl.renderer}" if self._opengl else "not begun"

    @property
    def is_idle(self) -> bool:
        return all(thread.is_idle for thread, _ in self._painters.values())

    def draft(self, shot: Shot, shown: Subject, pixel_ratio: float) -> None:
        self._wanted = shot
        if not self.why_no_opengl:
            try:
                self._opengl = self._opengl or open_opengl()
                if self._opengl.is_quick_for(shot):
                    self.latest = Picture(self._opengl.paint(shot.scaled(pixel_ratio)), shot, shown, False)
                    return
            except OpenGlError as error:
                self.why_no_opengl = str(error)
        self._in_software(shot, shown, pixel_ratio, fine=False)

    def refine(self, shot: Shot, shown: Subject, pixel_ratio: float) -> None:
        self._in_software(shot, shown, pixel_ratio, fine=True)

    def clear(self) -> None:
        self.latest = self._wanted = None

    def close(self) -> None:
        for thread, _ in self._painters.values():
            thread.close()
        if self._opengl:
            self._opengl.close()
        self._opengl = None

    def _in_software(self, shot: Shot, shown: Subject, pixel_ratio: float, *, fine: bool) -> None:
        thread, painter = self._painters[fine]

        def paint() -> None:
            pixels = painter.paint(shot.scaled(pixel_ratio), draft=not fine)
            height, width, _ = pixels.shape
            image = QImage(pixels.data, width, height, 3 * width, QImage.Format.Format_RGB888)
            # A late draft is still the newest, but a late fine picture would be a step back.
            if self._wanted and (self._wanted is shot or not fine):
                self.latest = Picture(image.convertToFormat(QImage.Format.Format_RGB32), shot, shown, fine)

        thread.ask(paint)


def open_opengl() -> OpenGlPainter:
    if os.environ.get(OPENGL_VARIABLE, "").strip() == "0":
        raise OpenGlError(f"{OPENGL_VARIABLE} is 0")
    if QGuiApplication.platformName() == "offscreen":  # There OpenGL draws nothing, and reports no error.
        raise OpenGlError("there is no display")
    try:
        from creaselab_gui.fold.opengl import OpenGlPainter
    except ImportError as error:
        raise OpenGlError(f"OpenGL's library does not load: {error}") from None
    return OpenGlPainter()
