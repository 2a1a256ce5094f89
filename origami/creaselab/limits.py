"""How much one call may keep in memory. The readers' limits are in `formats/readers/limits.py`."""

from creaselab_mesh.errors import InputError

MOST_POSITIONS = 50_000_000
"""Frames times vertices."""
MOST_STEPS = 1_000
"""Of a design. Published diagrams reach a few hundred."""
MOST_GIF_PIXELS = 5_000_000_000
"""Of all frames together."""


def check_frames(frames: int, vertices: int, cure: str = "ask for fewer frames, or a coarser mesh") -> None:
    if frames * vertices > MOST_POSITIONS:
        raise InputError(
            f"{frames:,} frames of {vertices:,} vertices are over the limit of {MOST_POSITIONS:,} positions; "
            f"{cure}"
        )
