"""How each kind of line looks, and a painter that takes whole arrays in the sheet's coordinates."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import cast

import numpy as np
from numpy.typing import ArrayLike
from PySide6.QtCore import QLineF, QPointF, Qt
from PySide6.QtGui import QColor, QPainter, QPen
from shiboken6 import wrapInstance

from creaselab_gui.pattern.viewport import Viewport
from creaselab_gui.theme import Theme
from creaselab_mesh.arrays import Floats
from creaselab_mesh.drawing import Drawing

MOST_WIDE_LINES = 1200
"""Qt draws hairlines much faster than wide lines, and a crowded view reads better with them."""
ROUNDED_FROM = 4
"""Pixels of width. Round ends cost several times as much as square ones."""
# A crease that folds less is paler, in this many steps down to the palest.
SHADES, PALEST = 4, 0.4


@dataclass(frozen=True)
class Stroke:
    width: float
    dashes: tuple[float, ...] = ()
    """Pixels, on and off in turn."""


# In the order of drawing. No two differ by colour alone.
STROKES = {
    "G": Stroke(1.0, (12, 3, 2, 3, 2, 3)),
    "F": Stroke(0.8),
    "U": Stroke(1.5, (1.5, 3)),
    "V": Stroke(1.5, (6, 3)),
    "M": Stroke(1.5),
    "C": Stroke(2.6, (11, 2, 2.6, 2)),
    "B": Stroke(2.4),
}
HAIRLINE = Stroke(0)


def pen_for(colour: str, stroke: Stroke, opacity: float = 1.0) -> QPen:
    shade = QColor(colour)
    shade.setAlphaF(opacity)
    cap = Qt.PenCapStyle.RoundCap if stroke.width >= ROUNDED_FROM else Qt.PenCapStyle.SquareCap
    cap = Qt.PenCapStyle.FlatCap if stroke.dashes or not stroke.width else cap
    pen = QPen(shade, stroke.width, Qt.PenStyle.SolidLine, cap, Qt.PenJoinStyle.RoundJoin)
    if stroke.dashes:
        pen.setDashPattern([length / (stroke.width or 1) for length in stroke.dashes])
    return pen


@dataclass(frozen=True)
class Brush:
    painter: QPainter
    viewport: Viewport
    theme: Theme

    def segments(self, segments: ArrayLike, colour: str, stroke: Stroke, opacity: float = 1.0) -> None:
        """(n, 2, 2) on the sheet."""
        pixels = self.viewport.to_pixels(np.reshape(segments, (-1, 2, 2)))
        self.pixel_segments(pixels, colour, stroke, opacity)

    def pixel_segments(self, pixels: Floats, colour: str, stroke: Stroke, opacity: float = 1.0) -> None:
        pixels = pixels[self.viewport.shows(pixels)]
        self._stroke(pixels, colour, stroke, opacity, len(pixels) > MOST_WIDE_LINES)

    def lines(self, drawing: Drawing, opacity: float = 1.0, without: str = "") -> None:
        """Each in the style of its letter. Joins are not drawn."""
        if not len(drawing.segments):
            return
        pixels = self.viewport.to_pixels(drawing.segments)
        shown = self.viewport.shows(pixels)
        crowded = int(shown.sum()) > MOST_WIDE_LINES
        letters = np.ascontiguousarray(drawing.assignments, "U1").view(np.uint32)
        shades = np.rint(np.abs(drawing.angles) * (SHADES / math.pi)).astype(int)
        for letter, stroke in STROKES.items():
            chosen, colour = shown & (letters == ord(letter)), self.theme.lines[letter]
            if letter in without:
                continue
            if letter not in "MV":
                thin = crowded and (letter not in "BC" or int(chosen.sum()) > MOST_WIDE_LINES)
                self._stroke(pixels[chosen], colour, stroke, opacity, thin)
                continue
            for shade in np.flatnonzero(np.bincount(shades[chosen])).tolist():
                strength = opacity * min(1, PALEST + (1 - PALEST) * shade / SHADES)
                self._stroke(
                    pixels.compress(chosen & (shades == shade), axis=0), colour, stroke, strength, crowded
                )

    def dots(self, points: ArrayLike, radius: float, fill: str, outline: str) -> None:
        self.painter.setPen(pen_for(outline, Stroke(1.5)))
        self.painter.setBrush(QColor(fill))
        for x, y in self.visible(points).tolist():
            self.painter.drawEllipse(QPointF(x, y), radius, radius)

    def visible(self, points: ArrayLike) -> Floats:
        """(n, 2) pixels of those points that are in view."""
        pixels = self.viewport.to_pixels(np.reshape(points, (-1, 2)))
        return pixels[self.viewport.shows(np.stack([pixels, pixels], axis=1))]

    def _stroke(self, pixels: Floats, colour: str, stroke: Stroke, opacity: float, thin: bool) -> None:
        if not len(pixels):
            return
        stroke = Stroke(0, stroke.dashes) if thin else stroke
        self.painter.setPen(pen_for(colour, stroke, opacity))
        # A QLineF is four doubles, so Qt reads the array as it is.
        ends = np.ascontiguousarray(pixels, np.float64)
        self.painter.drawLines(cast(QLineF, wrapInstance(ends.ctypes.data, QLineF)), len(ends))
