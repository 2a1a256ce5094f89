"""How much a reader takes in. Real designs reach some 30,000 edges and a few megabytes.

docs/formats.md states the main ones. Whatever can be counted is counted before anything is built.
"""

from creaselab_mesh.errors import InputError

MAX_FILE_BYTES = 256 * 2**20
MAX_XML_BYTES = 64 * 2**20
"""Also after decompression and the expansion of entities."""
MAX_SEGMENTS = 1_000_000
"""In a file of loose lines."""
MAX_CURVE_PIECES = 250_000
"""Cubic pieces, of which a circle takes twelve."""
MAX_SPLINE_POINTS = 5_000
"""Of one DXF spline."""
MAX_ELEMENTS = 500_000
"""XML elements, DXF entities or FOLD frames, with every copy that a reference makes."""
MAX_JSON_VALUES = 25_000_000
"""A FOLD file with a million vertices has 14 million."""
MAX_JSON_CONTAINERS = 6_000_000
MAX_TEXT_LINES = 8_000_000
MAX_STRAY_LINES = 1_000
"""Lines of a text file that mean nothing in its format."""
MAX_NESTING = 200


def check_count(count: float, limit: int, what: str) -> None:
    if count > limit:
        raise InputError(f"there are more than {limit:,} {what}, which is the limit")
