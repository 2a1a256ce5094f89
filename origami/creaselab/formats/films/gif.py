"""A looping GIF with one palette, so that nothing flickers, in which a frame holds only what changed."""

from __future__ import annotations

import math
import struct
import zlib
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from creaselab.formats.films import Film
from creaselab.limits import MOST_GIF_PIXELS
from creaselab.render.view import Rgb, parse_colour
from creaselab_kernels import _lzw
from creaselab_mesh.errors import InputError

Indices = NDArray[np.uint8]

COLOURS, PLAIN_COLOURS = 255, 127
"""Plain paper needs fewer, which makes the file smaller."""
CLEAR = 255
"""The index of a pixel that stays as it was."""
PALETTE_SAMPLES, PALETTE_ROUNDS = 300_000, 4
SLACK, EDGE_SLACK, MOST_SLACK = 3, 0.5, 28
"""A channel may be off by the first, and by the second's share of the contrast round it, up to the third."""
LINGERING = 1000
"""A frame that lasts this many milliseconds is drawn exactly."""
KEPT_AND_SEE_THROUGH = 0b101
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
    is_plain = film.view.colouring == "paper" and film.view._images == (None, None) and not film.is_painted
    count = PLAIN_COLOURS if is_plain else COLOURS
    palette, nearest = shared_palette(pictures, parse_colour(film.view.background), count)
    frames = (np.repeat(nearest[colours], lengths) for colours, lengths in map(Runs.table, pictures))
    distances = abs(palette[:, None].astype(int) - palette).max(axis=2).astype(np.uint8)
    parts = [
        struct.pack("<6sHHBBB", b"GIF89a", width, height, 0xF7, 0, 0),
        palette.tobytes(),
        b"!\xff\x0bNETSCAPE2.0\x03\x01\0\0\0",  # Loops for ever.
        b"!\xfe" + in_blocks(film.title.encode(errors="replace")) if film.title else b"",
    ]
    shown = np.full((height, width), CLEAR, np.uint8)
    for frame, duration in zip(frames, film.milliseconds, strict=True):
        hundredths = min(duration, LONGEST_FRAME) // 10
        parts.append(struct.pack("<3sBHBB", b"!\xf9\x04", KEPT_AND_SEE_THROUGH, hundredths, CLEAR, 0))
        parts.append(redrawn(shown, frame.reshape(height, width), distances, exactly=duration >= LINGERING))
    return b"".join([*parts, b";"])


def in_blocks(data: bytes) -> bytes:
    blocks = (data[start : start + 255] for start in range(0, len(data), 255))
    return b"".join(bytes([len(block)]) + block for block in blocks) + b"\0"


def shared_palette(pictures: list[Runs], background: Rgb, count: int) -> tuple[NDArray[np.uint8], Indices]:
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
    common = Image.fromarray(sample[None]).quantize(count - 1).getpalette()
    palette = np.array([*background, *(common or [])], np.uint8).reshape(-1, 3)[:count]
    # Median cut tints the shades of pale paper, so its colours are drawn to the large areas that they serve.
    for _ in range(PALETTE_ROUNDS):
        groups = KDTree(palette).query(colours)[1]
        totals = np.bincount(groups, counts[used], len(palette))
        sums = np.column_stack(
            [np.bincount(groups, part * counts[used].astype(float), len(palette)) for part in colours.T]
        )
        serving = np.flatnonzero(totals[1:]) + 1
        palette[serving] = np.round(sums[serving] / totals[serving, None])
    # Pillow's own look-up drops two bits of each channel, which bands the shading and shifts the background.
    nearest = np.zeros(1 << 24, np.uint8)
    nearest[used] = KDTree(palette).query(colours)[1]
    return np.pad(palette, ((0, 256 - len(palette)), (0, 0))), nearest


def redrawn(shown: Indices, frame: Indices, distances: NDArray[np.uint8], exactly: bool) -> bytes:
    """The image block that brings `shown` near enough to `frame`, and `shown` with it."""
    outer = box_round(frame != shown)
    frame, shown = frame[outer], shown[outer]
    slacks = np.zeros_like(frame) if exactly else slacks_of(frame, distances)
    box = box_round((distances[frame, shown] > slacks) | (shown == CLEAR))
    patch = shown[box].copy()
    codes = _lzw.encode(frame[box].ravel(), patch.ravel(), slacks[box].ravel(), distances)
    shown[box] = patch
    top, left = (one.start + other.start for one, other in zip(outer, box, strict=True))
    return struct.pack("<cHHHHBB", b",", left, top, *patch.shape[::-1], 0, 8) + in_blocks(codes)


def box_round(chosen: NDArray[np.bool_]) -> tuple[slice, slice]:
    """It holds one pixel at least."""
    rows, columns = (np.flatnonzero(chosen.any(axis=axis)) for axis in (1, 0))
    return np.s_[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1] if len(rows) else np.s_[0:1, 0:1]


def slacks_of(frame: Indices, distances: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """The eye misses more on a line, where a pixel is like neither neighbour. The background is exact."""
    across, down = distances[frame[:, 1:], frame[:, :-1]], distances[frame[1:], frame[:-1]]
    contrasts = np.zeros_like(frame)
    contrasts[:, 1:-1] = np.minimum(across[:, 1:], across[:, :-1])
    contrasts[1:-1] = np.maximum(contrasts[1:-1], np.minimum(down[1:], down[:-1]))
    allowed = np.minimum(SLACK + EDGE_SLACK * np.arange(256), MOST_SLACK).astype(np.uint8)
    return np.asarray(allowed[contrasts] * (frame != 0))
