"""A looping GIF with one palette, so that nothing flickers, in which a frame holds only what changed."""

from __future__ import annotations

import math
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from PIL import GifImagePlugin, Image

from creaselab.formats.films import Film
from creaselab.limits import MOST_GIF_PIXELS
from creaselab.render.view import Rgb, parse_colour
from creaselab_mesh.errors import InputError

Indices = NDArray[np.uint8]

COLOURS = 255
CLEAR = COLOURS
"""The index of a pixel that stays as it was."""
PALETTE_SAMPLES = 300_000
UNNOTICED = 2
"""A pixel need not be drawn again if no channel of it would change by more than this."""
KEEP = 1
"""The disposal method that leaves a frame under the next."""
LONGEST_FRAME = 655_350
"""Milliseconds."""


@dataclass(frozen=True, eq=False)
class Runs:
    """A picture as runs of one colour, squeezed so that hundreds can wait for their palette."""

    data: bytes

    @staticmethod
    def of(image: Image.Image) -> Runs:
        words = np.frombuffer(image.tobytes("raw", "RGBX"), "<u4") & 0xFFFFFF
        starts = np.flatnonzero(np.append(True, words[1:] != words[:-1]))
        table = np.array([words[starts], np.diff(starts, append=len(words))], np.uint32)
        return Runs(zlib.compress(table.tobytes(), 1))

    def table(self) -> NDArray[np.uint32]:
        """(2, n) the colours, with red in the lowest byte, and their lengths."""
        return np.frombuffer(zlib.decompress(self.data), np.uint32).reshape(2, -1)


def encode_gif(film: Film) -> bytes:
    if len(film.milliseconds) * math.prod(film.view.pixels) > MOST_GIF_PIXELS:
        raise InputError(
            f"a GIF's frames are over the limit of {MOST_GIF_PIXELS:,} pixels together; "
            "ask for fewer or smaller frames, or for MP4"
        )
    pictures, (width, height) = [Runs.of(image) for image in film.images], film.view.pixels
    palette, nearest = shared_palette(pictures, parse_colour(film.view.background))
    frames = (np.repeat(nearest[colours], lengths) for colours, lengths in map(Runs.table, pictures))
    screen = Image.new("P", (width, height))
    screen.putpalette(palette.tobytes())
    notes = {"loop": 0, "optimize": False, "comment": film.title.encode(errors="replace")}
    parts = GifImagePlugin.getheader(screen, info=notes)[0]
    patches = changes((frame.reshape(height, width) for frame in frames), palette)
    for (patch, corner), duration in zip(patches, film.milliseconds, strict=True):
        clear = {"transparency": CLEAR} if (patch == CLEAR).any() else {}
        parts += GifImagePlugin.getdata(
            Image.fromarray(patch), corner, duration=min(duration, LONGEST_FRAME), disposal=KEEP, **clear
        )
    return b"".join([*parts, b";"])


def shared_palette(pictures: list[Runs], background: Rgb) -> tuple[NDArray[np.uint8], Indices]:
    """(256, 3) colours, and for each of the 2^24 that is used, the nearest of them."""
    from scipy.spatial import KDTree

    counts = np.zeros(1 << 24, np.uint32)
    for picture in pictures:
        np.add.at(counts, *picture.table())
    used = np.flatnonzero(counts)
    colours = used.astype("<u4").view(np.uint8).reshape(-1, 4)[:, :3]
    # Weighting by the root of the count leaves some colours for thin lines and for the legend.
    weights = np.sqrt(counts[used])
    sample = np.repeat(colours, np.ceil(weights / weights.sum() * PALETTE_SAMPLES).astype(int), axis=0)
    common = Image.fromarray(sample[None]).quantize(COLOURS - 1).getpalette()
    palette = np.array([*background, *(common or [])], np.uint8).reshape(-1, 3)[:COLOURS]
    # Pillow's own look-up drops two bits of each channel, which bands the shading and shifts the background.
    nearest = np.zeros(1 << 24, np.uint8)
    nearest[used] = KDTree(palette).query(colours)[1]
    return np.pad(palette, ((0, 256 - len(palette)), (0, 0))), nearest


def changes(
    frames: Iterable[Indices], palette: NDArray[np.uint8]
) -> Iterator[tuple[Indices, tuple[int, int]]]:
    """For each frame, the box that must be drawn over the ones before it, and its left and top."""
    differ = abs(palette[:, None].astype(int) - palette).max(axis=2) > UNNOTICED
    differ[0, 1:] = True  # The background is exact, or what passed over it would leave a ghost.
    shown, before = None, None
    for frame in frames:
        if shown is None:
            shown = frame.copy()
            yield frame, (0, 0)
        else:
            changed = frame != before
            changed[changed] = differ[frame[changed], shown[changed]]
            changed[0, 0] |= not changed.any()
            rows, columns = (np.flatnonzero(changed.any(axis=axis)) for axis in (1, 0))
            box = np.s_[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]
            patch = with_clear_runs(frame[box], changed[box])
            np.copyto(shown[box], patch, where=patch != CLEAR)
            yield patch, (int(columns[0]), int(rows[0]))
        before = frame


def with_clear_runs(frame: Indices, changed: NDArray[np.bool_]) -> Indices:
    """Only whole runs of one colour are cleared, since a broken run takes more room than it saves."""
    row = frame.ravel()
    starts = np.flatnonzero(np.append(True, row[1:] != row[:-1]))
    colours = np.where(np.logical_or.reduceat(changed.ravel(), starts), row[starts], np.uint8(CLEAR))
    return np.repeat(colours, np.diff(starts, append=len(row))).reshape(frame.shape)
