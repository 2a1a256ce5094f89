"""Gets the pose view's pictures drawn: paper as in the fold view, and a mesh in its own materials."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from PySide6.QtGui import QImage

from creaselab.editing.background import Background
from creaselab.editing.rigs.rigging import Sight
from creaselab.formats.figures.pictures import FigurePainter
from creaselab.formats.readers.gltf.figure import Figure
from creaselab.render.camera import Camera
from creaselab.render.shot import DRAFT_PIXELS, FINE_PIXELS, Shot
from creaselab.render.view import Rgb, View
from creaselab_gui.fold.pictures import Pictures


class Stage(NamedTuple):
    sight: Sight
    camera: Camera
    size: tuple[int, int]
    background: Rgb
    pixel_ratio: float


class Drawn(NamedTuple):
    image: QImage
    stage: Stage
    is_fine: bool


class PaperPictures:
    def __init__(self, wake: Callable[[], None]) -> None:
        self._pictures = Pictures[Stage](wake)
        self._shot: tuple[Stage, Shot] | None = None

    @property
    def latest(self) -> Drawn | None:
        picture = self._pictures.latest
        return Drawn(picture.image, picture.shown, picture.is_fine) if picture else None

    def ask(self, stage: Stage, fine: bool) -> None:
        """A fine picture follows a draft of the same stage."""
        assert stage.sight.paper
        if not self._shot or self._shot[0] is not stage:
            self._shot = stage, Shot(*stage.sight.paper, stage.camera, stage.size, stage.background)
        (self._pictures.refine if fine else self._pictures.draft)(self._shot[1], stage, stage.pixel_ratio)

    def clear(self) -> None:
        self._pictures.clear()

    def close(self) -> None:
        self._pictures.close()


class MeshPictures:
    """Raises `InputError` if the materials can't be read."""

    def __init__(self, figure: Figure, wake: Callable[[], None]) -> None:
        self.latest: Drawn | None = None
        self._painter = FigurePainter(figure, View())
        self._wanted: Stage | None = None
        self._threads = {fine: Background(f"creaselab-draw-mesh-{fine:d}", wake) for fine in (False, True)}

    def ask(self, stage: Stage, fine: bool) -> None:
        self._wanted = stage
        self._threads[fine].ask(lambda: self._paint(stage, fine))

    def clear(self) -> None:
        self.latest = self._wanted = None

    def close(self) -> None:
        for thread in self._threads.values():
            thread.close()

    def _paint(self, stage: Stage, fine: bool) -> None:
        camera, most = stage.camera, FINE_PIXELS if fine else DRAFT_PIXELS
        factor = min(stage.pixel_ratio, (most / np.prod(stage.size)) ** 0.5)
        (x, y), (width, height) = camera.centre, (max(1, round(factor * side)) for side in stage.size)
        camera = replace(camera, centre=(x * factor, y * factor), zoom=camera.zoom * factor)
        pixels = np.full((height, width, 3), stage.background, np.uint8)
        self._painter.draw(pixels, stage.sight.positions, camera, moving=not fine, draft=not fine)
        image = QImage(pixels.data, width, height, 3 * width, QImage.Format.Format_RGB888)
        if self._wanted and (self._wanted is stage or not fine):
            self.latest = Drawn(image.convertToFormat(QImage.Format.Format_RGB32), stage, fine)
