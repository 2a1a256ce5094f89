"""The icons, as SVG paths on a 24 by 24 grid, in the theme's colours.

An icon is strokes joined by "|". A stroke is a style's name, a colon, and a path; "dot" and "ring" take
the x and y of points instead.
"""

from __future__ import annotations

from PySide6.QtCore import QByteArray, Qt
from PySide6.QtGui import QColor, QIcon, QPainter, QPixmap
from PySide6.QtSvg import QSvgRenderer

from creaselab_gui.pattern.strokes import STROKES
from creaselab_gui.theme import Theme

SIZES = (16, 24, 48, 72)
DISABLED_ALPHA = 80
ICONS = {
    "creaselab": "solid:M1 5l10 6 2 8-6-4zM11 11l5-9 1 12-4 5zM17 14l4-6 2 3-2-.5-3 7-5 1.5z",
    "new": "ink:M6 3h8l5 5v13H6zM14 3v5h5",
    "open": "ink:M3 19V5h6l2 2h8v3M3 19l3-9h16l-3 9z",
    "save": "ink:M4 4h13l3 3v13H4zM8 4v5h7V4M8 20v-6h8v6",
    "examples": "ink:M4 4h7v7H4zM14 4h7v7h-7zM4 14h7v7H4z|new:M14 14h7v7h-7z",
    "export-pattern": "ink:M4 14v6h16v-6|new:M12 15V4M8 8l4-4 4 4",
    "export-cutter": "ink:M8 16L18 3M16 16L6 3|ring:6 18 18 18",
    "export-model": "ink:M12 3l8 4.5v9L12 21l-8-4.5v-9zM4 7.5l8 4.5 8-4.5M12 12v9",
    "pose-show": "new:M6.5 16.5L10.5 9.5M14.5 7.5L18 9|ring:5 19 12 7|dot:20.5 10",
    "trace-image": "ink:M3 5h18v14H3zM3 17l6-6 5 5 3-3 4 4|dot:16 9",
    "undo": "ink:M8 5L4 9l4 4M4 9h10a5 5 0 0 1 0 10h-4",
    "redo": "ink:M16 5l4 4-4 4M20 9H10a5 5 0 0 0 0 10h4",
    "cut": "ink:M8 16L18 3M16 16L6 3|ring:6 18 18 18",
    "copy": "ink:M9 9h11v11H9zM5 15H4V4h11v1",
    "paste": "ink:M8 5H5v16h14V5h-3M8 3h8v4H8z",
    "fit": "ink:M3 8V3h5M16 3h5v5M21 16v5h-5M8 21H3v-5|new:M8 8h8v8H8z",
    "zoom-in": "ink:M4 10a6.5 6.5 0 1 0 0-.1M15 15l6 6M7.5 10h6M10.5 7v6",
    "zoom-out": "ink:M4 10a6.5 6.5 0 1 0 0-.1M15 15l6 6M7.5 10h6",
    "show-faults": "ink:M3 12a9 9 0 1 0 0-.1M12 7v6|dot:12 16.5",
    "flat-show": "ink:M3 12l9 5 9-5M3 16l9 5 9-5|new:M12 3l9 5-9 5-9-5z",
    "steps-show": "ink:M3 3h18v18H3z|dashed:M3 3l18 18|new:M8 17q0-8 8-9M12.5 6.5L16.5 8l-2.5 3.5",
    "show-panels": "ink:M3 4h18v16H3zM15 4v16",
    "scene-stitch": "ink:M9 3v18M15 3v18|new:M6 6l12 2M6 11l12 2M6 16l12 2",
    "scene-support": "ink:M3 6h18M4 20h16|new:M12 7l5 10H7z",
    "scene-load": "ink:M3 20h18|new:M12 3v13M7 11l5 5 5-5",
    "scene-pin": "ink:M12 13v9|new:M8 8a4 4 0 1 0 0-.1",
    "scene-stiffness": "ink:M3 6l9 14 9-14|new:M6 8l2-3 2 5 2-5 2 5 2-5 2 3",
    "scene-choose": "solid:M6 3l14 10-7 1-4 7z",
    "scene-run": "solid:M7 4l13 8-13 8z",
    "scene-stop": "ink:M6 6h12v12H6z",
    "grid-square": "ink:M3 3h18v18H3z|faint:M9 3v18M15 3v18M3 9h18M3 15h18",
    "pen-mountain": "M:M3 19L12 5l9 14",
    "pen-valley": "V:M12 19L3 5M12 19l9-14",
    "pen-border": "B:M4 4h16v16H4z",
    "pen-cut": "C:M3 21L21 3",
    "pen-free-hinge": "U:M3 21L21 3",
    "pen-flat-crease": "F:M3 21L21 3",
    "pen-guide": "G:M3 21L21 3",
    "select": "dashed:M9 19H3V3h16v6|solid:M11 11l11 4-5 2-2 5z",
    "lasso": "dashed:M7 16C1 13 2 4 12 4s12 11 1 12z|new:M7 16c3 2 1 5-2 5",
    "move": "ink:M12 3v18M3 12h18M9 6l3-3 3 3M9 18l3 3 3-3M6 9l-3 3 3 3M18 9l3 3-3 3",
    "rotate": "ink:M20 13a8 8 0 1 1-2-6.5M19 2.5V7h-4.5|dot:12 12",
    "mirror": "dashed:M12 2v20|faint:M9 7v11H2z|new:M15 7v11h7z",
    "mirror-copy": "dashed:M12 2v20|ink:M9 7v11H2z|new:M15 7v11h7z",
    "tile": "ink:M3 14h7v7H3z|new:M3 3h7v7H3zM14 3h7v7h-7zM14 14h7v7h-7z",
    "radial-copy": "ink:M12 8L9 2h6z|new:M16 12l6-3v6zM12 16l3 6H9zM8 12l-6 3V9z|dot:12 12",
    "line": "new:M5 19L19 5|dot:5 19 19 5",
    "arc": "new:M4 19A15 15 0 0 1 19 4|dot:4 19 8.4 8.4 19 4",
    "curve": "new:M3 18C6 2 11 6 12 12s6 10 9-6|dot:3 18 12 12 21 6",
    "erase": "ink:M8 20l-5-5L14 4l7 7-9 9zM8 10l7 7M12 20h9",
    "flip": "M:M2 11l5-8 5 8|V:M17 21l-5-8M17 21l5-8|ink:M15 4h4v5M9 20H5v-5",
    "assign": "ink:M13 11l8-8M10 11l3 3c-1 5-5 7-10 6 3-2 2-8 7-9z|new:M14 20h7",
    "bisector": "ink:M11 3L3 20h18|new:M3 20L20 9",
    "perpendicular": "ink:M2 20h20|faint:M11 15h5v5|new:M11 20V5|dot:11 5",
    "extend": "ink:M3 19l7-5M20 2v20|new:M12.5 12.2L20 7|dot:10 14",
    "divide": "ink:M3 12h18|new:M9 7v10M15 7v10|dot:3 12 21 12",
    "mirror-line": "dashed:M12 2v18|ink:M12 21L3 6|new:M12 21l9-15",
    "rabbit-ear": "ink:M2 20L12 3l10 17z|new:M12 14L2 20M12 14V3M12 14l10 6",
    "ray": "ink:M8 3l1 18M17 3l-2 18|new:M2 17l6.4-8L16 14l6-7",
    "complete-vertex": "ink:M11 12H2M11 12l-4-9M11 12l-4 9|new:M11 12h11|dot:11 12",
    "axiom-1": "new:M2 19L22 5|dot:7 15.5 17 8.5",
    "axiom-2": "new:M12 2v20|faint:M5 12h14|dot:4 12 20 12",
    "axiom-3": "ink:M3 8l18-5M3 16l18 5|new:M2 12h20",
    "axiom-4": "ink:M2 15h20|new:M12 2v20|dot:12 7",
    "axiom-5": "ink:M2 20h20|faint:M5 8q8 1 11 12|new:M4 19L20 5|dot:5 8 17 7.6",
    "axiom-6": "ink:M3 2v19h19|new:M3 11l13 10|dot:9 7 17 13",
    "axiom-7": "ink:M3 21h19M3 21L8 3|new:M2 10l20 6|dot:16 6",
}


