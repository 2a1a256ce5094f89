"""Pictures and films of a fold.

Only the sign of `percent` matters here: a flat shape does not show which way its creases were folded.
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from creaselab.formats.films import Film
from creaselab.formats.png import png_bytes
from creaselab.render.picture import Marks, Solved, draw_pictures
from creaselab.render.view import View
from creaselab_lattice.triangulation import Triangulation
from creaselab_mesh.arrays import Floats

FOLD_MILLISECONDS = 2400
FRAME_MILLISECONDS = (30, 400)
"""The shortest and longest that a frame lasts. Browsers slow down much shorter ones."""
FIRST_PAUSE_MILLISECONDS = 700
LAST_PAUSE_MILLISECONDS = 1800


def encode_png(
    mesh: Triangulation,
    positions: Floats,
    view: View,
    title: str,
    percent: float = 100.0,
    marks: Marks = (),
    solved: Solved = lambda _: None,
) -> bytes:
    (image,) = draw_pictures(mesh, [positions], view, percent, marks=marks, solved=solved)
    return png_bytes(image, title)


def fold_film(
    mesh: Triangulation,
    states: Sequence[Floats],
    view: View,
    title: str,
    percent: float = 100.0,
    steady_from: int = -1,
    marks: Marks = (),
    solved: Solved = lambda _: None,
) -> Film:
    """A loop through the states that pauses on the first and on the last."""
    durations = [int(np.clip(round(FOLD_MILLISECONDS / len(states), -1), *FRAME_MILLISECONDS))] * len(states)
    durations[0], durations[-1] = FIRST_PAUSE_MILLISECONDS, LAST_PAUSE_MILLISECONDS
    return Film(
        draw_pictures(mesh, states, view, percent, steady_from, marks, solved), durations, view, title
    )
