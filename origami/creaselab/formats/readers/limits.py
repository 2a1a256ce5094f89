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
MAX_SCENE_BYTES = 32 * 2**20
MAX_BODIES, MAX_SCENE_ENTRIES = 1_000, 10_000
"""Of a scene; the second is of each other list of tables."""
MAX_GLTF_ENTRIES = 100_000
"""In each list of objects, such as the nodes."""
MAX_GLTF_NUMBERS = 200_000_000
"""In the accessors and morph targets, counted for each use."""
MAX_MESH_ELEMENTS = 10_000_000
"""Points or cells of a solid's or an obstacle's file, and the numbers that it gives them."""


def check_count(count: float, limit: int, what: str) -> None:
    if count > limit:
        raise InputError(f"there are more than {limit:,} {what}, which is the limit")