def icon_for(name: str, theme: Theme) -> QIcon:
    """An empty one if there is none of this name."""
    icon = QIcon()
    if name not in ICONS:
        return icon
    strokes = "".join(_element(stroke, theme) for stroke in ICONS[name].split("|"))
    drawing = QSvgRenderer(
        QByteArray(
            '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 24 24"><g fill="none" stroke-width="1.6" '
            f'stroke-linecap="round" stroke-linejoin="round">{strokes}</g></svg>'.encode()
        )
    )
    for size in SIZES:
        pixmap = QPixmap(size, size)
        pixmap.fill(Qt.GlobalColor.transparent)
        with QPainter(pixmap) as painter:
            drawing.render(painter)
        icon.addPixmap(pixmap)
        faded = QPixmap(pixmap)
        with QPainter(faded) as painter:
            painter.setCompositionMode(QPainter.CompositionMode.CompositionMode_DestinationIn)
            painter.fillRect(faded.rect(), QColor(0, 0, 0, DISABLED_ALPHA))
        icon.addPixmap(faded, QIcon.Mode.Disabled)
    return icon


def _element(written: str, theme: Theme) -> str:
    style, path = written.split(":")
    if style in ("dot", "ring"):
        numbers = path.split()
        paint = f'r="2" fill="{theme.text}"' if style == "dot" else f'r="2.8" stroke="{theme.text}"'
        points = zip(numbers[::2], numbers[1::2], strict=True)
        return "".join(f'<circle cx="{x}" cy="{y}" {paint}/>' for x, y in points)
    if style in STROKES:
        stroke = STROKES[style]
        dashes = f'stroke-linecap="butt" stroke-dasharray="{" ".join(str(0.7 * n) for n in stroke.dashes)}"'
        paint = f'stroke="{theme.lines[style]}" stroke-width="{max(1.2 * stroke.width, 1.3)}" '
        return f'<path d="{path}" {paint}{dashes if stroke.dashes else ""}/>'
    paint = {
        "ink": f'stroke="{theme.text}"',
        "new": f'stroke="{theme.accent}" stroke-width="2"',
        "faint": f'stroke="{theme.quiet}" stroke-width="1"',
        "dashed": f'stroke="{theme.text}" stroke-width="1.3" stroke-dasharray="2 3"',
        "solid": f'fill="{theme.accent}"',
    }[style]
    return f'<path d="{path}" {paint}/>'
