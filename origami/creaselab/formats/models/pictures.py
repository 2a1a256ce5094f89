"""PNG and GIF pictures of a fold.

Only the sign of `percent` matters here: a flat shape does not show which way its creases were folded.
"""

from __future__ import annotations

import io
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from creaselab.formats.png import png_bytes
from creaselab.render.picture import Marks, Solved, draw_pictures
from creaselab.render.view import Rgb, View, parse_colour
from creaselab_lattice.triangulation import Triangulation
from creaselab_mesh.arrays import Floats, Ints

if TYPE_CHECKING:
    from PIL.Image import Image

FOLD_MILLISECONDS = 2400
FRAME_MILLISECONDS = (30, 400)
"""The shortest and longest that a frame lasts. Browsers slow down much shorter ones."""
FIRST_PAUSE_MILLISECONDS = 700
LAST_PAUSE_MILLISECONDS = 1800
PALETTE_SAMPLES = 300_000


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


def encode_gif(
    mesh: Triangulation,
    states: Sequence[Floats],
    view: View,
    title: str,
    percent: float = 100.0,
    steady_from: int = -1,
    marks: Marks = (),
    solved: Solved = lambda _: None,
) -> bytes:
    """A loop through the states that pauses on the first and on the last."""
    frames = list(draw_pictures(mesh, states, view, percent, steady_from, marks, solved))
    durations = [int(np.clip(round(FOLD_MILLISECONDS / len(frames), -1), *FRAME_MILLISECONDS))] * len(frames)
    durations[0], durations[-1] = FIRST_PAUSE_MILLISECONDS, LAST_PAUSE_MILLISECONDS
    return gif_of(frames, durations, view, title)


def gif_of(frames: list[Image], durations: list[int], view: View, title: str) -> bytes:
    """`durations` are in milliseconds."""
    _share_palette(frames, parse_colour(view.background))
    output = io.BytesIO()
    frames[0].save(
        output,
        "GIF",
        save_all=True,
        append_images=frames[1:],
        duration=durations if len(frames) > 1 else durations[0],
        loop=0,
        optimize=False,
        palette=frames[0].getpalette(),
        comment=title.encode(errors="replace"),
    )
    return output.getvalue()


def _share_palette(frames: list[Image], background: Rgb) -> None:
    """Replaces the frames with ones that have the same 256 colours, so that nothing flickers."""
    from PIL import Image
    from scipy.spatial import KDTree

    counts = np.zeros(1 << 24, np.uint32)
    for frame in frames:
        values, tally = np.unique(_packed(frame), return_counts=True)
        counts[values] += tally.astype(np.uint32)
    used = np.flatnonzero(counts)
    colours = used.astype("<u4").view(np.uint8).reshape(-1, 4)[:, :3]
    # Weighting by the root of the count leaves some colours for thin lines and for the legend.
    weights = np.sqrt(counts[used])
    sample = np.repeat(colours, np.ceil(weights / weights.sum() * PALETTE_SAMPLES).astype(int), axis=0)
    common = Image.fromarray(sample[None]).quantize(255).getpalette()
    palette = np.array([*background, *(common or [])], np.uint8).reshape(-1, 3)
    # Pillow's own look-up drops two bits of each channel, which bands the shading and shifts the background.
    indices = np.zeros(1 << 24, np.uint8)
    indices[used] = KDTree(palette).query(colours)[1]
    for number, frame in enumerate(frames):
        frames[number] = Image.fromarray(indices[_packed(frame)])
        frames[number].putpalette(palette.tobytes())


def _packed(frame: Image) -> Ints:
    """(H, W) each pixel as one number, with red in the lowest byte."""
    words: Ints = np.frombuffer(frame.tobytes("raw", "RGBX"), "<u4") & 0xFFFFFF
    return words.reshape(frame.height, frame.width)
