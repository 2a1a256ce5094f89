"""How much a reader takes in. Real designs reach some 30,000 edges and a few megabytes."""

MAX_XML_BYTES = 64 * 2**20
"""Also after decompression and the expansion of entities."""
MAX_SEGMENTS = 1_000_000
MAX_CURVE_PIECES = 250_000
"""Cubic pieces, of which a circle takes twelve."""
MAX_ELEMENTS = 500_000
"""Of an XML file, with every copy that a reference makes."""
MAX_NESTING = 200
