"""Small SVG documents for the tests, and plain views of what is read from them."""

import numpy as np

from creaselab.formats.readers.svg import read_svg

BORDER = '<rect width="200" height="100" fill="none" stroke="black"/>'
ENDS = 'x1="40" y1="100" x2="100" y2="0"'


def document(body, root='viewBox="0 0 200 100"'):
    """The body starts on line 2."""
    return f'<svg xmlns="http://www.w3.org/2000/svg" {root}>\n{body}\n</svg>\n'


def read(body, root='viewBox="0 0 200 100"', line_map=None):
    return read_svg(document(body, root).encode(), line_map)


def on_screen(body):
    """The segments (n, 2, 2) with y down again, as the file gives them."""
    return read(body).drawing.segments * (1, -1) + (0, 100)


def creases(imported):
    """Such as ["M-90", "V180", "F"], without the borders."""
    drawing = imported.drawing
    return [
        f"{letter}{np.degrees(angle) + 0:.0f}" if letter in "MV" else str(letter)
        for letter, angle in zip(drawing.assignments, drawing.angles, strict=True)
        if letter != "B"
    ]


def notes(imported, kind):
    return [(repair.place, repair.message) for repair in imported.repairs if repair.kind == kind]
